"""The WebSocket that carries the JSON-RPC API, and the front end's files."""

import asyncio
import json
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import authorized, ws_authenticated
from jupyter_server.base.handlers import APIHandler, AuthenticatedFileHandler, JupyterHandler
from jupyter_server.base.websocket import WebSocketMixin
from tornado.web import HTTPError, authenticated
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from wuu_jupyter.kernels.lenders import Lender
from wuu_jupyter.kernels.protocol import CountPages, Locate, Place
from wuu_jupyter.notebooks.tabs import Tab
from wuu_kernel.errors import WuuError
from wuu_kernel.limits import MESSAGE_BYTES
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.rpc.router import Router, serves

if TYPE_CHECKING:
    from wuu_jupyter.server.app import WuuApp
    from wuu_kernel.host import Host

RESOURCE = "wuu"


class StaticHandler(AuthenticatedFileHandler):
    auth_resource = RESOURCE


class OpenNotebooksHandler(APIHandler):
    """The notebooks that tabs have open, which embedded hosts must not write."""

    auth_resource = RESOURCE

    def initialize(self, app: "WuuApp") -> None:
        self._tabs = app.notebooks.tabs

    @authenticated
    @authorized
    def get(self) -> None:
        paths = {path for tab in self._tabs.connected for path in tab.paths.values()}
        self.finish(json.dumps([{"path": path} for path in sorted(paths)]))


class SocketHandler(WebSocketMixin, WebSocketHandler, JupyterHandler):
    auth_resource = RESOURCE

    def initialize(self, app: "WuuApp") -> None:
        self.in_kernel = False
        self._app = app
        self._lender = Lender(app.kernels.lenders)
        self._tab = Tab(app.notebooks.tabs)
        self._connection: Any = None
        self._backlog = 0

    @property
    def max_message_size(self) -> int:
        return MESSAGE_BYTES

    def set_default_headers(self) -> None:
        """Jupyter's headers are for pages."""

    @ws_authenticated
    async def get(self, *args: Any, **kwargs: Any) -> None:
        if not await self._may("read", RESOURCE):
            raise HTTPError(403)
        # An agent runs code in kernels, so its users need the right to do that themselves.
        self._read_only = not (
            await self._may("execute", RESOURCE) and await self._may("execute", "kernels")
        )
        self._host: Host | WuuError
        try:
            self._host = await self._app.host()
        except WuuError as error:
            self._host = error
        await super().get(*args, **kwargs)

    def open(self, *args: str, **kwargs: str) -> None:
        super().open(*args, **kwargs)
        self.set_nodelay(True)
        self._app.sockets.add(self)
        if isinstance(self._host, WuuError):
            self._connection = Peer(_Refusal(self._host), self._send)
            return
        self._connection = self._host.connect(
            self._send,
            user=self.current_user.username,
            read_only=self._read_only,
            servers=(self._lender, self._tab, _Whereabouts(self._app, self)),
        )
        self._lender.link = self._tab.link = self._connection.peer

    def on_message(self, message: str | bytes) -> None:
        if self._connection:
            self._connection.receive(message)

    def on_close(self) -> None:
        if self.ping_callback:
            self.ping_callback.stop()
        self._app.sockets.discard(self)
        self._app.kernels.lenders.remove(self._lender)
        self._tab.close()
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def end(self, code: int, reason: str) -> None:
        self.close(code, reason)
        # Not at once, because the host may be in the middle of sending to this connection.
        asyncio.get_running_loop().call_soon(self.on_close)

    async def _may(self, action: str, resource: str) -> bool:
        answer = self.authorizer.is_authorized(self, self.current_user, action, resource)
        return bool(await ensure_async(answer))

    def _send(self, data: bytes) -> None:
        if self.ws_connection is None:
            return
        if self._backlog > self._app.max_backlog:
            self.log.warning("Disconnecting a wuu client that is %d bytes behind.", self._backlog)
            self.end(1013, "This client fell too far behind. Connect again to resume.")
            return
        try:
            written = self.write_message(data)
        except WebSocketClosedError:
            return
        if self.ws_connection.stream.writing():  # type: ignore[union-attr]
            self._backlog += len(data)
            written.add_done_callback(partial(self._sent, len(data)))

    def _sent(self, size: int, written: asyncio.Future[None]) -> None:
        self._backlog -= size
        if not written.cancelled():
            written.exception()


class _Whereabouts:
    def __init__(self, app: "WuuApp", socket: SocketHandler) -> None:
        self._app = app
        self._socket = socket

    @serves
    async def locate(self, request: Locate, caller: object) -> Place | None:
        self._socket.in_kernel = True
        return await self._app.kernels.locate(request.kernel)

    @serves
    def count_pages(self, request: CountPages, caller: object) -> int:
        return sum(not socket.in_kernel for socket in self._app.sockets)


class _Refusal(Router):
    """Answers every call with the reason why there is no host."""

    def __init__(self, reason: WuuError) -> None:
        super().__init__()
        self._reason = reason

    def declared(self, method: str) -> NoReturn:
        raise self._reason.with_traceback(None)
