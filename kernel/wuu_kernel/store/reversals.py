"""What tools need in order to revert their calls. It stays out of the log, and out of forks."""

import msgspec

from wuu_kernel.errors import SessionBusy
from wuu_kernel.records.base import Record
from wuu_kernel.records.events import TurnUndone
from wuu_kernel.records.sessions import Turn
from wuu_kernel.store.tx import Tx, encode


class Reversal(Record, frozen=True):
    plugin: str
    tool: str
    data: msgspec.Raw


def keep_reversal(tx: Tx, turn: Turn, reversal: Reversal) -> None:
    query = "INSERT INTO reversals (session, turn, record) VALUES (?, ?, ?)"
    tx.execute(query, (turn.session, turn.seq, encode(reversal)))


def reversals_of(tx: Tx, turn: Turn) -> list[tuple[int, Reversal]]:
    """The last one first."""
    if tx.session(turn.session).running:
        raise SessionBusy("The session is working. Stop it, or wait, before you undo a turn.")
    query = "SELECT id, record FROM reversals WHERE session = ? AND turn = ? ORDER BY id DESC"
    rows = tx.execute(query, (turn.session, turn.seq))
    return [(id, msgspec.json.decode(record, type=Reversal)) for id, record in rows]


def spend(tx: Tx, id: int) -> None:
    tx.execute("DELETE FROM reversals WHERE id = ?", (id,))


def report(tx: Tx, turn: Turn, undone: TurnUndone) -> None:
    tx.append(turn.session, turn.seq, undone)
    tell_model(tx, turn.session, undone)


def tell_model(tx: Tx, session: str, undone: TurnUndone) -> None:
    """The news goes with the session's next input."""
    lines = "".join(f"- {change.text}\n" for change in undone.changes)
    news = f"The user undid an earlier turn. Variables were not rolled back.\n{lines}"
    tx.execute("UPDATE sessions SET news = news || ? WHERE id = ?", (news, session))
