"""The points at which plugins hook in, with what each is given and may return.

Hooks run by priority, then by plugin id. All `observe` hooks are told; every `transform` hook
adds its change; the first `decision` that is not None counts. A hook that fails or times out is
skipped at a point that fails `open`. At one that fails `closed`, the thing it guards is refused.
"""

from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from wuu_kernel.errors import ProviderFault
from wuu_kernel.records.base import Record
from wuu_kernel.records.content import Message, ToolCall
from wuu_kernel.records.models import ModelRequest
from wuu_kernel.records.plugins import PromptText, TurnRef
from wuu_kernel.records.sessions import Input, Lifecycle, Session, TurnState
from wuu_kernel.records.tools import Access, ToolOutput, ToolSchema

P = TypeVar("P")
R = TypeVar("R")

POINTS: dict[str, "Point[Any, Any]"] = {}


@dataclass(frozen=True)
class Point(Generic[P, R]):
    name: str
    kind: Literal["observe", "transform", "decision"]
    payload: type[P]
    result: type[R]
    fails: Literal["open", "closed"]
    timeout: float = 10.0

    def __post_init__(self) -> None:
        POINTS[self.name] = self


class Submission(Record, frozen=True):
    session: Session
    input: Input


class Veto(Record, frozen=True):
    """Hooks can only narrow: refuse something, or have a person confirm a call."""

    reason: str
    action: Literal["deny", "confirm"] = "deny"


class PromptDraft(Record, frozen=True):
    turn: TurnRef
    model: str
    tools: tuple[ToolSchema, ...]


class PromptAddition(Record, frozen=True):
    texts: tuple[PromptText, ...]


class StepAhead(Record, frozen=True):
    turn: TurnRef
    step: int


class Note(Record, frozen=True):
    """A stored message for the model. With a `key`, it is added only when its text has changed."""

    text: str
    key: str | None = None


class RequestView(Record, frozen=True):
    turn: TurnRef
    provider: str
    request: ModelRequest


class RequestPatch(Record, frozen=True):
    """What may change for one request. The history is append-only, so it is not among these."""

    model: str | None = None
    max_output_tokens: int | None = None
    forbid_calls: bool = False


class RequestFailure(Record, frozen=True):
    turn: TurnRef
    model: str
    error: str
    fault: ProviderFault
    attempt: int


class Recovery(Record, frozen=True):
    """Give up, or try again, with another `model` if given. The cap on attempts still holds."""

    retry: bool
    model: str | None = None


class Deviation(Record, frozen=True):
    """The model wrote a call that cannot run."""

    turn: TurnRef
    call: ToolCall
    problem: str


class CallView(Record, frozen=True):
    """`plugin` owns the tool, and `trust` says how it came to be trusted."""

    turn: TurnRef
    call: str
    tool: str
    plugin: str
    trust: str
    arguments: dict[str, Any]
    access: Access


class CallOutcome(Record, frozen=True):
    call: CallView
    output: ToolOutput


class Stopping(Record, frozen=True):
    turn: TurnRef
    text: str


class Crowding(Record, frozen=True):
    """The history fills most of the window, or has just overflowed it.

    `cuts` are the positions in `messages` where no call would lose its result. `sizes` are the
    messages' estimated tokens. `keep` holds what other plugins want a summary to keep.
    """

    turn: TurnRef
    messages: tuple[Message, ...]
    sizes: tuple[int, ...]
    cuts: tuple[int, ...]
    tokens: int
    context_window: int | None
    overflowed: bool
    keep: tuple[str, ...] = ()


class Compaction(Record, frozen=True):
    summary: str
    cut: int


class ChildTurn(Record, frozen=True):
    """A turn of a child session. The child may be private, so nothing that it said is here."""

    session: str
    parent: str
    owner: str | None
    turn: str
    state: TurnState


class PluginChange(Record, frozen=True):
    plugin: str
    generation: int
    change: Literal["activated", "deactivated", "failed"]


class Published(Record, frozen=True):
    """`name` is `plugin/event`. The host supplies the first part, so it cannot be forged."""

    name: str
    data: Any = None


_NOTHING = type(None)

INPUT = Point("agent.input", "decision", Submission, Veto, "closed")
PROMPT = Point("agent.system_prompt.section", "transform", PromptDraft, PromptAddition, "closed")
PRE_STEP = Point("agent.pre_step", "transform", StepAhead, Note, "closed")
REQUEST = Point("agent.request.transform", "transform", RequestView, RequestPatch, "closed")
REQUEST_ERROR = Point("agent.request.error", "decision", RequestFailure, Recovery, "open")
DEVIATION = Point("agent.reply.deviation", "observe", Deviation, _NOTHING, "open")
BEFORE_TOOL = Point("agent.tool.before", "transform", CallView, Veto, "closed", 60)
APPROVAL = Point("agent.tool.approval", "decision", CallView, Veto, "closed", 60)
AFTER_TOOL = Point("agent.tool.after", "transform", CallOutcome, ToolOutput, "closed", 60)
STOPPING = Point("agent.turn.stopping", "decision", Stopping, Note, "open", 60)
BEFORE_COMPACTION = Point("agent.compaction.before", "transform", Crowding, Note, "open")
COMPACTION = Point("agent.compaction", "decision", Crowding, Compaction, "open", 600)

TURN_COMPLETED = Point("agent.turn.completed", "observe", Lifecycle, _NOTHING, "open", 60)
"""A turn of a shared session, or of one that the plugin owns, has ended, in whatever state."""

TURN_LIFECYCLE = Point("agent.turn.lifecycle", "observe", Lifecycle, _NOTHING, "open", 60)
"""A turn that the plugin sent, or of a session that it owns, was queued, started or ended."""

SESSION_LIFECYCLE = Point("agent.session.lifecycle", "observe", Lifecycle, _NOTHING, "open", 60)
"""A shared session, or one that the plugin owns, was created or deleted."""

CHILD_STARTED = Point("agent.child.started", "observe", ChildTurn, _NOTHING, "open", 60)
CHILD_ENDED = Point("agent.child.ended", "observe", ChildTurn, _NOTHING, "open", 60)
PLUGIN_LIFECYCLE = Point("plugin.lifecycle", "observe", PluginChange, _NOTHING, "open")
EVENT = Point("plugin.event", "observe", Published, _NOTHING, "open", 60)

GUARD_POINTS = (INPUT.name, BEFORE_TOOL.name, APPROVAL.name, AFTER_TOOL.name)
"""These stay closed while the process of a plugin that hooks them is down."""

LIFECYCLE_POINTS = (TURN_COMPLETED.name, TURN_LIFECYCLE.name, SESSION_LIFECYCLE.name)
