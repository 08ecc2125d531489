"""A connection to the host in a running Jupyter server. It comes back by itself when it drops."""

import asyncio
import json
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.iostream import StreamClosedError
from tornado.websocket import (
    WebSocketClientConnection,
    WebSocketClosedError,
    WebSocketError,
    websocket_connect,
)

from wuu_kernel.errors import Disconnected, WuuError
from wuu_kernel.limits import MESSAGE_BYTES
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.rpc.router import Endpoint

PATIENCE_SECONDS = 30.0


class Remote:
    """`info_file` is the server's `jpserver-*.json`. `resume` runs first on each later socket."""

    def __init__(
        self,
        info_file: Path,
        endpoint: Endpoint,
        resume: Callable[[Peer], Awaitable[None]] | None = None,
    ) -> None:
        self._info_file = info_file
        self._endpoint = endpoint
        self._resume = resume
        self._connected = asyncio.Event()
        self._mending: asyncio.Task[None] | None = None
        self._closed = False

    async def open(self) -> None:
        """Raises `Disconnected` if the server cannot be reached or will not let us in."""
        await self._connect()
        self._connected.set()

    async def link(self) -> Peer:
        if not self._connected.is_set():
            try:
                await asyncio.wait_for(self._connected.wait(), PATIENCE_SECONDS)
            except TimeoutError:
                raise Disconnected(
                    f"The Jupyter server has not answered for {PATIENCE_SECONDS:g} s. "
                    "Check that it still runs. What it had accepted is kept."
                ) from None
        return self.peer

    async def close(self) -> None:
        self._closed = True
        if self._mending:
            self._mending.cancel()
        self._socket.close()
        self.peer.close()

    async def _connect(self) -> None:
        def send(data: bytes) -> None:
            with suppress(WebSocketClosedError):
                self._socket.write_message(data).add_done_callback(lambda sent: sent.exception())

        def receive(data: str | bytes | None) -> None:
            if data is not None:
                peer.receive(data)
                return
            peer.close("The connection to the Jupyter server dropped.")
            if self._connected.is_set() and peer is self.peer and not self._closed:
                self._connected.clear()
                self._mending = asyncio.create_task(self._mend())

        peer = Peer(self._endpoint, send)
        try:
            self._socket: WebSocketClientConnection = await websocket_connect(
                self._request(), on_message_callback=receive, max_message_size=MESSAGE_BYTES
            )
        except (OSError, ValueError, HTTPClientError, WebSocketError, StreamClosedError) as error:
            raise Disconnected(f"The Jupyter server cannot be reached: {error}") from None
        self.peer = peer

    def _request(self) -> HTTPRequest:
        # The file is read each time, because the port is known only once the server listens.
        info = json.loads(self._info_file.read_text(encoding="utf-8"))
        if info["sock"]:
            raise ValueError("it listens on a Unix socket")
        token = info["token"] or os.environ.get("JUPYTERHUB_API_TOKEN", "")
        return HTTPRequest(
            f"ws{info['url'].removeprefix('http').rstrip('/')}/wuu/ws",
            headers={"Authorization": f"token {token}"} if token else {},
            # The server is on this machine, under another name than its certificate's.
            validate_cert=False,
        )

    async def _mend(self) -> None:
        pause = 0.05
        while True:
            try:
                await self._connect()
                try:
                    if self._resume:
                        await self._resume(self.peer)
                except WuuError:
                    self._socket.close()
                    raise
                self._connected.set()
                return
            except WuuError:
                await asyncio.sleep(pause := min(pause * 2, 5))
