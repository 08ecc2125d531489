"""The methods of `jupyter.kernels`, and the routing of code to the notebook kernel of its turn."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any

from wuu_jupyter.kernels.lenders import Lenders
from wuu_jupyter.kernels.protocol import Output, Ran, Work
from wuu_jupyter.kernels.racing import first
from wuu_jupyter.kernels.reports import Reports, read
from wuu_kernel.sdk import Context, Delta, ToolError, TurnRef, Update

Listen = Callable[[Output], None]

_COLOURS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_LIVE_CHARACTERS = 4000


class Kernels(ABC):
    """A host's notebook kernels. The server and an embedded host differ in how they find one."""

    def __init__(self) -> None:
        self.lenders = Lenders()
        self._runs: set[asyncio.Task[Ran | None]] = set()

    @property
    @abstractmethod
    def manager(self) -> Any:
        """The multi-kernel manager that owns the kernels that `kernel_for` gives."""

    @abstractmethod
    def kernel_for(self, turn: TurnRef) -> AbstractAsyncContextManager[str]:
        """The id of the turn's notebook kernel, which is started if need be."""

    @abstractmethod
    async def live_kernel(self, notebook: str) -> str | None:
        """The id of a notebook's kernel, if it has one already."""

    def setup(self, ctx: Context) -> None:
        async def execute(turn: TurnRef, code: str, language: str | None = None) -> Ran:
            """Run code once in the turn's notebook kernel, and return its nbformat outputs.

            What it prints shows as the live output of the calling tool. Cancelling the call
            interrupts the code, or keeps it from starting.

            Args:
                turn: The turn that the caller works for.
                code: The source, as it would stand in a cell.
                language: Refuse a kernel that runs any other language.
            """

            return await self.execute(turn, Work(code, turn, language), progress(ctx, turn))

        ctx.provide("jupyter.kernels", 1, execute, self.peek, Reports(ctx).report, read)

    async def execute(self, turn: TurnRef, work: Work, listen: Listen) -> Ran:
        async with self.kernel_for(turn) as kernel:
            return await self._run(kernel, work, listen)

    async def peek(self, notebook: str, code: str, seconds: float) -> Ran | None:
        """Run Python that changes nothing, outside any turn, if the notebook has a live kernel.

        Args:
            notebook: Its path.
            code: The source.
            seconds: How long to wait for a kernel that is busy.
        """
        if (kernel := await self.live_kernel(notebook)) is None:
            return None
        try:
            async with asyncio.timeout(seconds):
                return await self._run(kernel, Work(code, None, "python"), lambda _: None)
        except TimeoutError:
            raise ToolError("The notebook's kernel is busy. Try again when it is idle.") from None

    async def close(self) -> None:
        for run in self._runs:
            run.cancel()
        await asyncio.gather(*self._runs, return_exceptions=True)

    async def _run(self, kernel: str, work: Work, listen: Listen) -> Ran:
        ran = None
        # Each way gives None only when it is certain that the code did not and will not run.
        while ran is None:
            if lender := self.lenders.waiting.get(kernel):
                ran = await lender.run(work, listen)
            else:
                ran = await self._request(kernel, work, listen)
        return ran

    async def _request(self, kernel: str, work: Work, listen: Listen) -> Ran | None:
        from wuu_jupyter.kernels.channel import Channel

        channel = Channel(self.manager, kernel)
        stopped = asyncio.Event()

        async def interrupt() -> None:
            await stopped.wait()
            await channel.stop()
            await asyncio.Future()

        async def request() -> Ran | None:
            async with channel.connected():
                free = channel.until_free(work.language)
                await first(free, self.lenders.until_waiting(kernel), stopped.wait())
                if stopped.is_set() or kernel in self.lenders.waiting or not channel.free:
                    return None
                return await first(channel.run(work, listen), interrupt())

        # A request that has been sent is followed to its end, even after the turn has gone.
        run = asyncio.create_task(request())
        self._runs.add(run)
        run.add_done_callback(self._forget)
        try:
            return await asyncio.shield(run)
        finally:
            stopped.set()

    def _forget(self, run: asyncio.Task[Ran | None]) -> None:
        self._runs.discard(run)
        if not run.cancelled():
            run.exception()


def progress(ctx: Context, turn: TurnRef) -> Listen:
    """Shows what code prints as the live output of the turn's running tool."""

    def show(output: Output) -> None:
        if output["output_type"] == "stream":
            text = _COLOURS.sub("", output["text"][-_LIVE_CHARACTERS:])
            ctx.notify(Update(turn.execution, (Delta("output", text),)))

    return show
