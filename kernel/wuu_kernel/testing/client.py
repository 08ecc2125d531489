"""A client over the real JSON-RPC wire, which keeps all that the host tells it."""

import asyncio
from collections.abc import Callable
from typing import Any

from wuu_kernel.api import client, management, sessions
from wuu_kernel.guest.functions import run
from wuu_kernel.guest.guest import Setup
from wuu_kernel.guest.tools import Execution, Tool, output_of
from wuu_kernel.host import Host
from wuu_kernel.records.events import Event
from wuu_kernel.records.sessions import Binding, Session
from wuu_kernel.records.tools import ToolOutput
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.rpc.router import Router, serves
from wuu_kernel.runtimes.relay import RelayedPlugins


class TestClient:
    """`heard` holds every notification in order; `events` and `sessions` are parts of that."""

    __test__ = False

    def __init__(self, host: Host, user: str, read_only: bool) -> None:
        self.heard: list[Any] = []
        self.events: list[Event] = []
        self.sessions: list[Session] = []
        self._tools: dict[str, Tool] = {}
        self._changed = asyncio.Event()
        self._plugins = RelayedPlugins()
        self._peer = Peer(Router(self, self._plugins), lambda data: self._connection.receive(data))
        self._connection = host.connect(self._peer.receive, user=user, read_only=read_only)
        self._connection.on_close.append(self._peer.close)
        self.call = self._peer.call
        self.close = self._connection.close

    async def attach(self, session: Session, *tools: Callable[..., Any], **options: Any) -> str:
        """Make a handle that lends these functions as tools."""
        lent = [Tool.of(function) for function in tools]
        self._tools |= {tool.spec.schema.name: tool for tool in lent}
        specs = tuple(tool.spec for tool in lent)
        return await self.call(sessions.Attach(session.id, specs, **options))

    async def define(self, id: str, setup: Setup, binding: Binding) -> None:
        """Run a plugin on this side of the connection, as a notebook cell does."""
        await self._plugins.define(self._peer, id, setup, binding, "")

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait until a notification has made the condition true."""
        while not condition():
            self._changed.clear()
            await self._changed.wait()

    @serves
    def take_events(self, request: client.Events) -> None:
        self.events += request.events
        self._hear(request)

    @serves
    def take_session(self, request: client.SessionChanged) -> None:
        self.sessions.append(request.session)
        self._hear(request)

    @serves
    def take_stream(self, request: client.Streamed) -> None:
        self._hear(request)

    @serves
    def take_approval(self, request: client.ApprovalOpened) -> None:
        self._hear(request)

    @serves
    def take_closing(self, request: client.ApprovalClosed) -> None:
        self._hear(request)

    @serves
    def take_denial(self, request: client.DeniedUnattended) -> None:
        self._hear(request)

    @serves
    def take_change(self, request: management.PluginsChanged) -> None:
        self._hear(request)

    @serves
    def take_published(self, request: management.EventPublished) -> None:
        self._hear(request)

    @serves
    async def run_tool(self, request: client.RunCallerTool) -> ToolOutput:
        tool = self._tools[request.name]
        keywords = tool.bind(request.arguments, Execution(request.turn, request.call, self._peer))
        return output_of(await run(tool.function, **keywords))

    def _hear(self, notification: object) -> None:
        self.heard.append(notification)
        self._changed.set()
