"""The active plugins of one workspace, and the one step in which a generation replaces another."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from wuu_kernel.api.guest import Initialize, RoleChanged, Start
from wuu_kernel.api.hooks import GUARD_POINTS, PluginChange
from wuu_kernel.errors import PluginError
from wuu_kernel.packages.ledger import short_hash
from wuu_kernel.plugins import declarations
from wuu_kernel.plugins.catalog import Catalog
from wuu_kernel.plugins.generation import Candidate, Generation
from wuu_kernel.records.plugins import Declaration
from wuu_kernel.records.sessions import Binding
from wuu_kernel.rpc.router import Endpoint
from wuu_kernel.scope import Scope

DRAIN_SECONDS = 30.0


class ActivePlugins:
    """`endpoint` gives a generation its way to the host. `built_in` are the host's own services.

    `generations` are by their keys. `listeners` hear of each one that comes, goes or fails.
    `vetoes` see an old generation and its successor before the swap, and raise to prevent it.
    """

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
        self.listeners: list[Callable[[Generation, PluginChange], None]] = []
        self.vetoes: list[Callable[[Generation, Generation], Awaitable[None]]] = []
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
        generation.host = self._endpoint(generation)
        data = self._home / "data" / candidate.space
        request = Initialize(
            plugin=candidate.id,
            workspace=self._root,
            home=str(self._home),
            user_data=str(data / "user"),
            workspace_data=str(data / short_hash(self._root)),
            options=candidate.options,
        )
        async with _all_or_nothing(generation, "set up"):
            lost = partial(self._lose, generation)
            generation.link = await candidate.runtime.start(generation.host, lost)
            generation.declaration = await _checked(candidate, await generation.call(request))
        return generation

    def missing_services(self, generation: Generation) -> dict[str, int]:
        services = self.catalog(generation.candidate.binding).services
        offered = {
            name: spec.version
            for name, (owner, spec) in services.items()
            if not generation.displaces(owner)
        }
        offered |= {spec.name: spec.version for spec in generation.declaration.services}
        offered |= self._built_in
        requires = generation.declaration.requires
        return {name: version for name, version in requires.items() if offered.get(name) != version}

    def validate(self, generation: Generation) -> None:
        """Raises unless it fits in with the others as they are now."""
        if generation.lost:
            raise PluginError(generation.lost)
        for name, version in self.missing_services(generation).items():
            raise PluginError(
                f'Plugin "{generation.plugin}" needs service {name} v{version}, which no active '
                "plugin provides."
            )
        self._check_names(generation)

    async def admit(self, generation: Generation) -> None:
        """Start it and swap it in. On any failure it is retired, and the old one runs on."""
        async with _all_or_nothing(generation, "start"):
            self.validate(generation)
            if running := self.generations.get(generation.key):
                for veto in self.vetoes:
                    await veto(running, generation)
            generation.state = "starting"
            self._tell_role(generation)
            await generation.call(Start())
            self.validate(generation)
            self._retiring.check_open()
        displaced = [each for each in self.generations.values() if generation.displaces(each)]
        for old in displaced:
            del self.generations[old.key]
            old.notify(RoleChanged(background=False, server=self.role.server))
            self._retiring.spawn(f"retiring {old.plugin}", old.retire(DRAIN_SECONDS))
        generation.state = "active"
        self.generations[generation.key] = generation
        self._catalogs.clear()
        self._tell_role(generation)
        for old in displaced:
            if old.key != generation.key:
                self._announce(old, PluginChange(old.plugin, old.number, "deactivated"))
        self._announce(generation, PluginChange(generation.plugin, generation.number, "activated"))

    async def revoke(self, key: str) -> None:
        """Withdraw a plugin at once, ending its calls in flight."""
        if generation := self.generations.pop(key, None):
            self._catalogs.clear()
            retiring = generation.retire(0)
            change = PluginChange(generation.plugin, generation.number, "deactivated")
            self._announce(generation, change)
            await retiring

    async def redeclare(self, generation: Generation, declaration: Declaration) -> None:
        if declaration.requires != generation.declaration.requires:
            raise PluginError(f'Plugin "{generation.plugin}" cannot change what it requires.')
        async with generation.declaring:
            checked = await _checked(generation.candidate, declaration)
            if generation.state not in ("starting", "active"):
                raise generation.stale()
            before, generation.declaration = generation.declaration, checked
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
                self._tell_role(generation)

    async def close(self) -> None:
        self.listeners.clear()
        await self._retiring.close()
        for key in reversed(list(self.generations)):
            await self.revoke(key)

    def _tell_role(self, generation: Generation) -> None:
        """A bound plugin exists on this host alone, so its timers can run nowhere else."""
        background = self.role.background or bool(generation.candidate.binding)
        generation.notify(RoleChanged(background, self.role.server))

    def _lose(self, generation: Generation, reason: str) -> None:
        """Its contributions go, but its guards stay and refuse: a crash must not open them."""
        generation.lost = reason
        if generation.state == "active":
            generation.state = "down"
            guards = (hook for hook in generation.declaration.hooks if hook.point in GUARD_POINTS)
            views = generation.declaration.views  # Their tabs wait for the restart.
            generation.declaration = Declaration(hooks=tuple(guards), views=views)
            self._catalogs.clear()
            self._announce(generation, PluginChange(generation.plugin, generation.number, "failed"))

    def _announce(self, generation: Generation, change: PluginChange) -> None:
        for listener in self.listeners:
            listener(generation, change)

    def _check_names(self, generation: Generation) -> None:
        for service in generation.declaration.services:
            if service.name in self._built_in:
                raise PluginError(f"The service {service.name} belongs to the host.")
        staying = (each for each in self.generations.values() if not generation.displaces(each))
        together = [*staying, generation]
        for binding in {tuple(each.candidate.binding.items()) for each in together}:
            Catalog(each for each in together if _serves(each, dict(binding)))


@asynccontextmanager
async def _all_or_nothing(generation: Generation, verb: str) -> AsyncIterator[None]:
    seconds = generation.candidate.patience
    try:
        async with asyncio.timeout(seconds):
            yield
    except BaseException as error:
        await generation.retire(0)
        if isinstance(error, TimeoutError):
            message = f'Plugin "{generation.plugin}" took over {seconds:g} s to {verb}.'
            raise PluginError(message) from None
        raise


async def _checked(candidate: Candidate, declaration: Declaration) -> Declaration:
    declaration = declarations.complete(candidate, declaration)
    if schemas := declarations.schemas_of(candidate, declaration):
        await asyncio.to_thread(declarations.check_schemas, schemas)
    return declaration


def _serves(generation: Generation, binding: Binding) -> bool:
    return generation.candidate.binding.items() <= binding.items()
