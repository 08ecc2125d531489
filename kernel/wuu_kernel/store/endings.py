"""How a turn ends: every call gets its one result, and the session is freed, in one go."""

from msgspec.structs import replace

from wuu_kernel.records.events import TurnEnded
from wuu_kernel.records.sessions import EndState, Lifecycle, Pause
from wuu_kernel.store import pauses
from wuu_kernel.store.deliveries import announce
from wuu_kernel.store.reading import input_of
from wuu_kernel.store.tx import Tx
from wuu_kernel.store.work import JOINED, OpenTurn, closing_result


def end(
    tx: Tx, row: OpenTurn, state: EndState, error: str | None = None, pause: Pause | None = None
) -> None:
    turn = row.turn
    ended = [row]
    for call, status in row.work.calls.items():
        tx.append(turn.session, turn.seq, closing_result(call, status.started))
    if turn.state == "queued":
        tx.change(turn.session, queued=tx.session(turn.session).queued - 1)
        if unheard := input_of(tx, turn).news:
            tx.execute("UPDATE sessions SET news = ? || news WHERE id = ?", (unheard, turn.session))
    else:
        tx.change(turn.session, running=None, approvals=0)
        if pause:
            pauses.pause(tx, turn.session, pause)
        ended += tx.open_turns("session = ? AND place = ?", turn.session, JOINED)
    for each in ended:
        each.turn = replace(each.turn, state=state, error=error, text=turn.text)
        tx.save(each)
        tx.append(turn.session, each.turn.seq, TurnEnded(state, error, each.turn.usage, pause))
    for each in ended:
        announce(tx, Lifecycle("turn.ended", tx.session(turn.session), each.turn))
