"""A client's connection to a host, over whatever transport the application has."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from wuu_kernel.rpc.calls import Call, R
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.services.gate import Gate


class Connection:
    """Feed it each message with `receive`, and `close` it when the transport ends.

    Closing cancels no turn, unless that turn needs this caller.
    """

    def __init__(self, gate: Gate, send: Callable[[bytes], None]) -> None:
        self.peer = Peer(self, send)
        self.receive = self.peer.receive
        self.on_close: list[Callable[[], None]] = []
        self._gate = replace(gate, caller=replace(gate.caller, link=self.peer))

    def close(self) -> None:
        self.peer.close()
        while self.on_close:
            self.on_close.pop()()

    def declared(self, method: str) -> type[Call[Any]]:
        return self._gate.declared(method)

    async def call(self, request: Call[R]) -> R:
        return await self._gate.call(request)

    def notify(self, request: Call[None]) -> None:
        self._gate.notify(request)
