"""What anyone may do to a session's work from any host: send, cancel, answer and continue."""

from dataclasses import dataclass

from msgspec.structs import replace

from wuu_kernel import limits
from wuu_kernel.errors import InvalidRequest, RequestConflict, SessionBusy
from wuu_kernel.records.events import ApprovalAnswered, InputAccepted, TurnStopping
from wuu_kernel.records.sessions import Binding, Input, Lifecycle, Origin, Pause, Turn
from wuu_kernel.records.tools import Approval, Decision, grant_for
from wuu_kernel.store import pauses, spending
from wuu_kernel.store.deliveries import announce
from wuu_kernel.store.endings import end
from wuu_kernel.store.leases import advance
from wuu_kernel.store.sessions import Request, family
from wuu_kernel.store.tx import Tx, decode_turn
from wuu_kernel.store.work import FROM_PERSON, GENERATED, RUNNING, OpenTurn, Work, turn_id

_STOPPED = Pause("stopped", "Stopped. Messages from plugins wait until you continue or send.")
_CONTINUE = Input("Continue from where you were paused.", Origin("host"))


@dataclass(frozen=True)
class Submission:
    session: str
    input: Input
    binding: Binding
    work: Work
    request: Request | None = None
    reject_if_busy: bool = False


def find_request(tx: Tx, session: str, request: Request) -> Turn | None:
    query = "SELECT digest, record FROM turns WHERE session = ? AND request = ?"
    row = tx.execute(query, (session, request.key)).fetchone()
    if row and row[0] != request.digest:
        raise RequestConflict(
            f"The request id {request.id!r} was already used in this session for another input."
        )
    return decode_turn(row[1]) if row else None


def accept(tx: Tx, submission: Submission) -> Turn:
    input, work, request = submission.input, submission.work, submission.request
    lineage = tx.lineage(submission.session)
    session = lineage[0]
    if request and (first := find_request(tx, session.id, request)):
        return first
    generated = input.origin.kind == "plugin"
    if submission.reject_if_busy and _is_busy(tx, session.id, generated):
        raise SessionBusy("The session is busy. Wait for its turn to end, or queue the input.")
    query = "SELECT count(*) FROM turns WHERE session = ? AND place = ?"
    ahead = tx.value(query, session.id, GENERATED if generated else FROM_PERSON)
    limits.check("The queue", ahead + 1, limits.QUEUED_INPUTS, "inputs")

    work.steer = work.steer and session.running is not None
    if work.steer and (running := tx.open_turn(session.running or "")):
        running.work.steering = True
        tx.save(running)
    if generated:
        _inherit_caller(tx, work, [ancestor.running for ancestor in lineage[1:]])

    if news := tx.value("SELECT news FROM sessions WHERE id = ?", session.id):
        input = replace(input, news=news)
        tx.execute("UPDATE sessions SET news = '' WHERE id = ?", (session.id,))

    seq = session.last_seq + 1
    turn = Turn(
        turn_id(session.id, seq),
        session.id,
        seq,
        "queued",
        input.origin,
        submission.binding,
        request.id if request else None,
        input.cause,
    )
    tx.append(session.id, seq, InputAccepted(input, work.steer))
    tx.execute(
        "INSERT INTO turns (session, seq, request, digest, record) VALUES (?, ?, ?, ?, '')",
        (session.id, seq, request and request.key, request and request.digest),
    )
    host = tx.claimant.id if tx.claimant.may_run(lineage) else None
    tx.save(OpenTurn(turn, work, host, tx.now + tx.claimant.lease_seconds))
    session = tx.change(
        session.id,
        queued=session.queued + 1,
        title=session.title or " ".join(input.shown[:400].split())[:80],
        archived=session.archived and generated,
    )
    announce(tx, Lifecycle("turn.queued", session, turn))
    advance(tx, session.id)
    return tx.turn(turn.id)


def cancel(tx: Tx, id: str, by: Origin) -> Turn:
    row = tx.open_turn(tx.turn(id).joined or id)
    if row and row.turn.state == "running":
        stop(tx, row.turn.session, by)
    elif row:
        end(tx, row, "discarded")
        advance(tx, row.turn.session)
    return tx.turn(id)


def stop(tx: Tx, id: str, by: Origin) -> None:
    """Stop the running turn, and all work below it. A person's Stop also pauses the session."""
    if by.kind == "user":
        tx.change(id, pause=_STOPPED)
    members = family(tx, id)
    for member in members:
        last = RUNNING if member == id else GENERATED
        for row in tx.open_turns("session = ? AND place <= ?", member, last):
            _stop(tx, row, by)
    for member in members:
        advance(tx, member)


def resume(tx: Tx, id: str, work: Work) -> None:
    for member, pause in pauses.lift(tx, id).items():
        if pause.reason == "tokens":
            spending.extend(tx)
        if pause.turn:
            binding = tx.turn(pause.turn).binding
            accept(tx, Submission(member, _CONTINUE, binding, work if member == id else Work()))
    for member in family(tx, id):
        advance(tx, member)


def open_approvals(tx: Tx, session: str) -> tuple[Approval, ...]:
    return tuple(
        approval
        for member in family(tx, session)
        for row in tx.open_turns("session = ? AND place = ?", member, RUNNING)
        for approval in row.work.approvals
    )


def answer(tx: Tx, id: str, decision: Decision, reason: str, by: Origin) -> bool:
    row = tx.open_turn(id.partition("/")[0])
    approval = next((each for each in row.work.approvals if each.id == id), None) if row else None
    if row is None or approval is None:
        return False
    if decision == "session":
        if not approval.grantable:
            raise InvalidRequest(f"This call of {approval.tool} can only be allowed once.")
        # A grant is kept on the topmost session, so that no child has one that its parent lacks.
        top = tx.lineage(approval.session)[-1]
        grant = grant_for(approval.plugin, approval.tool, approval.scope)
        grants = dict.fromkeys((*top.grants, grant))
        tx.change(top.id, grants=tuple(grants))
    answered = ApprovalAnswered(id, approval.call, decision, by, reason)
    row.work.calls[approval.call].answer = answered
    tx.save(row)
    tx.append(approval.session, row.turn.seq, answered)
    tx.change(approval.session, approvals=len(row.work.approvals))
    return True


def _is_busy(tx: Tx, id: str, generated: bool) -> bool:
    """Generated inputs that a pause holds back keep out other generated ones, but no person."""
    held = pauses.holds(tx, id)
    if tx.session(id).running or (generated and held):
        return True
    heads = tx.open_turns("session = ?", id, limit=1)
    return bool(heads) and not (held and heads[0].turn.origin.kind == "plugin")


def _inherit_caller(tx: Tx, work: Work, ancestors: list[str | None]) -> None:
    """A child's turn falls under the caller of the nearest running turn above it."""
    for turn in filter(None, ancestors):
        if above := tx.open_turn(turn):
            work.approve, work.approver = above.work.approve, above.work.approver
            if tx.claimant.has_handle(above.work.handle):
                work.handle, work.needs_caller = above.work.handle, above.work.needs_caller
        return


def _stop(tx: Tx, row: OpenTurn, by: Origin) -> None:
    if row.turn.state == "queued":
        end(tx, row, "discarded")
    elif not row.work.stopping:
        row.work.stopping = by
        tx.save(row)
        tx.append(row.turn.session, row.turn.seq, TurnStopping(by))
