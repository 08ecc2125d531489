"""Tells a workspace's plugins about lifecycle events: in order, and durable ones at least once."""

import logging

from wuu_kernel.api.hooks import LIFECYCLE_POINTS, POINTS
from wuu_kernel.clock import Clock
from wuu_kernel.errors import Disconnected, StaleGeneration, StoreError, WuuError
from wuu_kernel.plugins.active import ActivePlugins
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.plugins.hooks import run_hook
from wuu_kernel.records.plugins import HookSpec
from wuu_kernel.records.sessions import Lifecycle
from wuu_kernel.scope import Scope
from wuu_kernel.store import Store, deliveries

log = logging.getLogger(__name__)

DELIVERY_ATTEMPTS = 5


class Observers:
    def __init__(self, root: str, plugins: ActivePlugins, store: Store, clock: Clock) -> None:
        self._root = root
        self._plugins = plugins
        self._store = store
        self._clock = clock
        self._scope = Scope(f"The observers of {root}")
        self._delivering: set[str] = set()
        self._woken: set[str] = set()

    def tell(self, event: Lifecycle) -> None:
        """Pass an event that this host committed to the hooks that are not durable."""
        catalog = self._plugins.catalog(event.turn.binding if event.turn else event.session.binding)
        for point in LIFECYCLE_POINTS:
            for generation, hook in catalog.hooks.get(point, ()):
                wanted = not hook.durable and deliveries.concerns(event, generation.plugin, point)
                if wanted and not self._scope.closed:
                    self._scope.spawn(point, self._tell(generation, hook, event))

    async def subscribe(self, plugin: str, generation: Generation | None) -> None:
        """Bring the stored subscriptions in line with a generation, or with none."""
        points = {hook.point for hook in _durable_hooks(generation)}
        if points != await self._store.read(deliveries.subscriptions, self._root, plugin):
            await self._store.write(deliveries.subscribe, self._root, plugin, points)

    def wake(self) -> None:
        """Deliver whatever waits in the store, if this host holds the background role."""
        if not self._plugins.role.background or self._scope.closed:
            return
        for plugin, generation in self._plugins.generations.items():
            if _durable_hooks(generation):
                self._woken.add(plugin)
                if plugin not in self._delivering:
                    self._delivering.add(plugin)
                    self._scope.spawn(f"delivery to {plugin}", self._deliver_all(plugin))

    async def close(self) -> None:
        await self._scope.close()

    async def _tell(self, generation: Generation, hook: HookSpec, event: Lifecycle) -> None:
        async with generation.observing:
            try:
                await run_hook(generation, hook, POINTS[hook.point], event)
            except WuuError as error:
                log.warning('The %s hook of "%s" failed. %s', hook.point, generation.plugin, error)

    async def _deliver_all(self, plugin: str) -> None:
        try:
            while plugin in self._woken and self._plugins.role.background:
                self._woken.discard(plugin)
                delivery = await self._store.read(deliveries.next_delivery, self._root, plugin)
                if delivery:
                    await self._deliver(plugin, delivery)
                    await self._store.write(deliveries.acknowledge, delivery.id)
                    self._woken.add(plugin)
        except (StaleGeneration, Disconnected, StoreError) as error:
            log.debug('Delivery to "%s" waits for the next sweep: %s', plugin, error)
        finally:
            self._delivering.discard(plugin)

    async def _deliver(self, plugin: str, delivery: deliveries.Delivery) -> None:
        """A hook that keeps failing on one event must not hold up all later ones for good."""
        for attempt in range(DELIVERY_ATTEMPTS):
            if attempt:
                await self._clock.sleep(2**attempt)
            generation = self._plugins.generations.get(plugin)
            if generation is None:
                raise StaleGeneration(f'Plugin "{plugin}" is not active.')
            try:
                async with generation.observing:
                    for hook in _durable_hooks(generation):
                        if hook.point == delivery.point:
                            await run_hook(generation, hook, POINTS[hook.point], delivery.event)
                return
            except (StaleGeneration, Disconnected, StoreError):
                raise
            except WuuError as error:
                log.warning('The %s hook of "%s" failed. %s', delivery.point, plugin, error)


def _durable_hooks(generation: Generation | None) -> list[HookSpec]:
    return [hook for hook in generation.declaration.hooks if hook.durable] if generation else []
