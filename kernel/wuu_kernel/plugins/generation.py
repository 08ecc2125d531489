"""One activated version of a plugin, and the runtime that its code lives in."""

import asyncio
import itertools
import logging
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from wuu_kernel.api.guest import Shutdown
from wuu_kernel.clock import Clock
from wuu_kernel.errors import StaleGeneration, WuuError
from wuu_kernel.guest.guest import Guest, Setup
from wuu_kernel.records.plugins import Declaration
from wuu_kernel.records.sessions import Binding, Origin
from wuu_kernel.rpc.calls import Call, Link, R
from wuu_kernel.rpc.router import Endpoint

log = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 2.0

Trust = Literal["bundled", "full", "limited"]
"""With `limited` trust, even the tools that a plugin calls read-only ask first."""

_numbers = itertools.count(1)


class Runtime(Protocol):
    """Where one generation's code runs."""

    async def start(self, host: Endpoint) -> Link: ...

    async def stop(self) -> None: ...


@dataclass
class InlineRuntime:
    """In the host's own process, where a call is a function call."""

    setup: Setup
    clock: Clock

    async def start(self, host: Endpoint) -> Link:
        return Guest(self.setup, host, self.clock)

    async def stop(self) -> None:
        pass


@dataclass(frozen=True)
class Candidate:
    """A plugin that is ready to be activated. With a `binding`, it serves only turns bound so."""

    id: str
    runtime: Runtime
    trust: Trust
    options: dict[str, Any] = field(default_factory=dict)
    binding: Binding = field(default_factory=dict)


class Generation:
    """`state` only moves forward. The host calls it up to `active`; it may call the host's
    required services from `starting` through `draining`."""

    link: Link

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate
        self.plugin = candidate.id
        self.origin = Origin("plugin", candidate.id)
        self.number = next(_numbers)
        self.declaration = Declaration()
        self.state: Literal["unseen", "starting", "active", "draining", "closing", "closed"]
        self.state = "unseen"
        self.observing = asyncio.Lock()
        self._in_flight: set[asyncio.Timeout] = set()
        self._idle = asyncio.Event()

    async def call(self, request: Call[R]) -> R:
        if self.state not in ("unseen", "starting", "active"):
            raise self.stale()
        deadline = asyncio.timeout(None)
        try:
            async with deadline:
                self._in_flight.add(deadline)
                self._idle.clear()
                return await self.link.call(request)
        except TimeoutError:
            if deadline.expired():
                raise self.stale() from None
            raise
        finally:
            self._in_flight.discard(deadline)
            if not self._in_flight:
                self._idle.set()

    def notify(self, request: Call[None]) -> None:
        if self.state not in ("closing", "closed"):
            self.link.notify(request)

    def stale(self) -> StaleGeneration:
        return StaleGeneration(f'Plugin "{self.plugin}" was replaced or disabled.')

    async def retire(self, grace: float) -> None:
        """Refuse new work, give calls in flight `grace` seconds, and release everything."""
        self.state = "draining" if grace else "closing"
        try:
            if grace and self._in_flight:
                async with asyncio.timeout(grace):
                    await self._idle.wait()
        except TimeoutError:
            pass
        finally:
            await self._close()

    async def _close(self) -> None:
        self.state = "closing"
        for deadline in self._in_flight:
            deadline.reschedule(0)
        try:
            if hasattr(self, "link"):
                await asyncio.wait_for(self.link.call(Shutdown()), SHUTDOWN_SECONDS)
        except (WuuError, TimeoutError) as error:
            log.debug('Plugin "%s" did not shut down cleanly: %r', self.plugin, error)
        finally:
            self.state = "closed"
            await self.candidate.runtime.stop()
