"""Tells a workspace's plugins about lifecycle events: in order, and durable ones at least once."""

import logging
from fnmatch import fnmatchcase
from typing import Any

from wuu_kernel import limits
from wuu_kernel.api import hooks
from wuu_kernel.api.hooks import LIFECYCLE_POINTS, POINTS
from wuu_kernel.clock import Clock
from wuu_kernel.errors import Disconnected, StaleGeneration, StoreError, WuuError
from wuu_kernel.plugins.active import ActivePlugins
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.plugins.hooks import run_hook
from wuu_kernel.records.plugins import HookSpec
from wuu_kernel.records.sessions import Binding, Lifecycle
from wuu_kernel.scope import Scope
from wuu_kernel.store import Store, deliveries

log = logging.getLogger(__name__)

DELIVERY_ATTEMPTS = 5

_CHILD_POINTS = {"turn.started": hooks.CHILD_STARTED.name, "turn.ended": hooks.CHILD_ENDED.name}


class Observers:
    def __init__(self, root: str, plugins: ActivePlugins, store: Store, clock: Clock) -> None:
        self._root = root
        self._plugins = plugins
        self._store = store
        self._clock = clock
        self._scope = Scope(f"The observers of {root}")
        self._delivering: set[str] = set()
        self._woken: set[str] = set()
        plugins.listeners.append(self._tell_of_plugin)

    def tell(self, event: Lifecycle) -> None:
        """Pass an event that this host committed to the hooks that are not durable."""
        session, turn = event.session, event.turn
        binding = turn.binding if turn else session.binding
        catalog = self._plugins.catalog(binding)
        for point in LIFECYCLE_POINTS:
            for generation, hook in catalog.hooks.get(point, ()):
                if not hook.durable and deliveries.concerns(event, generation.plugin, point):
                    self._queue(generation, hook, event)
        if turn and session.parent and event.kind in _CHILD_POINTS:
            child = hooks.ChildTurn(session.id, session.parent, session.owner, turn.id, turn.state)
            for generation, hook in catalog.hooks.get(_CHILD_POINTS[event.kind], ()):
                self._queue(generation, hook, child)

    def publish(self, event: hooks.Published, binding: Binding) -> None:
        self._broadcast(hooks.EVENT.name, event.name, event, binding)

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

    def _tell_of_plugin(self, generation: Generation, change: hooks.PluginChange) -> None:
        binding = generation.candidate.binding
        self._broadcast(hooks.PLUGIN_LIFECYCLE.name, change.plugin, change, binding)

    def _broadcast(self, point: str, name: str, payload: Any, binding: Binding) -> None:
        """What a bound plugin does is not for those bound elsewhere."""
        for generation in self._plugins.generations.values():
            own = generation.candidate.binding
            if not binding or own.items() <= binding.items():
                for hook in generation.declaration.hooks:
                    if hook.point == point and fnmatchcase(name, hook.match):
                        self._queue(generation, hook, payload)

    def _queue(self, generation: Generation, hook: HookSpec, payload: Any) -> None:
        if generation.unheard >= limits.UNDELIVERED_EVENTS:
            generation.complain(f'Plugin "{generation.plugin}" is too slow, and misses events.')
        elif not self._scope.closed:
            generation.unheard += 1
            self._scope.spawn(hook.point, self._tell(generation, hook, payload))

    async def _tell(self, generation: Generation, hook: HookSpec, payload: Any) -> None:
        async with generation.observing:
            generation.unheard -= 1
            try:
                await run_hook(generation, hook, POINTS[hook.point], payload)
            except StaleGeneration:
                pass
            except WuuError as error:
                generation.complain(_failure(generation, hook.point, error))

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
            if generation is None or generation.state != "active":
                raise StaleGeneration(f'Plugin "{plugin}" is not active.')
            try:
                durable = _durable_hooks(generation)
                async with generation.observing:
                    for hook in durable:
                        if hook.point == delivery.point:
                            await run_hook(generation, hook, POINTS[hook.point], delivery.event)
                return
            except (StaleGeneration, Disconnected, StoreError):
                raise
            except WuuError as error:
                generation.complain(_failure(generation, delivery.point, error))


def _failure(generation: Generation, point: str, error: WuuError) -> str:
    return f'The {point} hook of plugin "{generation.plugin}" failed. {error}'


def _durable_hooks(generation: Generation | None) -> list[HookSpec]:
    return [hook for hook in generation.declaration.hooks if hook.durable] if generation else []
