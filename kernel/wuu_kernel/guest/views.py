"""A plugin's end of a mounted View. `wuu_widgets.ui` builds its Views on this."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import msgspec

from wuu_kernel import limits
from wuu_kernel.api import views as api
from wuu_kernel.errors import InvalidRequest, NotFound
from wuu_kernel.rpc.calls import Link
from wuu_kernel.rpc.router import serves

if TYPE_CHECKING:
    from wuu_kernel.guest.context import Context

# JSON may spend six bytes on a character, and a frame must still fit a wire line.
FRAME_CHARACTERS = limits.WIRE_LINE_BYTES // 8


class Mount:
    """One instance of a View, and its line to the client that shows it.

    `on_message` gets each of the client's messages, one at a time and in order.
    """

    def __init__(self, request: api.RunView, host: Link) -> None:
        self.caller = request.caller
        self.session = request.session
        self.context = request.context
        self.on_message: Callable[[Any], Awaitable[None]] | None = None
        self._id = request.mount
        self._host = host
        self._loop = asyncio.get_running_loop()
        self._turn = asyncio.Lock()
        self._received = ""

    def send(self, message: Any, default: Callable[[Any], Any] | None = None) -> None:
        """Send JSON from any thread. Bytes travel as base64, and `default` converts other types."""
        data = msgspec.json.encode(message, enc_hook=default)
        limits.check("The View's message", len(data), limits.MESSAGE_BYTES, "bytes")
        self._loop.call_soon_threadsafe(self._emit, data.decode())

    def _emit(self, text: str) -> None:
        for start in range(0, len(text), FRAME_CHARACTERS):
            end = start + FRAME_CHARACTERS
            self._host.notify(api.EmitFromView(self._id, text[start:end], end < len(text)))

    async def _feed(self, frame: api.FeedView) -> None:
        text, self._received = self._received + frame.text, ""
        limits.check("The message to the View", len(text), limits.MESSAGE_BYTES, "characters")
        if frame.more:
            self._received = text
            return
        try:
            message = msgspec.json.decode(text)
        except msgspec.DecodeError as error:
            raise InvalidRequest(f"The message to the View is not valid: {error}") from None
        async with self._turn:
            if self.on_message:
                await self.on_message(message)


ViewFunction = Callable[[Mount], Awaitable[None]]
"""Serves one mount until it is cancelled."""


class GuestViews:
    def __init__(self, context: "Callable[[], Context]") -> None:
        self._context = context
        self._mounts: dict[str, Mount] = {}

    @serves
    async def run(self, request: api.RunView) -> None:
        ctx = self._context()
        if request.view not in ctx._contributions.views:
            raise NotFound(f'Plugin "{ctx.id}" has withdrawn the View "{request.view}".')
        _, function = ctx._contributions.views[request.view]
        self._mounts[request.mount] = mount = Mount(request, ctx._link)
        try:
            await function(mount)
        finally:
            del self._mounts[request.mount]

    @serves
    async def feed(self, request: api.FeedView) -> None:
        if request.mount not in self._mounts:
            raise NotFound("The View has been released.")
        await self._mounts[request.mount]._feed(request)
