"""What a plugin tells the host about itself, and what the host tells a plugin about its work."""

from typing import Any

from wuu_kernel.records.base import Record, Sparse
from wuu_kernel.records.sessions import Binding, Origin, Session
from wuu_kernel.records.tools import ToolSpec


class PromptText(Sparse, frozen=True):
    """A `bullet` is a list item, and appears once however many plugins write it."""

    section: str
    text: str
    bullet: bool = False


class HookSpec(Sparse, frozen=True):
    """Lower priorities run first. A durable hook hears each event at least once."""

    id: str
    point: str
    priority: int = 0
    durable: bool = False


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
    """All that one generation contributes. `requires` maps service names to major versions."""

    tools: tuple[ToolSpec, ...] = ()
    prompt: tuple[PromptText, ...] = ()
    hooks: tuple[HookSpec, ...] = ()
    providers: tuple[str, ...] = ()
    drivers: tuple[DriverDescriptor, ...] = ()
    services: tuple[ServiceSpec, ...] = ()
    requires: dict[str, int] = {}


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
