"""A client for a kernel behind a gateway."""

import asyncio
from threading import Thread
from typing import Any

import websocket
from jupyter_server.gateway.gateway_client import GatewayClient
from jupyter_server.gateway.managers import GatewayKernelClient
from jupyter_server.utils import url_escape, url_path_join


class GatewayConnection(GatewayKernelClient):
    """Jupyter's own client sends no credentials, and hangs up when a cell is long silent."""

    async def start_channels(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        gateway = GatewayClient.instance()
        path = (gateway.kernels_endpoint, url_escape(self.kernel_id), "channels")
        socket = await asyncio.to_thread(
            websocket.create_connection,
            url_path_join(gateway.ws_url or "", *path),
            header=gateway.load_connection_args().get("headers"),  # type: ignore[no-untyped-call]
            timeout=gateway.KERNEL_LAUNCH_TIMEOUT,
            enable_multithread=True,
            sslopt={
                "ca_certs": gateway.ca_certs,
                "certfile": gateway.client_cert,
                "keyfile": gateway.client_key,
            },
        )
        socket.settimeout(None)
        self.channel_socket = socket
        self.shell_channel.start()
        self.iopub_channel.start()
        self.response_router = Thread(target=self._route_responses, daemon=True)
        self.response_router.start()

    def stop_channels(self) -> None:
        # A polite close would wait for the reading thread, and so block the event loop.
        self._channels_stopped = True
        socket: Any = self.channel_socket
        if socket:
            socket.abort()
            socket.shutdown()
