"""The outbox: durable subscribers' events are queued in the commit that causes them."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from wuu_kernel.api import hooks
from wuu_kernel.records.sessions import Lifecycle, Origin
from wuu_kernel.store.tx import Tx, encode


@dataclass(frozen=True)
class Delivery:
    id: int
    point: str
    event: Lifecycle


def concerns(event: Lifecycle, plugin: str, point: str) -> bool:
    owned = event.session.owner == plugin
    visible = owned or event.session.visibility == "user"
    if event.turn is None:
        return point == hooks.SESSION_LIFECYCLE.name and visible
    if point == hooks.TURN_COMPLETED.name:
        return event.kind == "turn.ended" and visible
    sent = event.turn.origin == Origin("plugin", plugin)
    return point == hooks.TURN_LIFECYCLE.name and (owned or sent)


def announce(tx: Tx, event: Lifecycle) -> None:
    tx.changes.lifecycle.append(event)
    workspace = event.session.workspace
    query = "SELECT plugin, point FROM subscribers WHERE workspace = ?"
    for plugin, point in tx.execute(query, (workspace,)).fetchall():
        if concerns(event, plugin, point):
            tx.changes.deliveries = True
            tx.execute(
                "INSERT INTO deliveries (workspace, plugin, point, session, record)"
                " VALUES (?, ?, ?, ?, ?)",
                (workspace, plugin, point, event.session.id, encode(event)),
            )


def subscribe(tx: Tx, workspace: str, plugin: str, points: Iterable[str]) -> None:
    """Set a plugin's subscriptions. What waits for one that it has given up is dropped."""
    tx.execute("DELETE FROM subscribers WHERE workspace = ? AND plugin = ?", (workspace, plugin))
    for point in points:
        tx.execute("INSERT INTO subscribers VALUES (?, ?, ?)", (workspace, plugin, point))
    tx.execute(
        "DELETE FROM deliveries WHERE workspace = ?1 AND plugin = ?2 AND point NOT IN"
        " (SELECT point FROM subscribers WHERE workspace = ?1 AND plugin = ?2)",
        (workspace, plugin),
    )


def subscriptions(tx: Tx, workspace: str, plugin: str) -> set[str]:
    query = "SELECT point FROM subscribers WHERE workspace = ? AND plugin = ?"
    return {point for (point,) in tx.execute(query, (workspace, plugin))}


def waiting_workspaces(tx: Tx) -> list[str]:
    return [root for (root,) in tx.execute("SELECT DISTINCT workspace FROM deliveries")]


def next_delivery(tx: Tx, workspace: str, plugin: str) -> Delivery | None:
    row = tx.execute(
        "SELECT id, point, record FROM deliveries WHERE workspace = ? AND plugin = ?"
        " ORDER BY id LIMIT 1",
        (workspace, plugin),
    ).fetchone()
    return Delivery(row[0], row[1], msgspec.json.decode(row[2], type=Lifecycle)) if row else None


def acknowledge(tx: Tx, delivery: int) -> None:
    tx.execute("DELETE FROM deliveries WHERE id = ?", (delivery,))
