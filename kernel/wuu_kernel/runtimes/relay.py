"""A plugin in a client's process, such as a notebook kernel. Its wire runs inside the client's
connection, on a channel for each generation."""

from collections.abc import Callable
from contextlib import suppress

from wuu_kernel.api.management import DefinePlugin, Relay
from wuu_kernel.clock import Clock
from wuu_kernel.errors import WuuError
from wuu_kernel.guest.guest import Guest, Setup
from wuu_kernel.records.base import new_id
from wuu_kernel.records.sessions import Binding
from wuu_kernel.rpc.calls import Call, Link, R
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.rpc.router import Endpoint, serves


class RelayRuntime:
    """The host's end of one channel."""

    def __init__(self, link: Link, channel: str, forget: Callable[[], object]) -> None:
        self.peer: Peer | None = None
        self._link = link
        self._channel = channel
        self._forget = forget

    async def start(self, host: Endpoint, lost: Callable[[str], None]) -> Link:
        self.peer = Peer(host, lambda data: self._link.notify(Relay(self._channel, data.decode())))
        return self.peer

    async def stop(self) -> None:
        self._forget()
        if self.peer:
            self.peer.close("The plugin was withdrawn.")
        self._link.notify(Relay(self._channel, None))


class RelayedPlugins:
    """The client's end of all its channels. Put it in the client's router."""

    def __init__(self) -> None:
        self._channels: dict[str, _Channel] = {}
        self._defined: dict[str, tuple[Setup, Binding, str]] = {}

    async def define(self, link: Link, id: str, setup: Setup, binding: Binding, path: str) -> None:
        """Raises what went wrong, and then the earlier definition stands."""
        name = new_id("c")
        self._channels[name] = _Channel(link, name, setup)
        try:
            await link.call(DefinePlugin(id, name, binding, path))
        except BaseException:
            self.take(Relay(name, None))
            raise
        self._defined[id] = setup, binding, path

    def forget(self, id: str) -> None:
        self._defined.pop(id, None)

    async def resume(self, link: Link) -> None:
        """The host withdrew everything with the last connection, so define it all again."""
        for name in list(self._channels):
            await self._channels.pop(name).shut_down()
        for id, definition in list(self._defined.items()):
            with suppress(WuuError):
                await self.define(link, id, *definition)

    @serves
    def take(self, request: Relay) -> None:
        if channel := self._channels.get(request.channel):
            if request.message is None:
                self._channels.pop(request.channel).peer.close("The plugin was withdrawn.")
            else:
                channel.peer.receive(request.message)


class _Channel:
    def __init__(self, link: Link, name: str, setup: Setup) -> None:
        self._guest = Guest(setup, self, Clock())
        self.peer = Peer(self._guest, lambda data: link.notify(Relay(name, data.decode())))

    async def call(self, request: Call[R]) -> R:
        return await self.peer.call(request)

    def notify(self, request: Call[None]) -> None:
        self.peer.notify(request)

    async def shut_down(self) -> None:
        self.peer.close()
        await self._guest.close()
