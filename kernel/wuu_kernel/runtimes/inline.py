"""A plugin in the host's own process, where a call is a function call."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from wuu_kernel.clock import Clock
from wuu_kernel.guest.context import Context
from wuu_kernel.guest.functions import run
from wuu_kernel.guest.guest import Guest, Setup
from wuu_kernel.rpc.calls import Link
from wuu_kernel.rpc.router import Endpoint


@dataclass
class InlineRuntime:
    setup: Setup
    clock: Clock
    unload: Callable[[], None] = lambda: None

    async def start(self, host: Endpoint, lost: Callable[[str], None]) -> Link:
        return Guest(self.setup, host, self.clock)

    async def stop(self) -> None:
        self.unload()


def loading(load: Callable[[], Setup]) -> Setup:
    """A setup that first imports the real one, off the event loop."""

    async def setup(ctx: Context) -> None:
        result = (await run(load))(ctx)
        if asyncio.iscoroutine(result):
            await result

    return setup
