"""The `sessions` service.

A `path` is any file or folder, absolute or relative to the host's root. It stands for its
workspace. Plugins always work in their own.
"""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from wuu_kernel import limits
from wuu_kernel.records.base import Record
from wuu_kernel.records.events import Event
from wuu_kernel.records.models import ModelRequest
from wuu_kernel.records.sessions import (
    Attachment,
    Binding,
    Presentation,
    SearchHit,
    Session,
    Turn,
)
from wuu_kernel.records.tools import PermissionMode, ToolPolicy, ToolSpec
from wuu_kernel.rpc.calls import Call

Key = Annotated[str, Meta(min_length=1, max_length=limits.KEY_CHARACTERS)]
Title = Annotated[str, Meta(max_length=limits.TITLE_CHARACTERS)]
Count = Annotated[int, Meta(ge=1, le=100_000)]
Position = Annotated[int, Meta(ge=0, le=2**53)]


class CreateSession(Call[Session], frozen=True, kw_only=True):
    """Make a session, or return the one that already has this `name` or `request_id`.

    `model` is `provider:name` or an alias. A child with the `fork` context starts from its
    parent's history. It never has more permission than its parent.
    """

    method = "sessions.create"
    path: str = ""
    name: Key | None = None
    title: Title = ""
    request_id: Key | None = None
    visibility: Literal["user", "plugin"] = "user"
    parent: str | None = None
    context: Literal["fresh", "fork"] = "fresh"
    isolation: Literal["shared", "worktree"] = "shared"
    model: str | None = None
    driver: str | None = None
    instructions: str = ""
    policy: ToolPolicy = ToolPolicy()
    mode: PermissionMode | None = None
    binding: Binding = {}


class GetSession(Call[Session], frozen=True):
    method = "sessions.get"
    read_only = True
    session: str


class ListSessions(Call[tuple[Session, ...]], frozen=True, kw_only=True):
    """The latest first. With no `path`, those of all workspaces that this host serves.

    `shared` are the sessions that people see; `owned` are the calling plugin's; `private` lets
    the user audit every plugin's hidden ones.
    """

    method = "sessions.list"
    read_only = True
    path: str | None = None
    scope: Literal["shared", "owned", "private"] = "shared"
    parent: str | None = None
    archived: bool = False
    limit: Count = 200
    offset: Position = 0


class SearchSessions(Call[tuple[SearchHit, ...]], frozen=True):
    """The latest match in each shared session that has all the words of `query`."""

    method = "sessions.search"
    read_only = True
    query: Annotated[str, Meta(max_length=1000)]
    path: str | None = None
    limit: Count = 50


class UpdateSession(Call[Session], frozen=True):
    """Change the given fields. A new model applies from the next turn."""

    method = "sessions.update"
    session: str
    title: Title | UnsetType = UNSET
    name: Key | UnsetType | None = UNSET
    archived: bool | UnsetType = UNSET
    model: str | UnsetType | None = UNSET
    mode: PermissionMode | UnsetType = UNSET
    grants: tuple[str, ...] | UnsetType = UNSET
    binding: Binding | UnsetType = UNSET


class DeleteSession(Call[None], frozen=True):
    """Erase a session and its private children for good. Its forks stay whole."""

    method = "sessions.delete"
    session: str


class ForkSession(Call[Session], frozen=True):
    """Copy the history through `turn` (or up to it, with `before`), by default all that ended."""

    method = "sessions.fork"
    session: str
    turn: str | None = None
    before: bool = False
    driver: str | None = None
    name: Key | None = None


class ExportSession(Call[str], frozen=True):
    method = "sessions.export"
    read_only = True
    session: str
    format: Literal["markdown", "jsonl", "notebook"] = "markdown"


