"""Keeps one workspace's active plugins in line with what is on disk."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace

from wuu_kernel.api.guest import OptionsChanged
from wuu_kernel.api.hooks import PluginChange
from wuu_kernel.clock import Clock
from wuu_kernel.errors import Disconnected, PluginError, WuuError
from wuu_kernel.packages.library import Library, Survey
from wuu_kernel.packages.options import Options
from wuu_kernel.packages.package import Package
from wuu_kernel.plugins.active import ActivePlugins
from wuu_kernel.plugins.declarations import WorkspaceOptionsRefused
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.plugins.observers import Observers
from wuu_kernel.plugins.report import Report
from wuu_kernel.plugins.slot import Slot, version_of
from wuu_kernel.runtimes.candidates import candidate_for
from wuu_kernel.scope import Scope

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 10.0
"""How long a workspace waits for plugins that are setting up. A slower one joins later."""


class Supervisor:
    """One change is applied at a time. `changed` is called after each."""

    def __init__(
        self,
        root: str,
        plugins: ActivePlugins,
        observers: Observers,
        library: Library,
        clock: Clock,
        changed: Callable[[], None],
    ) -> None:
        self.survey = Survey(root)
        self.slots: dict[str, Slot] = {}
        self.providers: set[str] = set()
        self._root = root
        self._plugins = plugins
        self._observers = observers
        self._library = library
        self._clock = clock
        self._changed = changed
        self._stamp: object = None
        self._line_up = 0
        self._lock = asyncio.Lock()
        self._scope = Scope(f"The plugins of {root}")
        plugins.listeners.append(self._on_change)

    async def refresh(self, *, force: bool = False) -> None:
        """Apply what the disk says, if that has changed. Only `force` notices what pip did."""
        async with self._lock:
            first = self._stamp is None
            if not (first or force or await self._has_changed()):
                return
            await self._apply(await self._look())
            await self._drop_replaced()
            if first:
                await self._unsubscribe_absent()

    async def try_out(
        self, id: str, change: Callable[[Survey], Survey], keep: Callable[[], None]
    ) -> None:
        """Apply a change to one plugin, and only if that works, `keep` it on disk."""
        async with self._lock:
            before = await self._look()
            wanted = change(before)
            _check_plan(id, before, wanted)
            try:
                if id in self.slots:
                    await self.slots[id].abandon()
                    self.slots[id].tried, self.slots[id].crashes = None, 0
                await self._apply(wanted, wait_for=id)
                if id in wanted.plan.order and (slot := self.slots[id]).error:
                    raise PluginError(f"{slot.error}\n{slot.report.log()[-2000:]}".strip())
                if id not in wanted.plan.order and wanted.packages[id].trust:
                    await self._rehearse(wanted, id, before)
                await asyncio.to_thread(keep)
            finally:
                if not self._scope.closed:
                    await self._apply(await self._look())
                    await self._drop_replaced()

    def options(self, package: Package) -> Options:
        return self.survey.options(package, use_workspace=package.id not in self.providers)

    async def close(self) -> None:
        for slot in self.slots.values():
            if slot.attempt:
                slot.attempt.cancel()
        await self._scope.close()
        for slot in list(self.slots.values()):
            await slot.abandon()

    async def _has_changed(self) -> bool:
        return await asyncio.to_thread(self._library.stamp, self._root) != self._stamp

    async def _look(self) -> Survey:
        def look() -> tuple[object, Survey]:
            return self._library.stamp(self._root), self._library.survey(self._root)

        self._stamp, survey = await asyncio.to_thread(look)
        return survey

    async def _apply(self, survey: Survey, wait_for: str | None = None) -> None:
        self._scope.check_open()
        self.survey, plan = survey, survey.plan
        try:
            for id in reversed(list(self.slots)):
                if id not in plan.order and id not in plan.replaced:
                    await self._drop(id)
            while True:
                fresh = [await self._want(survey.packages[id]) for id in plan.order]
                if attempts := [attempt for attempt in fresh if attempt]:
                    await asyncio.wait(attempts, timeout=PATIENCE_SECONDS)
                if wait_for in self.slots and (attempt := self.slots[wait_for].attempt):
                    await asyncio.wait([attempt])
                await self._admit_prepared(wait_for)
                if all(self.slots[id].unfit_in in (None, self._line_up) for id in plan.order):
                    break
        finally:
            self._changed()

    async def _want(self, package: Package) -> asyncio.Task[Generation | WuuError] | None:
        """Start an attempt, unless this version runs or has had its chance."""
        slot, options = self.slots.setdefault(package.id, Slot()), self.options(package)
        version, running = version_of(package, options.values), self._running(package.id)
        if options.problem:
            await slot.abandon()
            slot.tried, slot.unfit_in, slot.error = None, None, options.problem
        elif running and version == slot.running:
            await slot.abandon()
            slot.tried, slot.unfit_in, slot.error = version, None, ""
            slot.report = running.candidate.report
            if running.options != options.values:
                running.options = options.values
                running.notify(OptionsChanged(options.values))
        elif version != slot.tried or slot.unfit_in not in (None, self._line_up):
            await slot.abandon()
            if version != slot.tried and not (slot.crashes and slot.tried is None):
                slot.report, slot.crashes = Report(), 0
            slot.tried, slot.unfit_in = version, None
            slot.attempt = self._scope.spawn(package.id, self._prepare(package, slot.report))
            slot.attempt.add_done_callback(self._attempt_ended)
            return slot.attempt
        return None

    async def _prepare(self, package: Package, report: Report) -> Generation | WuuError:
        options = self.options(package)
        try:
            candidate = await candidate_for(package, options, self._root, self._clock, report)
            generation = await self._plugins.prepare(candidate)
        except WorkspaceOptionsRefused:
            self.providers.add(package.id)
            return await self._prepare(package, report)
        except WuuError as error:
            return error
        if generation.declaration.providers:
            self.providers.add(package.id)
        return generation

    async def _admit_prepared(self, urgent: str | None) -> None:
        """In the plan's order, except that each waits for the services that it needs."""
        while True:
            ready: dict[str, Generation] = {}
            slow = False
            for id in self.survey.plan.order:
                slot = self.slots[id]
                if slot.attempt and not slot.attempt.done():
                    slow = True
                elif slot.attempt and isinstance(outcome := slot.attempt.result(), Generation):
                    ready[id] = outcome
                elif slot.attempt:
                    slot.attempt = None
                    self._fail(id, str(outcome), crashed=isinstance(outcome, Disconnected))
            fitting = (id for id, each in ready.items() if not self._lacks(each))
            hopeless = (id for id in ready if not slow or id == urgent)
            if (id := next(fitting, None) or next(hopeless, "")) == "":
                return
            await self._admit(ready[id])

    async def _admit(self, generation: Generation) -> None:
        id = generation.plugin
        slot, package = self.slots[id], self.survey.packages[id]
        slot.attempt = None
        try:
            if lack := self._lacks(generation):
                raise PluginError(lack)
            self._plugins.validate(generation)
        except WuuError as error:
            await generation.retire(0)
            slot.unfit_in = None if generation.lost else self._line_up
            self._fail(id, str(error), crashed=bool(generation.lost))
            return
        try:
            await self._plugins.admit(generation)
            slot.running = slot.tried = version_of(package, generation.options)
            slot.error, slot.started = "", self._clock.now()
            await self._observers.subscribe(id, generation)
        except WuuError as error:
            self._fail(id, str(error), crashed=bool(generation.lost))
        self._observers.wake()

    def _lacks(self, generation: Generation) -> str | None:
        what, replaced = f'Plugin "{generation.plugin}"', self.survey.plan.replaced
        for other in generation.candidate.manifest.requires:
            if not self._running(replaced.get(other, other)):
                return f'{what} needs plugin "{other}". See: wuu plugin inspect {other}'
        for name, version in self._plugins.missing_services(generation).items():
            step = "No active plugin provides it."
            for other, package in self.survey.packages.items():
                if (package.manifest.provides or {}).get(name) == version:
                    step = f"Enable it with: wuu plugin enable {other}"
            return f"{what} needs service {name} v{version}. {step}"
        return None

    async def _rehearse(self, survey: Survey, id: str, before: Survey) -> None:
        """A new version of a plugin that will not run here must at least set up."""
        package, old = survey.packages[id], before.packages.get(id)
        is_new = old is None or (old.hash, old.trust) != (package.hash, package.trust)
        if is_new and not survey.safe_mode:
            outcome = await self._prepare(package, Report())
            if isinstance(outcome, WuuError):
                raise outcome
            await outcome.retire(0)

    def _fail(self, id: str, problem: str, *, crashed: bool) -> None:
        slot = self.slots[id]
        is_news = problem != slot.error
        slot.fail(problem)
        if is_news:
            log.warning('Plugin "%s" failed. %s', id, slot.error)
        if crashed and not self._scope.closed:
            if (delay := slot.restart_delay(self._clock.now())) is None:
                slot.error += f" It is not restarted any more. Try: wuu plugin enable {id}"
            else:
                slot.restart = self._scope.spawn(f"restarting {id}", self._restart(slot, delay))

    async def _restart(self, slot: Slot, delay: float) -> None:
        await self._clock.sleep(delay)
        async with self._lock:
            slot.restart = slot.tried = None
            await self._apply(self.survey)

    async def _catch_up(self) -> None:
        async with self._lock:
            if any(slot.attempt and slot.attempt.done() for slot in self.slots.values()):
                await self._apply(self.survey)

    def _attempt_ended(self, attempt: asyncio.Task[Generation | WuuError]) -> None:
        if not attempt.cancelled() and not self._scope.closed:
            self._scope.spawn("admitting", self._catch_up())

    def _on_change(self, generation: Generation, change: PluginChange) -> None:
        self._line_up += change.change != "failed"
        if change.change == "failed" and generation.key in self.slots:
            self._fail(generation.key, generation.lost or "", crashed=True)
        self._changed()

    def _running(self, id: str) -> Generation | None:
        generation = self._plugins.generations.get(id)
        return generation if generation and generation.state == "active" else None

    async def _drop(self, id: str) -> None:
        await self.slots.pop(id).abandon()
        await self._plugins.revoke(id)
        await self._observers.subscribe(id, None)

    async def _drop_replaced(self) -> None:
        for id in self.survey.plan.replaced.keys() & self.slots.keys():
            await self._drop(id)

    async def _unsubscribe_absent(self) -> None:
        """Nothing is queued for a plugin that was turned off while this workspace was closed."""
        survey = replace(self.survey, safe_mode=False)
        off = {id for id, (state, _) in survey.plan.held.items() if state == "disabled"}
        for id in off | (set(survey.ledger.uninstalled) - survey.packages.keys()):
            await self._observers.subscribe(id, None)


def _check_plan(id: str, before: Survey, wanted: Survey) -> None:
    """A change must make neither its own plugin invalid nor any other."""
    if wanted.packages[id].problem and wanted.plan.held[id][0] == "invalid":
        raise PluginError(wanted.packages[id].problem)
    for other, (state, reason) in wanted.plan.held.items():
        if state == "invalid" and (other == id or before.plan.held.get(other) != (state, reason)):
            raise PluginError(reason)
