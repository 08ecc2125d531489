"""What a plugin tells the host about itself, and what the host tells a plugin about its work."""

from typing import Any, Literal

from wuu_kernel.records.base import Record, Sparse
from wuu_kernel.records.manifest import CommandSpec
from wuu_kernel.records.sessions import Binding, Origin, Session
from wuu_kernel.records.tools import ToolSpec
from wuu_kernel.records.views import ViewSpec

Trust = Literal["bundled", "full", "limited"]
"""With `limited` trust, even the tools that a plugin calls read-only ask first."""

PackageKind = Literal["bundled", "installed", "workspace", "pip", "cell"]

PluginState = Literal[
    "active", "starting", "disabled", "untrusted", "inactive", "invalid", "failed"
]
"""An `inactive` plugin waits for another one, or was replaced by it. An `invalid` one cannot be
started as it is. A `failed` one was tried."""


class PromptText(Sparse, frozen=True):
    """A `bullet` is a list item, and appears once however many plugins write it."""

    section: str
    text: str
    bullet: bool = False


class HookSpec(Sparse, frozen=True):
    """Lower priorities run first. A durable hook hears each event at least once.

    `match` is a glob pattern for the names of the published events that the hook wants.
    """

    id: str
    point: str
    priority: int = 0
    durable: bool = False
    match: str = "*"


class ToolPatch(Sparse, frozen=True):
    """A change to the description of any plugin's tool, for as long as that tool is there."""

    tool: str
    replace: str | None = None
    append: str = ""


class Invocation(Record, frozen=True):
    """Who ran a command, with what `text` after its name, and in which session."""

    text: str
    caller: Origin
    session: Session | None = None


class CommandResult(Sparse, frozen=True):
    """`text` is shown to the person. A `prompt` is for their client to send in their name."""

    text: str = ""
    prompt: str | None = None


class DriverDescriptor(Record, frozen=True):
    """Raise `version` when the form of the driver's checkpoint changes."""

    id: str
    title: str
    description: str = ""
    version: int = 1
    uses_tools: bool = True


class MethodSpec(Sparse, frozen=True):
    """One method of a service, with JSON Schemas for its parameters and its result."""

    name: str
    description: str = ""
    parameters: dict[str, Any] = {}
    result: dict[str, Any] = {}


class ServiceSpec(Sparse, frozen=True):
    name: str
    version: int
    methods: tuple[MethodSpec, ...]


class Declaration(Sparse, frozen=True):
    """All that one generation contributes. `requires` maps service names to major versions.

    `requests` are the methods that only clients call, such as the plugin's own UI.
    """

    tools: tuple[ToolSpec, ...] = ()
    prompt: tuple[PromptText, ...] = ()
    hooks: tuple[HookSpec, ...] = ()
    providers: tuple[str, ...] = ()
    drivers: tuple[DriverDescriptor, ...] = ()
    services: tuple[ServiceSpec, ...] = ()
    requires: dict[str, int] = {}
    patches: tuple[ToolPatch, ...] = ()
    commands: tuple[CommandSpec, ...] = ()
    requests: tuple[MethodSpec, ...] = ()
    views: tuple[ViewSpec, ...] = ()


class TurnRef(Record, frozen=True):
    """The turn that a tool, hook or driver is working for.

    `execution` names this one dispatch. It is a secret that gives authority over the dispatch,
    and is void once the dispatch has returned. `handle` is the caller's, if the turn has one.
    """

    execution: str
    session: Session
    turn: str
    origin: Origin
    binding: Binding
    handle: str | None = None
