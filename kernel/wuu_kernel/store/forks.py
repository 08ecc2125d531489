"""A fork gets its own copy of the log, so that it stays whole when its source is deleted."""

from dataclasses import dataclass

from msgspec.structs import replace

from wuu_kernel.errors import NotFound
from wuu_kernel.records import events
from wuu_kernel.records.models import Usage
from wuu_kernel.records.sessions import Turn
from wuu_kernel.store import reading
from wuu_kernel.store.reversals import tell_model
from wuu_kernel.store.tx import Tx, decode_body, encode
from wuu_kernel.store.work import closing_result, turn_id


@dataclass(frozen=True)
class Source:
    """The history of `session` through `turn`, or up to it with `before`.

    With no turn it is all that has ended, and with `unfinished` also the running turn so far.
    """

    session: str
    turn: str | None = None
    before: bool = False
    unfinished: bool = False


def copy_history(tx: Tx, source: Source, target: str) -> None:
    turns = {turn.seq: turn for turn in reading.turns(tx, source.session)}
    rows = tx.execute(
        "SELECT turn, time, record FROM events WHERE session = ? ORDER BY seq", (source.session,)
    )
    log = [(turns[number], time, decode_body(record)) for number, time, record in rows]
    kept = _turns_to_keep(tx, source, log)
    log = [entry for entry in log if (entry[0].joined or entry[0].id) in kept]
    log += _cut_short(tx, [turn for turn in turns.values() if (turn.joined or turn.id) in kept])

    numbers: dict[str, int] = {}
    for seq, (turn, time, body) in enumerate(log, 1):
        number = numbers.setdefault(turn.id, seq)
        tx.execute(
            "INSERT INTO events (session, seq, turn, time, record) VALUES (?, ?, ?, ?, ?)",
            (target, seq, number, time, encode(_moved(body, target, number, numbers))),
        )
    for turn in turns.values():
        if turn.id in numbers:
            copy = replace(
                turn,
                id=turn_id(target, numbers[turn.id]),
                session=target,
                seq=numbers[turn.id],
                state=turn.state if turn.ended else "interrupted",
                joined=turn.joined and turn_id(target, numbers[turn.joined]),
                request_id=None,
            )
            query = "INSERT INTO turns (session, seq, record) VALUES (?, ?, ?)"
            tx.execute(query, (target, copy.seq, encode(copy)))
    tx.execute(
        "INSERT INTO outputs SELECT ?, call, text FROM outputs"
        " WHERE session = ? AND call IN (SELECT value FROM json_each(?))",
        (target, source.session, encode(_cut_calls(log)).decode()),
    )
    _carry_news(tx, target, log)
    # The totals of a fork count only what it spends itself.
    tx.change(target, last_seq=len(log), usage=Usage(), forked_from=source.session)


_Entry = tuple[Turn, float, events.EventBody]


def _turns_to_keep(tx: Tx, source: Source, log: list[_Entry]) -> set[str]:
    """Turns run one after another, though not always in the order in which they were accepted."""
    started = [turn for turn, _, body in log if body == events.TurnStarted()]
    ids = [turn.id for turn in started if turn.ended or source.unfinished or source.turn]
    if source.turn is None:
        return set(ids)
    last = tx.turn(source.turn)
    if last.session != source.session or (last.joined or last.id) not in ids:
        raise NotFound(f"The turn {source.turn!r} has not run in this session.")
    return set(ids[: ids.index(last.joined or last.id) + (not source.before)])


def _cut_short(tx: Tx, turns: list[Turn]) -> list[_Entry]:
    """The events that close, in the fork alone, a turn that is still running in its source."""
    closing: list[_Entry] = []
    for turn in turns:
        if not turn.ended and (row := tx.open_turn(turn.id)):
            for call, status in row.work.calls.items():
                closing.append((turn, tx.now, closing_result(call, status.started)))
            ended = events.TurnEnded("interrupted", "The session was forked here.", turn.usage)
            closing.append((turn, tx.now, ended))
    return closing


def _moved(body: events.EventBody, target: str, turn: int, numbers: dict[str, int]) -> object:
    match body:
        case events.InputSteered(joined):
            return events.InputSteered(turn_id(target, numbers[joined]))
        case events.ApprovalRequested(approval):
            # It keeps its id, under which the answer was logged, but nobody can answer it here.
            moved = replace(approval, session=target, turn=turn_id(target, turn))
            return events.ApprovalRequested(moved)
        case events.TurnEnded():
            return replace(body, pause=None)
    return body


def _carry_news(tx: Tx, target: str, log: list[_Entry]) -> None:
    """An undo that no copied input has told the model of is still news in the fork."""
    untold: list[events.TurnUndone] = []
    for _, _, body in log:
        if isinstance(body, events.TurnUndone):
            untold.append(body)
        elif isinstance(body, events.InputAccepted) and body.input.news:
            untold.clear()
    for undone in untold:
        tell_model(tx, target, undone)


def _cut_calls(log: list[_Entry]) -> list[str]:
    finished = (body for _, _, body in log if isinstance(body, events.ToolFinished))
    return [body.result.call for body in finished if body.full_length]
