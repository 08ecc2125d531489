"""Making, finding, listing and changing sessions."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import msgspec

from wuu_kernel import limits
from wuu_kernel.errors import RequestConflict
from wuu_kernel.records.sessions import Lifecycle, Origin, Session
from wuu_kernel.store.deliveries import announce
from wuu_kernel.store.forks import Source, copy_history
from wuu_kernel.store.tx import Tx, decode_session, encode


@dataclass(frozen=True)
class Request:
    """An idempotent request. Each plugin has its own ids, and people share theirs."""

    id: str
    key: str
    digest: str

    @classmethod
    def of(cls, id: str | None, origin: Origin, content: object) -> "Request | None":
        if id is None:
            return None
        space = origin.name if origin.kind == "plugin" else ""
        digest = hashlib.sha256(msgspec.json.encode(content, order="deterministic"))
        return cls(id, f"{space}/{id}", digest.hexdigest()[:32])


def find(tx: Tx, workspace: str, name: str | None, request: Request | None) -> Session | None:
    if request:
        query = "SELECT digest, record FROM sessions WHERE workspace = ? AND request = ?"
        if row := tx.execute(query, (workspace, request.key)).fetchone():
            if row[0] != request.digest:
                raise RequestConflict(
                    f"The request id {request.id!r} was already used for another session."
                )
            return decode_session(row[1])
    query = "SELECT record FROM sessions WHERE workspace = ? AND name = ?"
    record = tx.value(query, workspace, name) if name else None
    return decode_session(record) if record else None


def create(tx: Tx, session: Session, request: Request | None, source: Source | None) -> Session:
    """Store a new session, unless its name or request has been stored in the meantime."""
    if existing := find(tx, session.workspace, session.name, request):
        return existing
    if session.parent:
        depth = len(tx.lineage(session.parent)) + 1
        limits.check("The chain of child sessions", depth, limits.SESSION_DEPTH, "levels")
    tx.execute(
        "INSERT INTO sessions (id, workspace, name, parent, owner, visibility, archived, updated,"
        " request, digest, record) VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?)",
        (
            *(session.id, session.workspace, session.name, session.parent, session.owner),
            *(session.visibility, tx.now, request and request.key, request and request.digest),
            encode(session),
        ),
    )
    if source:
        copy_history(tx, source, session.id)
    else:
        tx.changes.sessions.append(session)
    announce(tx, Lifecycle("session.created", tx.session(session.id)))
    return tx.session(session.id)


def update(tx: Tx, id: str, fields: dict[str, Any]) -> Session:
    if "name" in fields:
        taken = find(tx, tx.session(id).workspace, fields["name"], None)
        if taken and taken.id != id:
            raise RequestConflict(f"Another session is already named {taken.name!r}.")
        tx.execute("UPDATE sessions SET name = ? WHERE id = ?", (fields["name"], id))
    return tx.change(id, **fields)


def listing(
    tx: Tx, /, workspaces: Collection[str], limit: int, offset: int, **equal: object
) -> tuple[Session, ...]:
    """`equal` gives the wanted value of columns. None stands for any value."""
    wanted = {column: value for column, value in equal.items() if value is not None}
    conditions = "".join(f" AND {column} = ?" for column in wanted)
    rows = tx.execute(
        "SELECT record FROM sessions WHERE workspace IN (SELECT value FROM json_each(?))"
        f"{conditions} ORDER BY updated DESC, rowid DESC LIMIT ? OFFSET ?",
        (encode(list(workspaces)).decode(), *wanted.values(), limit, offset),
    )
    return tuple(decode_session(record) for (record,) in rows)


def workspaces(tx: Tx) -> list[str]:
    return [root for (root,) in tx.execute("SELECT DISTINCT workspace FROM sessions")]


def changed_since(tx: Tx, time: float) -> list[Session]:
    rows = tx.execute("SELECT record FROM sessions WHERE updated >= ?", (time,))
    return [decode_session(record) for (record,) in rows]


def missing(tx: Tx, ids: list[str]) -> list[str]:
    return [id for id in ids if not tx.value("SELECT 1 FROM sessions WHERE id = ?", id)]


def family(tx: Tx, id: str) -> list[str]:
    """A session and all its descendants, each before its children."""
    members = [id]
    for member in members:
        rows = tx.execute("SELECT id FROM sessions WHERE parent = ? ORDER BY rowid", (member,))
        members.extend(child for (child,) in rows)
    return members
