"""A clock that moves only when a test moves it."""

import asyncio

from wuu_kernel.clock import Clock


class FakeClock(Clock):
    """Drives retries, budgets, leases and plugins' timers. It starts at 2030-01-01 09:00 UTC."""

    def __init__(self, now: float = 1_893_488_400.0) -> None:
        self._now = now
        self._sleepers: dict[asyncio.Future[None], float] = {}
        self._changed = asyncio.Event()

    def now(self) -> float:
        return self._now

    async def sleep(self, seconds: float) -> None:
        if seconds <= 0:
            return await asyncio.sleep(0)
        sleeper: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._sleepers[sleeper] = self._now + seconds
        self._changed.set()
        try:
            await sleeper
        finally:
            self._sleepers.pop(sleeper, None)

    def advance(self, seconds: float) -> None:
        """Jump ahead, and wake everyone whose time has come."""
        self._now += seconds
        for sleeper, due in sorted(self._sleepers.items(), key=lambda entry: entry[1]):
            if due <= self._now and not sleeper.done():
                del self._sleepers[sleeper]
                sleeper.set_result(None)

    async def wake_next(self) -> float:
        """Wait until somebody sleeps, jump to the earliest alarm, and return the seconds jumped."""
        while not self._sleepers:
            self._changed.clear()
            await self._changed.wait()
        seconds = min(self._sleepers.values()) - self._now
        self.advance(seconds + 1e-6)
        return seconds
