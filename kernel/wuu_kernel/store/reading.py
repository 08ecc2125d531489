"""Reading a session's log and turns."""

from wuu_kernel.api.sessions import OutputPage
from wuu_kernel.errors import NotFound
from wuu_kernel.limits import MIB
from wuu_kernel.records.events import Event, InputAccepted
from wuu_kernel.records.sessions import Input, Turn
from wuu_kernel.store.tx import Tx, decode_body, decode_turn
from wuu_kernel.store.work import locate, turn_id

PAGE_BYTES = 2 * MIB


def events(
    tx: Tx,
    session: str,
    after: int = 0,
    through: int | None = None,
    turn: str | None = None,
    limit: int = 1000,
) -> tuple[Event, ...]:
    """One page, which ends early when it has grown large."""
    number = locate(turn)[1] if turn else None
    last = tx.session(session).last_seq if through is None else through
    rows = tx.execute(
        "SELECT seq, turn, time, record FROM events WHERE session = ?1 AND seq > ?2 AND seq <= ?3"
        " AND (?4 IS NULL OR turn = ?4) ORDER BY seq LIMIT ?5",
        (session, max(after, (number or 1) - 1), last, number, limit),
    )
    page: list[Event] = []
    size = 0
    for seq, owner, time, record in rows:
        size += len(record)
        if page and size > PAGE_BYTES:
            break
        page.append(Event(seq, owner and turn_id(session, owner), time, decode_body(record)))
    rows.close()
    return tuple(page)


def page_start(tx: Tx, session: str, turns: int, before: int | None) -> int:
    through = tx.session(session).last_seq if before is None else before
    firsts = tx.execute(
        "SELECT seq FROM turns WHERE session = ? AND seq <= ? ORDER BY seq DESC LIMIT 2 OFFSET ?",
        (session, through, turns - 1),
    ).fetchall()
    if len(firsts) < 2:
        return 0
    query = "SELECT min(seq) FROM turns INDEXED BY inbox WHERE session = ? AND place IS NOT NULL"
    first: int = min(firsts[0][0], tx.value(query, session) or through)
    return first - 1


def turns(tx: Tx, session: str) -> tuple[Turn, ...]:
    rows = tx.execute("SELECT record FROM turns WHERE session = ? ORDER BY seq", (session,))
    return tuple(decode_turn(record) for (record,) in rows)


def input_of(tx: Tx, turn: Turn) -> Input:
    query = "SELECT record FROM events WHERE session = ? AND seq = ?"
    accepted = decode_body(tx.value(query, turn.session, turn.seq))
    assert isinstance(accepted, InputAccepted)
    return accepted.input


def output(tx: Tx, session: str, call: str, offset: int, limit: int) -> OutputPage:
    text = tx.value("SELECT text FROM outputs WHERE session = ? AND call = ?", session, call)
    if text is None:
        raise NotFound(f"The call {call!r} has no more output than was shown.")
    return OutputPage(text[offset : offset + limit], len(text))


def data_version(tx: Tx) -> int:
    """A number that changes whenever another host has committed."""
    version: int = tx.value("PRAGMA data_version")
    return version
