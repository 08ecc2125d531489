"""The active plugins of one workspace, and the one step in which a generation replaces another."""

import asyncio
import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from wuu_kernel.api.guest import Initialize, RoleChanged, Start
from wuu_kernel.errors import PluginError
from wuu_kernel.plugins.catalog import Catalog
from wuu_kernel.plugins.generation import Candidate, Generation
from wuu_kernel.records.plugins import Declaration
from wuu_kernel.records.sessions import Binding
from wuu_kernel.rpc.router import Endpoint
from wuu_kernel.scope import Scope

SETUP_SECONDS = 30.0
DRAIN_SECONDS = 30.0


class ActivePlugins:
    """`endpoint` gives a generation its way to the host. `built_in` are the host's own services."""

    def __init__(
        self,
        root: str,
        home: Path,
        endpoint: Callable[[Generation], Endpoint],
        built_in: Mapping[str, int],
        role: RoleChanged,
    ) -> None:
        self.generations: dict[str, Generation] = {}
        self.role = role
        self._root = root
        self._home = home
        self._endpoint = endpoint
        self._built_in = built_in
        self._catalogs: dict[tuple[int, ...], Catalog] = {}
        self._retiring = Scope(f"The plugins of {root}")

    def catalog(self, binding: Binding | None = None) -> Catalog:
        """What is on offer right now to a turn with this binding."""
        serving = [each for each in self.generations.values() if _serves(each, binding or {})]
        key = tuple(each.number for each in serving)
        if key not in self._catalogs:
            self._catalogs[key] = Catalog(serving)
        return self._catalogs[key]

    def drivers(self) -> set[str]:
        """Every driver, whatever the binding that it serves."""
        declared = (each.declaration.drivers for each in self.generations.values())
        return {driver.id for drivers in declared for driver in drivers}

    async def prepare(self, candidate: Candidate) -> Generation:
        """Build a generation that nobody can see yet. Then either `admit` it or `retire` it."""
        generation = Generation(candidate)
        data = self._home / "data" / candidate.id
        request = Initialize(
            plugin=candidate.id,
            workspace=self._root,
            user_data=str(data / "user"),
            workspace_data=str(data / hashlib.sha256(self._root.encode()).hexdigest()[:16]),
            options=candidate.options,
        )
        try:
            async with asyncio.timeout(SETUP_SECONDS):
                generation.link = await candidate.runtime.start(self._endpoint(generation))
                generation.declaration = _normal(generation, await generation.call(request))
        except BaseException as error:
            await generation.retire(0)
            if isinstance(error, TimeoutError):
                message = f'Plugin "{candidate.id}" took over {SETUP_SECONDS:g} s to set up.'
                raise PluginError(message) from None
            raise
        return generation

    def missing_services(self, generation: Generation) -> dict[str, int]:
        services = self.catalog(generation.candidate.binding).services
        offered = {name: spec.version for name, (_, spec) in services.items()} | dict(
            self._built_in
        )
        requires = generation.declaration.requires
        return {name: version for name, version in requires.items() if offered.get(name) != version}

    async def admit(self, generation: Generation) -> None:
        """Start it and swap it in. On any failure it is retired, and the old one runs on."""
        try:
            self._validate(generation)
            generation.state = "starting"
            generation.notify(self.role)
            async with asyncio.timeout(SETUP_SECONDS):
                await generation.call(Start())
            self._validate(generation)
        except BaseException as error:
            await generation.retire(0)
            if isinstance(error, TimeoutError):
                raise PluginError(f'Plugin "{generation.plugin}" did not start in time.') from None
            raise
        old = self.generations.get(generation.plugin)
        generation.state = "active"
        self.generations[generation.plugin] = generation
        self._catalogs.clear()
        if old:
            old.notify(RoleChanged(background=False, server=self.role.server))
            old.state = "draining"
            self._retiring.spawn(f"retiring {old.plugin}", old.retire(DRAIN_SECONDS))

    async def revoke(self, plugin: str) -> None:
        """Withdraw a plugin at once, ending its calls in flight."""
        if generation := self.generations.pop(plugin, None):
            self._catalogs.clear()
            await generation.retire(0)

    def redeclare(self, generation: Generation, declaration: Declaration) -> None:
        before = generation.declaration
        if declaration.requires != before.requires:
            raise PluginError(f'Plugin "{generation.plugin}" cannot change what it requires.')
        generation.declaration = _normal(generation, declaration)
        try:
            self._check_names(generation)
        except BaseException:
            generation.declaration = before
            raise
        self._catalogs.clear()

    def set_role(self, role: RoleChanged) -> None:
        if role != self.role:
            self.role = role
            for generation in self.generations.values():
                generation.notify(role)

    async def close(self) -> None:
        await self._retiring.close()
        for plugin in reversed(list(self.generations)):
            await self.revoke(plugin)

    def _validate(self, generation: Generation) -> None:
        for name, version in self.missing_services(generation).items():
            raise PluginError(
                f'Plugin "{generation.plugin}" needs service {name} v{version}, which no active '
                "plugin provides."
            )
        self._check_names(generation)

    def _check_names(self, generation: Generation) -> None:
        for service in generation.declaration.services:
            if service.name in self._built_in:
                raise PluginError(f"The service {service.name} belongs to the host.")
        together = {**self.generations, generation.plugin: generation}.values()
        for binding in {tuple(each.candidate.binding.items()) for each in together}:
            Catalog(each for each in together if _serves(each, dict(binding)))


def _serves(generation: Generation, binding: Binding) -> bool:
    return generation.candidate.binding.items() <= binding.items()


def _normal(generation: Generation, declaration: Declaration) -> Declaration:
    """As it would be after a wire, so that an inline plugin's is checked and compares alike."""
    try:
        return msgspec.json.decode(msgspec.json.encode(declaration), type=Declaration)
    except (TypeError, ValueError) as error:
        message = f'Plugin "{generation.plugin}" declares something invalid: {error}'
        raise PluginError(message) from None
