"""Who runs what. A claim raises the session's epoch, which fences off every earlier holder."""

import math

from msgspec.structs import replace

from wuu_kernel.errors import LeaseLost
from wuu_kernel.records.events import TurnStarted
from wuu_kernel.records.sessions import Lifecycle
from wuu_kernel.store import pauses, spending
from wuu_kernel.store.deliveries import announce
from wuu_kernel.store.endings import end
from wuu_kernel.store.reading import input_of
from wuu_kernel.store.sessions import family
from wuu_kernel.store.tx import Claim, Tx
from wuu_kernel.store.work import FROM_PERSON, GENERATED, JOINED, OpenTurn, Work

MAX_ATTEMPTS = 3
CALLER_GONE = "The notebook or script that sent this input has gone."


def advance(tx: Tx, session: str) -> None:
    """Start the session's next turn on this host, if it has one and this host may."""
    while row := _takeable(tx, session):
        if reason := _why_not(tx, row):
            if row.turn.state == "running":
                _fence(tx, row)
            end(tx, row, "interrupted", reason)
        elif row.place == GENERATED and (pause := spending.exhausted(tx)):
            pauses.pause(tx, session, pause)
        else:
            _claim(tx, row)


def held(tx: Tx, turn: str, epoch: int) -> OpenTurn:
    """The running turn, if the lease of this epoch still holds. Every write starts here."""
    row = tx.open_turn(turn)
    if row is None or row.work.epoch != epoch or row.host != tx.claimant.id:
        raise LeaseLost("Another host has taken over this turn.")
    return row


def waiting_sessions(tx: Tx) -> list[str]:
    """The sessions for which `advance` would do something."""
    rows = tx.execute("SELECT DISTINCT session FROM turns WHERE place IS NOT NULL").fetchall()
    return [session for (session,) in rows if _takeable(tx, session)]


def adopt(tx: Tx, session: str, caller: Work) -> None:
    """Give a caller that has come back the turns that lost it."""
    for member in family(tx, session):
        for row in tx.open_turns("session = ?", member):
            lost = row.work.needs_caller and not _is_taken(tx, row) and row.host != tx.claimant.id
            if lost and set(row.work.tools) <= set(caller.tools):
                if row.work.approver == row.work.handle:
                    row.work.approve, row.work.approver = caller.approve, caller.handle
                row.work.handle = caller.handle
                tx.save(row)
        advance(tx, member)


def open_work(tx: Tx) -> list[OpenTurn]:
    return tx.open_turns("host = ?", tx.claimant.id)


def holds_turns(tx: Tx) -> bool:
    query = "SELECT 1 FROM turns WHERE place IS NOT NULL AND host = ? LIMIT 1"
    return bool(tx.value(query, tx.claimant.id))


def holds_anything(tx: Tx) -> bool:
    return holds_turns(tx) or bool(tx.value("SELECT 1 FROM roles WHERE host = ?", tx.claimant.id))


def renew(tx: Tx) -> None:
    query = "UPDATE turns SET expires = ? WHERE place IS NOT NULL AND host = ?"
    tx.execute(query, (tx.now + tx.claimant.lease_seconds, tx.claimant.id))


def give_up(tx: Tx, turn: str, epoch: int) -> None:
    """Let a turn that has lost its runner be claimed again, as after a crash."""
    row = held(tx, turn, epoch)
    row.host = None
    tx.save(row)
    advance(tx, row.turn.session)


def release(tx: Tx) -> None:
    """Leave all open work, and every role, to the next host."""
    query = "UPDATE turns SET host = NULL WHERE place IS NOT NULL AND host = ?"
    tx.execute(query, (tx.claimant.id,))
    tx.execute("DELETE FROM roles WHERE host = ?", (tx.claimant.id,))


def role_state(tx: Tx, workspace: str, server: bool) -> tuple[bool, bool]:
    """Whether this host holds the background role, and whether it should `take_role` now.

    A server takes the role from an embedded host, since it is the one that stays.
    """
    query = "SELECT host, server, expires FROM roles WHERE workspace = ?"
    row = tx.execute(query, (workspace,)).fetchone()
    if row is None:
        return False, True
    host, is_server, expires = row
    if host == tx.claimant.id:
        return True, expires - tx.now < tx.claimant.lease_seconds * 2 / 3
    return False, (server and not is_server) or tx.claimant.is_gone(host, expires)


def take_role(tx: Tx, workspace: str, server: bool) -> bool:
    holds, due = role_state(tx, workspace, server)
    if due:
        tx.execute(
            "INSERT OR REPLACE INTO roles VALUES (?, ?, ?, ?)",
            (workspace, tx.claimant.id, server, tx.now + tx.claimant.lease_seconds),
        )
    return holds or due


def _takeable(tx: Tx, session: str) -> OpenTurn | None:
    heads = tx.open_turns("session = ? AND place < ?", session, JOINED, limit=1)
    if not heads or _is_taken(tx, row := heads[0]):
        return None
    if row.place == GENERATED and pauses.holds(tx, session):
        return None
    return row if tx.claimant.may_run(tx.lineage(session)) else None


def _is_taken(tx: Tx, row: OpenTurn) -> bool:
    if row.host == tx.claimant.id:
        return row.turn.state == "running"
    if row.host is None:
        return False
    # Code that holds the interpreter's lock silences an embedded host for as long as it runs.
    # Nobody else could run its turn anyway, so silence ends that only if the session is wanted.
    patient = row.work.needs_caller and not _is_wanted(tx, row)
    return not tx.claimant.is_gone(row.host, math.inf if patient else row.expires)


def _is_wanted(tx: Tx, row: OpenTurn) -> bool:
    session = row.turn.session
    if row.work.stopping or tx.claimant.has_caller(session):
        return True
    return bool(tx.open_turns("session = ? AND host IS NOT ?", session, row.host, limit=1))


def _why_not(tx: Tx, row: OpenTurn) -> str | None:
    if row.work.stopping:
        return "Stopped."
    if row.work.needs_caller and not tx.claimant.has_handle(row.work.handle):
        return CALLER_GONE
    if row.work.attempts >= MAX_ATTEMPTS:
        return f"The host stopped {MAX_ATTEMPTS} times during this turn, so it was not tried again."
    return None


def _fence(tx: Tx, row: OpenTurn) -> None:
    session = row.turn.session
    tx.execute("UPDATE sessions SET epoch = epoch + 1 WHERE id = ?", (session,))
    row.work.epoch = tx.value("SELECT epoch FROM sessions WHERE id = ?", session)


def _claim(tx: Tx, row: OpenTurn) -> None:
    session = tx.session(row.turn.session)
    fresh = row.turn.state == "queued"
    if row.place == FROM_PERSON:
        pauses.lift(tx, session.id)
    pauses.forget_lapsed(tx, session.id)
    _fence(tx, row)
    row.work.attempts += 1
    row.host, row.expires = tx.claimant.id, tx.now + tx.claimant.lease_seconds
    row.turn = turn = replace(row.turn, state="running")
    tx.save(row)
    tx.change(session.id, running=turn.id, queued=session.queued - fresh)
    tx.append(session.id, turn.seq, TurnStarted(row.work.attempts))
    tx.changes.claims.append(Claim(tx.lineage(session.id), turn, row.work, input_of(tx, turn)))
    if fresh:
        announce(tx, Lifecycle("turn.started", tx.session(session.id), turn))
