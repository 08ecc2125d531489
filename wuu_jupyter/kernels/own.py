"""Notebook kernels for sessions that have no notebook."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from jupyter_core.utils import ensure_async

IDLE_SECONDS = 1800.0


class OwnKernels:
    """One for each session: started on first use, and shut down when it has long been idle."""

    def __init__(self, manager: Any, idle_seconds: float = IDLE_SECONDS, **options: Any) -> None:
        self.manager = manager
        self._idle_seconds = idle_seconds
        self._options = options
        self._kernels: dict[str, str] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._timers: dict[str, asyncio.Task[None]] = {}

    @asynccontextmanager
    async def use(self, session: str, folder: str) -> AsyncIterator[str]:
        async with self._locks[session]:
            if timer := self._timers.pop(session, None):
                timer.cancel()
            try:
                await self._ensure(session, folder)
                yield self._kernels[session]
            finally:
                self._timers[session] = asyncio.create_task(self._expire(session))

    async def close(self) -> None:
        for timer in self._timers.values():
            timer.cancel()
        await asyncio.gather(*map(self._shut_down, list(self._kernels)))

    async def _ensure(self, session: str, folder: str) -> None:
        kernel = self._kernels.get(session)
        if kernel in self.manager and await ensure_async(self.manager.is_alive(kernel)):
            return
        await self._shut_down(session)

        async def start() -> None:
            starting = self.manager.start_kernel(kernel_name="python3", cwd=folder, **self._options)
            self._kernels[session] = await ensure_async(starting)

        # A Stop in the middle of the start must not leave a kernel that nobody knows of.
        starting = asyncio.create_task(start())
        try:
            await asyncio.shield(starting)
        finally:
            await asyncio.wait([starting])

    async def _expire(self, session: str) -> None:
        await asyncio.sleep(self._idle_seconds)
        async with self._locks[session]:
            del self._timers[session]
            await self._shut_down(session)

    async def _shut_down(self, session: str) -> None:
        kernel = self._kernels.pop(session, None)
        if kernel in self.manager:
            await ensure_async(self.manager.shutdown_kernel(kernel))
