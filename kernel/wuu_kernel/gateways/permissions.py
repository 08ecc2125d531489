"""Whether a call may run: the rules, and the approval that a person gives when they say "ask"."""

from typing import Literal

from wuu_kernel.api.client import ApprovalClosed, ApprovalOpened
from wuu_kernel.api.sessions import Approve
from wuu_kernel.records.events import ApprovalAnswered, ApprovalRequested
from wuu_kernel.records.sessions import Lineage
from wuu_kernel.records.tools import MODES, Access, Approval, PermissionMode
from wuu_kernel.sessions.active import ActiveTurn

Verdict = Literal["allow", "ask", "read_only", "refused", "unattended"]


def effective_mode(lineage: Lineage) -> PermissionMode:
    """The strictest from a session up, so that no child has more permission than its parent."""
    return min((session.mode for session in lineage), key=MODES.index)


def decide(
    access: Access, destructive: bool, grant: str, lineage: Lineage, approve: Approve
) -> Verdict:
    if access == "read":
        return "allow"
    mode = effective_mode(lineage)
    if mode == "read_only":
        return "read_only"
    if approve == "none":
        return "refused"
    if access != "confirm" and approve != "caller":
        if approve == "all" or mode == "all":
            return "allow"
        if not destructive and (grant in lineage[-1].grants or mode == access == "edit"):
            return "allow"
    return "unattended" if approve == "nobody" else "ask"


async def ask(turn: ActiveTurn, approval: Approval, already_open: bool) -> ApprovalAnswered:
    """Wait for an answer from any host, for as long as it takes. No time-out ever approves."""
    if not already_open:
        approval = turn.journal.append(ApprovalRequested(approval)).approval
        await turn.journal.commit()
    handle = turn.approver
    if handle:
        handle.link.notify(ApprovalOpened(handle.id, approval))
    try:
        return await turn.standing.answer(approval.call)
    finally:
        if handle:
            handle.link.notify(ApprovalClosed(handle.id, approval.id))