class Send(Call[Turn], frozen=True):
    """Make an input durable, and return its turn without waiting for it.

    A repeated `request_id` returns the first turn as it stands now. `binding` defaults to the
    session's. `handle` comes from `sessions.attach` on the same connection.
    """

    method = "sessions.send"
    session: str
    text: str
    request_id: Key | None = None
    if_running: Literal["queue", "steer", "reject"] = "queue"
    attachments: tuple[Attachment, ...] = ()
    presentation: Presentation | None = None
    cause: Title | None = None
    binding: Binding | None = None
    handle: str | None = None


class StopSession(Call[None], frozen=True):
    """Stop whichever turn is running, and hold back generated inputs, even between two turns."""

    method = "sessions.stop"
    only_for = "user"
    session: str


class ContinueSession(Call[Session], frozen=True):
    """Lift a pause. If a budget cut the last turn short, a new turn takes up its work."""

    method = "sessions.continue"
    only_for = "user"
    session: str
    handle: str | None = None


Approve = Literal["ask", "all", "none", "caller", "nobody"]
"""`ask` and `caller` both raise an approval, but `caller` ignores modes and grants, so that the
caller's function sees every call. `nobody` denies what modes and grants do not cover."""


class Attach(Call[str], frozen=True):
    """Make a handle: this connection's tools and approval rule, for the turns sent with it.

    A handle lives in memory until `sessions.detach` or the end of its connection. When
    `needs_caller` is set, its turns are interrupted then, and no other host runs them. Attaching
    takes up the session's turns whose caller died, if the handle has the tools that they had.
    """

    method = "sessions.attach"
    only_for = "user"
    session: str
    tools: tuple[ToolSpec, ...] = ()
    approve: Approve = "ask"
    needs_caller: bool = True


class Detach(Call[None], frozen=True):
    """Give up a handle once the turns that were sent with it have ended."""

    method = "sessions.detach"
    only_for = "user"
    handle: str


class ReadEvents(Call[tuple[Event, ...]], frozen=True):
    """The events after `after`, oldest first; with `turn`, only that turn's.

    A page ends early at a few megabytes, so read on until one is empty.
    """

    method = "sessions.events"
    read_only = True
    session: str
    after: Position = 0
    turn: str | None = None
    limit: Count = 1000


class FindPage(Call[int], frozen=True):
    """The `after` from which the log holds the last `turns` turns whole, and all open ones.

    With `before`, the last `turns` turns that began at or before that event. 0 is the beginning.
    """

    method = "sessions.page"
    read_only = True
    session: str
    turns: Count = 20
    before: Position | None = None


class Watch(Call[Session], frozen=True):
    """Get each event after `after` exactly once, in order, as `client.events` notifications.

    The answer comes when the backlog, and then the live text so far, have been sent. Watching a
    session again on one connection replaces the earlier watch.
    """

    method = "sessions.watch"
    read_only = True
    only_for = "user"
    session: str
    after: Position = 0


class Unwatch(Call[None], frozen=True):
    method = "sessions.unwatch"
    read_only = True
    only_for = "user"
    session: str


class WatchSessions(Call[None], frozen=True):
    """Get `client.session` for each change of any session. Watchers get it for their own."""

    method = "sessions.watch_all"
    read_only = True
    only_for = "user"


class Receipt(Record, frozen=True):
    """What the model saw. `cause` says why it does not simply extend the request before it."""

    provider: str
    request: ModelRequest
    cause: str | None = None


class ReadReceipt(Call[Receipt], frozen=True):
    """Rebuild the request of the `step.started` event `seq`."""

    method = "sessions.receipt"
    read_only = True
    session: str
    seq: Position


class OutputPage(Record, frozen=True):
    text: str
    length: int


class ReadOutput(Call[OutputPage], frozen=True):
    """Read on in the text of a call whose result was cut.

    The `execution` of a dispatch gives access to its own session, even if that is private.
    """

    method = "sessions.output"
    read_only = True
    session: str
    call: str
    offset: Position = 0
    limit: Annotated[int, Meta(ge=1, le=limits.KEPT_OUTPUT_CHARACTERS)] = 10_000
    execution: str | None = None
