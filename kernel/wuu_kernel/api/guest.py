"""What the host asks of a plugin, wherever that runs."""

from typing import Any

from wuu_kernel.records.models import ModelRequest, ProviderStatus, Reply
from wuu_kernel.records.plugins import CommandResult, Declaration, Invocation, TurnRef
from wuu_kernel.records.sessions import Checkpoint, Origin
from wuu_kernel.records.tools import Review, ToolOutput, Undone
from wuu_kernel.rpc.calls import Call


class Initialize(Call[Declaration], frozen=True, kw_only=True):
    """Set up and declare. The candidate is still unseen, so it starts no work of its own."""

    method = "guest.initialize"
    plugin: str
    workspace: str
    home: str = ""
    user_data: str
    workspace_data: str
    options: dict[str, Any] = {}


class Start(Call[None], frozen=True):
    """The declaration is valid: start tasks and timers, and call the required services."""

    method = "guest.start"


class RoleChanged(Call[None], frozen=True):
    """Whether this host holds the workspace's background role, and whether it is a lasting one."""

    method = "guest.role"
    background: bool
    server: bool


class OptionsChanged(Call[None], frozen=True):
    """All the plugin's options, after a change to settings that apply live."""

    method = "guest.options"
    options: dict[str, Any]


class Ping(Call[None], frozen=True):
    """Any answer, even an error, shows that a process does not hang."""

    method = "guest.ping"


class Shutdown(Call[None], frozen=True):
    """Release every effect, the last one first."""

    method = "guest.shutdown"


class ReviewTool(Call[Review], frozen=True):
    method = "guest.review_tool"
    turn: TurnRef
    call: str
    name: str
    arguments: dict[str, Any]


class RunTool(Call[ToolOutput], frozen=True):
    method = "guest.run_tool"
    turn: TurnRef
    call: str
    name: str
    arguments: dict[str, Any]


class UndoTool(Call[Undone], frozen=True):
    """Revert one call, given the `undo` of its output."""

    method = "guest.undo_tool"
    turn: TurnRef
    name: str
    data: Any


class RunHook(Call[Any], frozen=True):
    method = "guest.run_hook"
    hook: str
    payload: Any


class Serve(Call[Any], frozen=True):
    """A call to one of the plugin's services. The host has verified `caller`."""

    method = "guest.serve"
    service: str
    name: str
    params: dict[str, Any]
    caller: Origin


class RunCommand(Call[CommandResult], frozen=True):
    method = "guest.run_command"
    command: str
    invocation: Invocation


class ServeClient(Call[Any], frozen=True):
    """A client's call to one of the plugin's `requests`. The host has verified `caller`."""

    method = "guest.request"
    name: str
    params: dict[str, Any]
    caller: Origin


class Complete(Call[Reply], frozen=True):
    """Ask a model. Live text goes to `execution.update` with this `execution`."""

    method = "guest.complete"
    provider: str
    execution: str
    request: ModelRequest


class GetProviderStatus(Call[ProviderStatus], frozen=True):
    method = "guest.provider_status"
    provider: str


class ListModels(Call[tuple[str, ...]], frozen=True):
    method = "guest.list_models"
    provider: str


class Drive(Call[None], frozen=True):
    """Run a turn to its end. `checkpoint` is the last one saved in this turn, if it resumes.

    `answer` is set if the history ends in a reply that called no tool.
    """

    method = "guest.drive"
    driver: str
    turn: TurnRef
    resume: bool = False
    answer: str | None = None
    checkpoint: Checkpoint | None = None


class Deliver(Call[None], frozen=True):
    """A steering input is waiting for the turn that is being driven."""

    method = "guest.deliver"
    execution: str
