"""What only the holder of a lease may do: append to its turn, take in steering, and settle."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from wuu_kernel.errors import ProtocolViolation
from wuu_kernel.records import events
from wuu_kernel.records.sessions import Checkpoint, EndState, Input, Pause
from wuu_kernel.store import pauses, spending
from wuu_kernel.store.endings import end
from wuu_kernel.store.leases import advance, held
from wuu_kernel.store.reading import input_of
from wuu_kernel.store.reversals import Reversal, keep_reversal
from wuu_kernel.store.tx import Tx
from wuu_kernel.store.work import FROM_PERSON, GENERATED, OpenCall, OpenTurn


@dataclass
class Batch:
    """What a turn has gathered since its last commit. `outputs` are the full texts of cut results,
    and `tokens` count against the day's budget."""

    bodies: list[events.EventBody] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    checkpoint: Checkpoint | None = None
    tokens: int = 0
    reversals: list[Reversal] = field(default_factory=list)

    def __add__(self, later: "Batch") -> "Batch":
        return Batch(
            self.bodies + later.bodies,
            self.outputs | later.outputs,
            later.checkpoint or self.checkpoint,
            self.tokens + later.tokens,
            self.reversals + later.reversals,
        )


@dataclass(frozen=True)
class Ending:
    """With `read_only`, the session takes no more input, for that reason."""

    state: EndState
    error: str | None = None
    pause: Pause | None = None
    read_only: str | None = None


def append(tx: Tx, turn: str, epoch: int, batch: Batch) -> OpenTurn:
    row = held(tx, turn, epoch)
    session = row.turn.session
    for body in batch.bodies:
        _track(tx, row, body)
        tx.append(session, row.turn.seq, body)
    for call, text in batch.outputs.items():
        tx.execute("INSERT INTO outputs VALUES (?, ?, ?)", (session, call, text))
    for reversal in batch.reversals:
        keep_reversal(tx, row.turn, reversal)
    if batch.tokens:
        spending.charge(tx, batch.tokens)
    row.expires = tx.now + tx.claimant.lease_seconds
    row.work.checkpoint = batch.checkpoint or row.work.checkpoint
    tx.change(session, approvals=len(row.work.approvals))
    tx.save(row)
    return row


def join(tx: Tx, turn: str, epoch: int, batch: Batch) -> dict[str, Input]:
    """Take the waiting steering inputs into the turn. None overtakes a person's queued input."""
    row = append(tx, turn, epoch, batch)
    session = row.turn.session
    waiting = tx.open_turns("session = ? AND place IN (?, ?)", session, FROM_PERSON, GENERATED)
    person_waits = any(each.place == FROM_PERSON and not each.work.steer for each in waiting)
    held_back = person_waits or pauses.holds(tx, session)
    joined = [each for each in waiting if each.work.steer]
    joined = [each for each in joined if not (held_back and each.place == GENERATED)]
    for each in joined:
        each.turn = replace(each.turn, state="running", joined=turn)
        tx.save(each)
        row.work.tighten(each.work)
        tx.append(session, row.turn.seq, events.InputSteered(each.turn.id))
    tx.change(session, queued=tx.session(session).queued - len(joined))
    row.work.steering = False
    tx.save(row)
    return {each.turn.id: input_of(tx, each.turn) for each in joined}


def settle(tx: Tx, turn: str, epoch: int, batch: Batch, ending: Ending) -> None:
    row = append(tx, turn, epoch, batch)
    if ending.read_only:
        tx.change(row.turn.session, read_only=ending.read_only)
    end(tx, row, ending.state, ending.error, ending.pause)
    advance(tx, row.turn.session)


def _track(tx: Tx, row: OpenTurn, body: events.EventBody) -> None:
    calls = row.work.calls
    match body:
        case events.StepCompleted(reply):
            row.work.steps += 1
            if reply.usage:
                row.turn = replace(row.turn, usage=row.turn.usage + reply.usage)
                tx.change(row.turn.session, usage=tx.session(row.turn.session).usage + reply.usage)
            if not body.aside:
                row.turn = replace(row.turn, text=reply.text or row.turn.text)
                calls.update({call.id: OpenCall() for call in reply.calls})
        case events.ApprovalRequested(approval):
            _open_call(calls, approval.call).approval = approval
        case events.ToolStarted(call):
            started = _open_call(calls, call)
            started.started = True
            if started.answer is None:
                started.approval = None
        case events.ToolFinished(result):
            _open_call(calls, result.call)
            del calls[result.call]


def _open_call(calls: dict[str, OpenCall], id: str) -> OpenCall:
    if id not in calls:
        raise ProtocolViolation(f"The call {id!r} is not open.")
    return calls[id]
