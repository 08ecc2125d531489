"""The methods of the `sessions` service that concern one turn, and the `approvals` service."""

from typing import Annotated

from msgspec import Meta

from wuu_kernel.records.sessions import Turn
from wuu_kernel.records.tools import Approval, Decision, Undone
from wuu_kernel.rpc.calls import Call


class ListTurns(Call[tuple[Turn, ...]], frozen=True):
    """In the order in which their inputs were accepted."""

    method = "sessions.turns"
    read_only = True
    session: str


class GetTurn(Call[Turn], frozen=True):
    method = "sessions.turn"
    read_only = True
    turn: str


class WaitForTurn(Call[Turn], frozen=True):
    """Answer when the turn has ended, on whichever host. Cancelling the wait leaves it running."""

    method = "sessions.wait"
    read_only = True
    turn: str


class CancelTurn(Call[Turn], frozen=True):
    """Discard a queued turn or stop a running one, without waiting for it to end.

    When a person stops a turn, the session also holds back generated inputs, and the turns of its
    children stop too.
    """

    method = "sessions.cancel"
    turn: str


class UndoTurn(Call[tuple[Undone, ...]], frozen=True):
    """Revert what an ended turn's tools changed, as far as they can. The session must be idle.

    Code that ran is not undone. A change that was reverted is not reverted again.
    """

    method = "sessions.undo"
    only_for = "user"
    turn: str


class ListApprovals(Call[tuple[Approval, ...]], frozen=True):
    """The open approvals of a session and its descendants, oldest first."""

    method = "approvals.list"
    read_only = True
    only_for = "user"
    session: str


class AnswerApproval(Call[bool], frozen=True):
    """The first answer counts. False means that the approval was no longer open."""

    method = "approvals.answer"
    only_for = "user"
    approval: str
    decision: Decision
    reason: Annotated[str, Meta(max_length=10_000)] = ""
