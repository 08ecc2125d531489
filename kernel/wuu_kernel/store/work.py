"""What the store keeps about a turn while it is open, beside its public record."""

from dataclasses import dataclass

import msgspec

from wuu_kernel.api.sessions import Approve
from wuu_kernel.errors import NotFound
from wuu_kernel.records.content import Text, ToolResult
from wuu_kernel.records.events import ApprovalAnswered, ToolFinished
from wuu_kernel.records.sessions import Checkpoint, Origin, Turn
from wuu_kernel.records.tools import Approval

# The order in which a session's open turns are served.
RUNNING, FROM_PERSON, GENERATED, JOINED = range(4)

_STRICTNESS: dict[Approve, int] = {"all": 0, "ask": 1, "nobody": 1, "caller": 2, "none": 3}


class OpenCall(msgspec.Struct, omit_defaults=True):
    """A call that has no result yet."""

    started: bool = False
    approval: Approval | None = None
    answer: ApprovalAnswered | None = None


class Work(msgspec.Struct, omit_defaults=True):
    """`handle` and `tools` describe the caller. `steer` marks an input that may join the running
    turn, and `steering` tells that turn that one is waiting.

    `approve` is the strictest rule of all whose input the turn works on, and `approver` the handle
    that brought it. "all" means nothing without that handle, which is never stored.
    """

    revision: int = 0
    handle: str | None = None
    approve: Approve = "ask"
    approver: str | None = None
    needs_caller: bool = False
    tools: tuple[str, ...] = ()
    steer: bool = False
    steering: bool = False
    stopping: Origin | None = None
    epoch: int = 0
    attempts: int = 0
    steps: int = 0
    checkpoint: Checkpoint | None = None
    calls: dict[str, OpenCall] = {}

    @property
    def approvals(self) -> list[Approval]:
        return [call.approval for call in self.calls.values() if call.approval and not call.answer]

    def tighten(self, other: "Work") -> None:
        if _STRICTNESS[other.approve] > _STRICTNESS[self.approve]:
            self.approve, self.approver = other.approve, other.approver


@dataclass
class OpenTurn:
    """No other host takes the turn while `host` lives and `expires` has not passed."""

    turn: Turn
    work: Work
    host: str | None
    expires: float

    @property
    def place(self) -> int:
        if self.turn.joined:
            return JOINED
        if self.turn.state == "running":
            return RUNNING
        return GENERATED if self.turn.origin.kind == "plugin" else FROM_PERSON


def turn_id(session: str, seq: int) -> str:
    """A turn is named after the event that holds its input."""
    return f"{session}.{seq}"


def locate(turn: str) -> tuple[str, int]:
    session, _, seq = turn.partition(".")
    if not (seq.isascii() and seq.isdigit() and len(seq) < 16):
        raise NotFound(f"There is no turn {turn!r}.")
    return session, int(seq)


def closing_result(call: str, started: bool) -> ToolFinished:
    """The result of a call that will never have one of its own."""
    if not started:
        text = "Not run: the work was interrupted before this call started."
        return ToolFinished(ToolResult(call, "not_run", (Text(text),)))
    text = (
        "Outcome unknown: this call was started, but its result was lost. It may have taken effect "
        "in full, in part or not at all. Look at the current state before you try it again."
    )
    return ToolFinished(ToolResult(call, "unknown", (Text(text),)))
