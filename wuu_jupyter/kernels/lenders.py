"""The clients that wait in a cell, and so run the code that is bound to their notebook kernel."""

import asyncio
from collections.abc import Callable

from wuu_jupyter.kernels.protocol import Output, Outputs, Ran, RunCode, Waiting, Work
from wuu_kernel.errors import Disconnected, ToolError
from wuu_kernel.records.base import new_id
from wuu_kernel.rpc.calls import Link
from wuu_kernel.rpc.router import serves


class Lenders:
    def __init__(self) -> None:
        self.waiting: dict[str, Lender] = {}
        self._changed = asyncio.Event()

    def set(self, kernel: str, lender: "Lender") -> None:
        self.waiting[kernel] = lender
        self._changed.set()
        self._changed = asyncio.Event()

    def remove(self, lender: "Lender") -> None:
        self.waiting = {key: each for key, each in self.waiting.items() if each is not lender}

    async def until_waiting(self, kernel: str) -> None:
        while kernel not in self.waiting:
            await self._changed.wait()


class Lender:
    """The host's side of one client connection. Set `link` once the connection exists."""

    link: Link

    def __init__(self, lenders: Lenders) -> None:
        self._lenders = lenders
        self._listeners: dict[str, Callable[[Output], None]] = {}

    @serves
    def change_waiting(self, request: Waiting, caller: object) -> None:
        if request.waiting:
            self._lenders.set(request.kernel, self)
        else:
            self._lenders.remove(self)

    @serves
    def take_outputs(self, request: Outputs, caller: object) -> None:
        if listen := self._listeners.get(request.id):
            for output in request.outputs:
                listen(output)

    async def run(self, work: Work, listen: Callable[[Output], None]) -> Ran | None:
        id = new_id("r")
        self._listeners[id] = listen
        try:
            return await self.link.call(RunCode(id, work))
        except Disconnected:
            raise ToolError(
                "The notebook kernel went away while the code ran. It has probably died or been "
                "restarted, and then all its variables and imports are gone."
            ) from None
        finally:
            del self._listeners[id]
