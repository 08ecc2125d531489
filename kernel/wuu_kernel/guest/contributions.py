"""The tables behind a plugin's declaration: what it has registered, and the code for each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from wuu_kernel.guest.drivers import Driver
from wuu_kernel.guest.functions import TypedFunction
from wuu_kernel.guest.providers import Provider
from wuu_kernel.guest.tools import Tool
from wuu_kernel.guest.views import ViewFunction
from wuu_kernel.records.manifest import CommandSpec
from wuu_kernel.records.plugins import Declaration, HookSpec, PromptText, ServiceSpec, ToolPatch
from wuu_kernel.records.views import ViewSpec


@dataclass
class Contributions:
    tools: dict[str, Tool] = field(default_factory=dict)
    prompt: dict[str, PromptText] = field(default_factory=dict)
    hooks: dict[str, tuple[HookSpec, Callable[[Any], Any]]] = field(default_factory=dict)
    providers: dict[str, Provider] = field(default_factory=dict)
    drivers: dict[str, Driver] = field(default_factory=dict)
    services: dict[str, tuple[ServiceSpec, dict[str, TypedFunction]]] = field(default_factory=dict)
    requires: dict[str, int] = field(default_factory=dict)
    patches: dict[str, ToolPatch] = field(default_factory=dict)
    commands: dict[str, tuple[CommandSpec, Callable[..., Any]]] = field(default_factory=dict)
    requests: dict[str, TypedFunction] = field(default_factory=dict)
    views: dict[str, tuple[ViewSpec, ViewFunction]] = field(default_factory=dict)

    def declare(self) -> Declaration:
        return Declaration(
            tools=tuple(tool.spec for tool in self.tools.values()),
            prompt=tuple(self.prompt.values()),
            hooks=tuple(spec for spec, _ in self.hooks.values()),
            providers=tuple(self.providers),
            drivers=tuple(driver.descriptor for driver in self.drivers.values()),
            services=tuple(spec for spec, _ in self.services.values()),
            requires=dict(self.requires),
            views=tuple(spec for spec, _ in self.views.values()),
            patches=tuple(self.patches.values()),
            commands=tuple(spec for spec, _ in self.commands.values()),
            requests=tuple(method.spec() for method in self.requests.values()),
        )
