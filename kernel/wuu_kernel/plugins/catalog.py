"""Everything that a set of generations contributes, indexed by name."""

from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from wuu_kernel import limits
from wuu_kernel.api.hooks import POINTS
from wuu_kernel.errors import PluginError
from wuu_kernel.guest.tools import check_tool_name
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.records.manifest import CommandSpec
from wuu_kernel.records.plugins import DriverDescriptor, HookSpec, ServiceSpec, ToolPatch
from wuu_kernel.records.tools import ToolSpec

T = TypeVar("T")


class Catalog:
    """An unchanging snapshot. Building one is also what validates a set of declarations."""

    def __init__(self, generations: Iterable[Generation]) -> None:
        self.generations = sorted(
            generations, key=lambda each: (each.candidate.trust != "bundled", each.plugin)
        )
        self.tools: dict[str, tuple[Generation, ToolSpec]] = {}
        self.providers: dict[str, tuple[Generation, str]] = {}
        self.drivers: dict[str, tuple[Generation, DriverDescriptor]] = {}
        self.services: dict[str, tuple[Generation, ServiceSpec]] = {}
        self.commands: dict[str, tuple[Generation, CommandSpec]] = {}
        self.hooks: dict[str, list[tuple[Generation, HookSpec]]] = {}
        for generation in self.generations:
            self._index(generation)
        for generation in self.generations:
            for patch in generation.declaration.patches:
                self._patch(patch)
        for hooks in self.hooks.values():
            hooks.sort(key=lambda entry: (entry[1].priority, entry[0].plugin))

    def _patch(self, patch: ToolPatch) -> None:
        if patch.tool in self.tools:
            owner, spec = self.tools[patch.tool]
            start = spec.schema.description if patch.replace is None else patch.replace
            schema = replace(spec.schema, description=f"{start}\n\n{patch.append}".strip())
            self.tools[patch.tool] = owner, replace(spec, schema=schema)

    def _index(self, generation: Generation) -> None:
        declared = generation.declaration
        what = f'Plugin "{generation.plugin}"'
        limits.check(what, len(declared.tools), limits.TOOLS_PER_PLUGIN, "tools")
        for tool in declared.tools:
            check_tool_name(tool.schema.name)
            _put("tool", self.tools, tool.schema.name, generation, tool)
        for provider in declared.providers:
            _put("provider", self.providers, provider, generation, provider)
        for driver in declared.drivers:
            _put("driver", self.drivers, driver.id, generation, driver)
        for service in declared.services:
            _put("service", self.services, service.name, generation, service)
        for command in declared.commands:
            name = f"{generation.plugin}/{command.id}"
            _put("command", self.commands, name, generation, command)
        for hook in declared.hooks:
            if hook.point not in POINTS:
                raise PluginError(f"{what} hooks {hook.point!r}, which is no hook point.")
            self.hooks.setdefault(hook.point, []).append((generation, hook))


def _put(
    kind: str, table: dict[str, tuple[Generation, T]], name: str, owner: Generation, entry: T
) -> None:
    if name in table:
        raise PluginError(
            f'The plugins "{table[name][0].plugin}" and "{owner.plugin}" both offer the {kind} '
            f'"{name}". Rename it, or disable one of them.'
        )
    table[name] = (owner, entry)
