"""A scope owns effects, which are things that must be undone, and undoes them in reverse order."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from wuu_kernel.errors import StaleGeneration

log = logging.getLogger(__name__)

T = TypeVar("T")

RELEASE_SECONDS = 2.0


class Effect:
    """Something that a scope will undo when it closes."""

    def __init__(self, scope: "Scope", label: str, undo: Callable[[], object]) -> None:
        self.label = label
        self._scope = scope
        self._undo = undo

    def release(self) -> object:
        """Undo it now. If undoing is asynchronous, await the result."""
        return self._undo() if self._scope.effects.pop(self, False) else None


class Scope:
    def __init__(self, owner: str) -> None:
        self.owner = owner
        self.effects: dict[Effect, bool] = {}
        self.closed = False

    def add(self, label: str, undo: Callable[[], object]) -> Effect:
        self.check_open()
        effect = Effect(self, label, undo)
        self.effects[effect] = True
        return effect

    def spawn(self, label: str, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run a task until it ends or the scope closes. Its failure is logged, and stays here."""
        if self.closed:
            work.close()
        self.check_open()
        task = asyncio.create_task(work, name=f"{self.owner}: {label}")
        effect = self.add(label, lambda: _stop(task))

        def finished(_: object) -> None:
            self.effects.pop(effect, None)
            error = None if task.cancelled() else task.exception()
            # Tasks stop one by one, so a task can find its scope closed before its turn comes.
            if error and not (self.closed and isinstance(error, StaleGeneration)):
                log.error("%s failed", task.get_name(), exc_info=error)

        task.add_done_callback(finished)
        return task

    def check_open(self) -> None:
        if self.closed:
            raise StaleGeneration(f"{self.owner} has been replaced or shut down.")

    async def close(self) -> None:
        """An effect that fails or hangs is logged, and does not keep the others from release."""
        self.closed = True
        while self.effects:
            effect = next(reversed(self.effects))
            try:
                if inspect.isawaitable(undoing := effect.release()):
                    await asyncio.wait_for(undoing, RELEASE_SECONDS)
            except (Exception, SystemExit):
                log.exception("%s could not release %s", self.owner, effect.label)


def _stop(task: asyncio.Task[Any]) -> object:
    task.cancel()
    return asyncio.ensure_future(asyncio.wait([task]))
