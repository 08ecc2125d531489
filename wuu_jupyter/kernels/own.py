"""Notebook kernels that no server's notebook owns."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from jupyter_core.utils import ensure_async

IDLE_SECONDS = 1800.0


class OwnKernels:
    """One for each owner, a session or a file: started on first use, and ended when long idle."""

    def __init__(self, manager: Any, idle_seconds: float = IDLE_SECONDS, **options: Any) -> None:
        self.manager = manager
        self._idle_seconds = idle_seconds
        self._options = options
        self._kernels: dict[str, str] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._timers: dict[str, asyncio.Task[None]] = {}

    @asynccontextmanager
    async def use(self, owner: str, folder: str, name: str = "python3") -> AsyncIterator[str]:
        async with self._locks[owner]:
            if timer := self._timers.pop(owner, None):
                timer.cancel()
            try:
                await self._ensure(owner, folder, name)
                yield self._kernels[owner]
            finally:
                self._timers[owner] = asyncio.create_task(self._expire(owner))

    def find(self, owner: str) -> str | None:
        return self._kernels.get(owner)

    async def close(self) -> None:
        for timer in self._timers.values():
            timer.cancel()
        await asyncio.gather(*map(self.shut_down, list(self._kernels)))

    async def _ensure(self, owner: str, folder: str, name: str) -> None:
        kernel = self._kernels.get(owner)
        if kernel in self.manager and await ensure_async(self.manager.is_alive(kernel)):
            return
        await self.shut_down(owner)

        async def start() -> None:
            starting = self.manager.start_kernel(kernel_name=name, cwd=folder, **self._options)
            self._kernels[owner] = await ensure_async(starting)

        # A Stop in the middle of the start must not leave a kernel that nobody knows of.
        starting = asyncio.create_task(start())
        try:
            await asyncio.shield(starting)
        finally:
            await asyncio.wait([starting])

    async def _expire(self, owner: str) -> None:
        await asyncio.sleep(self._idle_seconds)
        async with self._locks[owner]:
            del self._timers[owner]
            await self.shut_down(owner)

    async def shut_down(self, owner: str) -> None:
        kernel = self._kernels.pop(owner, None)
        if kernel in self.manager:
            await ensure_async(self.manager.shutdown_kernel(kernel))
