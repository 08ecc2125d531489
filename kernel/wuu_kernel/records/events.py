"""The entries of a session's log. Every transcript and every model request derives from them.

These records are the stored format: add fields with defaults, and never change a meaning.
"""

from typing import Any

from wuu_kernel.records.base import Record, Sparse
from wuu_kernel.records.content import ToolResult
from wuu_kernel.records.models import Reply, Usage
from wuu_kernel.records.sessions import EndState, Input, Origin, Pause
from wuu_kernel.records.tools import Approval, Decision, Preview, ToolSchema, Undone


class InputAccepted(Sparse, frozen=True, tag="input.accepted"):
    """An input is durable. Its turn is queued, and with `steer` may join the running one."""

    input: Input
    steer: bool = False


class InputSteered(Sparse, frozen=True, tag="input.steered"):
    """The running turn took in the input of the turn `joined`."""

    joined: str


class TurnStarted(Sparse, frozen=True, tag="turn.started"):
    """A host took the turn. An `attempt` past the first resumes it after a crash."""

    attempt: int = 1


class TurnStopping(Sparse, frozen=True, tag="turn.stopping"):
    """Somebody cancelled the running turn."""

    by: Origin


class TurnEnded(Sparse, frozen=True, tag="turn.ended"):
    state: EndState
    error: str | None = None
    usage: Usage = Usage()
    pause: Pause | None = None


class PrefixSet(Sparse, frozen=True, tag="prefix.set"):
    """The system prompt and tools of all later requests, and the `cause` of their change."""

    cause: str
    sections: dict[str, str]
    tools: tuple[ToolSchema, ...]
    plugins: tuple[str, ...] = ()


class NoteAdded(Sparse, frozen=True, tag="note.added"):
    """A message for the model alone. With `section`, it updates that part of the frozen prompt."""

    source: Origin
    text: str
    section: str | None = None
    key: str | None = None


class Aside(Sparse, frozen=True):
    """A request that stands outside the conversation, such as one for a summary."""

    system: str
    prompt: str


class StepStarted(Sparse, frozen=True, tag="step.started"):
    """The receipt of a request: the log up to here, and these fields, give its exact content."""

    model: str
    images: bool = True
    allow_calls: bool = True
    max_output_tokens: int | None = None
    aside: Aside | None = None


class StepFailed(Sparse, frozen=True, tag="step.failed"):
    """Whatever the step streamed is discarded. With `retry_at`, another step follows then.

    With `drops_images`, later requests have a placeholder for each image so far.
    """

    error: str
    retry_at: float | None = None
    attempt: int = 1
    drops_images: bool = False


class StepCompleted(Sparse, frozen=True, tag="step.completed"):
    """`capabilities` gives the display capability of each called tool that has one.

    The reply to an `aside` is no part of the conversation.
    """

    reply: Reply
    capabilities: dict[str, str] = {}
    aside: bool = False


class ApprovalRequested(Sparse, frozen=True, tag="approval.requested"):
    """Open until it is answered or its call finishes."""

    approval: Approval


class ApprovalAnswered(Sparse, frozen=True, tag="approval.answered"):
    approval: str
    call: str
    decision: Decision
    by: Origin
    reason: str = ""


class ToolStarted(Sparse, frozen=True, tag="tool.started"):
    """Committed before the tool runs."""

    call: str


class ToolFinished(Sparse, frozen=True, tag="tool.finished"):
    """`full_length` is set when the text was cut; `sessions.output` reads all of it.

    `unattended` marks a call that was denied because nobody could be asked. An `undoable` one
    made a change that `sessions.undo` can revert.
    """

    result: ToolResult
    data: Any = None
    preview: Preview | None = None
    full_length: int | None = None
    unattended: bool = False
    undoable: bool = False


class TurnUndone(Sparse, frozen=True, tag="turn.undone"):
    """A person had the changes of this ended turn reverted, the last one first."""

    changes: tuple[Undone, ...]
    by: Origin


class HistoryCompacted(Sparse, frozen=True, tag="history.compacted"):
    """From here on, the model sees `summary` in place of its first `cut` messages."""

    summary: str
    cut: int
    by: Origin


class PluginEvent(Sparse, frozen=True, tag="plugin.event"):
    """A plugin's own entry. `text` is its generic row, for when no Presenter knows it."""

    plugin: str
    name: str
    data: Any = None
    text: str = ""


EventBody = (
    InputAccepted
    | InputSteered
    | TurnStarted
    | TurnStopping
    | TurnEnded
    | TurnUndone
    | PrefixSet
    | NoteAdded
    | StepStarted
    | StepFailed
    | StepCompleted
    | ApprovalRequested
    | ApprovalAnswered
    | ToolStarted
    | ToolFinished
    | HistoryCompacted
    | PluginEvent
)


class Event(Record, frozen=True):
    """`seq` counts from 1 in each session, with no gaps."""

    seq: int
    turn: str | None
    time: float
    body: EventBody

    @property
    def type(self) -> str:
        return str(self.body.__struct_config__.tag)
