"""Sessions, the inputs sent to them, and the turns that answer those."""

from typing import Any, Literal

from wuu_kernel.records.base import Record, Sparse
from wuu_kernel.records.content import Content
from wuu_kernel.records.models import Usage
from wuu_kernel.records.tools import PermissionMode, ToolPolicy

Binding = dict[str, str]
"""Where work happens, such as a notebook and its kernel. The host keeps it and never reads it."""


class Origin(Sparse, frozen=True):
    """Who acted: stamped by the host, never taken from a request. `name` is a user or a plugin."""

    kind: Literal["user", "host", "plugin"]
    name: str = ""


class Presentation(Sparse, frozen=True):
    """What people see in place of an input: a bubble, or a muted row that expands."""

    text: str
    kind: Literal["bubble", "row"] = "bubble"
    name: str = ""


class Attachment(Sparse, frozen=True):
    """Context that goes to the model with an input. People see its label."""

    label: str
    content: tuple[Content, ...]


class Input(Sparse, frozen=True):
    """`news` is the host's word to the model on what happened between turns, such as an undo."""

    text: str
    origin: Origin
    attachments: tuple[Attachment, ...] = ()
    presentation: Presentation | None = None
    cause: str | None = None
    news: str = ""

    @property
    def shown(self) -> str:
        return self.presentation.text if self.presentation else self.text


EndState = Literal["completed", "failed", "interrupted", "discarded"]
TurnState = Literal["queued", "running"] | EndState


class Turn(Sparse, frozen=True):
    """The work on one input.

    `seq` is the event that holds the input. A steering input has `joined` another turn, and ends
    with it. `text` is the last thing that the model said; `error` says why a turn did not complete.
    """

    id: str
    session: str
    seq: int
    state: TurnState
    origin: Origin
    binding: Binding = {}
    request_id: str | None = None
    cause: str | None = None
    joined: str | None = None
    text: str = ""
    error: str | None = None
    usage: Usage = Usage()

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")


class Pause(Record, frozen=True):
    """Why a session holds back generated inputs until a person continues it or sends to it.

    `turn` is the one that a budget cut short, if any.
    """

    reason: Literal["stopped", "steps", "tokens"]
    message: str
    until: float | None = None
    turn: str | None = None


class Session(Record, frozen=True, kw_only=True):
    """A conversation.

    `owner` is the plugin that made it, if any. `folder` is where its files are: the workspace or
    a git worktree. `grants` are the tools allowed for the session, as `plugin/tool`. `running` is
    a turn id; `queued` and `approvals` are counts. `read_only` says why it takes no input.
    """

    id: str
    workspace: str
    folder: str
    driver: str
    created: float
    updated: float
    name: str | None = None
    title: str = ""
    owner: str | None = None
    visibility: Literal["user", "plugin"] = "user"
    parent: str | None = None
    forked_from: str | None = None
    model: str | None = None
    instructions: str = ""
    policy: ToolPolicy = ToolPolicy()
    mode: PermissionMode = "ask"
    grants: tuple[str, ...] = ()
    binding: Binding = {}
    archived: bool = False
    last_seq: int = 0
    usage: Usage = Usage()
    running: str | None = None
    queued: int = 0
    approvals: int = 0
    pause: Pause | None = None
    read_only: str | None = None


Lineage = tuple[Session, ...]
"""A session, then its parent, and so on up."""


class Checkpoint(Record, frozen=True):
    """A driver's own state, with the version of the driver that saved it."""

    version: int
    state: Any


class Lifecycle(Record, frozen=True):
    """Something that happened to a session or a turn, told after it was committed."""

    kind: Literal["session.created", "session.deleted", "turn.queued", "turn.started", "turn.ended"]
    session: Session
    turn: Turn | None = None


class SearchHit(Record, frozen=True):
    session: Session
    seq: int
    excerpt: str
