"""This process's one connection to a host, and the thread that it lives on."""

import asyncio
import os
import threading
import warnings
from collections.abc import Coroutine
from concurrent.futures import Future
from concurrent.futures.thread import _threads_queues as pool_threads
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from wuu_jupyter.client import shell
from wuu_jupyter.client.following import Following
from wuu_jupyter.client.handles import Handles
from wuu_jupyter.client.waiting import Waits
from wuu_jupyter.hosting import SERVER_INFO, default_home
from wuu_jupyter.kernels.protocol import CALLER, Locate, Waiting
from wuu_kernel.errors import Disconnected, InvalidRequest
from wuu_kernel.rpc.calls import Call, R
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.rpc.router import Router
from wuu_kernel.runtimes.relay import RelayedPlugins

if TYPE_CHECKING:
    from wuu_jupyter.client.embedded import Embedded
    from wuu_jupyter.client.remote import Remote

T = TypeVar("T")

_lock = threading.Lock()
_connections: dict[tuple[int, str | None], "Connection"] = {}


def connection() -> "Connection":
    """Connect on first use. A forked child, or another `WUU_HOME`, gets a connection of its own."""
    key = os.getpid(), os.environ.get("WUU_HOME")
    with _lock:
        if key not in _connections or _connections[key].closed:
            _connections[key] = Connection()
        return _connections[key]


class Connection:
    """`kernel` names this process in a binding. `notebook` is the calling one, on a server."""

    transport: "Embedded | Remote"

    def __init__(self) -> None:
        self.kernel = CALLER
        self.notebook: str | None = None
        self.closed = False
        self.loop = asyncio.new_event_loop()
        self.waits = Waits(self._waits_changed)
        self.handles = Handles(self)
        self.following = Following(self)
        self.plugins = RelayedPlugins()
        self._process = os.getpid()
        self._users: WeakSet[threading.Thread] = WeakSet()
        self._thread = threading.Thread(target=self.loop.run_forever, name="wuu", daemon=True)
        self._thread.start()
        try:
            if problem := self.submit(self._open(shell.kernel_id())).result():
                warnings.warn(problem, stacklevel=shell.caller_level())
        except BaseException:
            self.loop.call_soon_threadsafe(self.loop.stop)
            raise
        # The host needs thread pools, which are shut down before `atexit` functions run.
        threading._register_atexit(self._close_at_exit)  # type: ignore[attr-defined]

    @property
    def on_server(self) -> bool:
        return self.kernel != CALLER

    @property
    def path(self) -> str:
        """What stands for the caller's workspace."""
        return self.notebook or str(Path.cwd())

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        if self.closed or self._process != os.getpid():
            work.close()
            raise Disconnected("This object's connection is gone. Open the session again.")
        self._users.add(threading.current_thread())
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    def ask(self, request: Call[R]) -> R:
        """The blocking form of `call`."""
        if threading.current_thread() is self._thread:
            raise InvalidRequest("An inline plugin cannot use the blocking client. Use ctx.call.")
        return self.submit(self.call(request)).result()

    async def call(self, request: Call[R]) -> R:
        """A call that only reads is made again if the connection drops under it."""
        while True:
            peer = await self.transport.link()
            try:
                return await peer.call(request)
            except Disconnected:
                if not request.read_only or self.closed:
                    raise

    def notify(self, request: Call[None]) -> None:
        self.transport.peer.notify(request)

    def close(self) -> None:
        if self.closed or self._process != os.getpid():
            return
        closing = self.submit(self._close())
        self.closed = True
        try:
            closing.result(30)
        finally:
            self.loop.call_soon_threadsafe(self.loop.stop)
            self._thread.join()
            self.loop.close()

    def _close_at_exit(self) -> None:
        """A program is not over while its other threads still use their sessions."""
        for thread in threading.enumerate():
            lasting = not thread.daemon and thread not in pool_threads
            if lasting and thread in self._users and thread is not threading.current_thread():
                thread.join()
        self.close()

    async def _close(self) -> None:
        await self.transport.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _open(self, kernel: str | None) -> str | None:
        """Returns what to warn of."""
        router = Router(self.handles, self.following, self.plugins)
        problem = None
        if kernel and (info_file := os.environ.get(SERVER_INFO)):
            from wuu_jupyter.client.remote import Remote

            try:
                self.transport = Remote(Path(info_file), router, self._resume)
                await self.transport.open()
                if place := await self.call(Locate(kernel)):
                    self.kernel, self.notebook = kernel, place.notebook
                    return None
                await self.transport.close()
            except Disconnected as error:
                problem = f"{error}. wuu runs in this notebook kernel instead, on {default_home()}."
        from wuu_jupyter.client.embedded import Embedded

        self.transport = Embedded(router)
        await self.transport.open()
        return problem

    async def _resume(self, peer: Peer) -> None:
        await peer.call(Locate(self.kernel))
        await self.plugins.resume(peer)
        await self.handles.resume(peer)
        await self.following.resume(peer)
        self._tell_waiting()

    def _waits_changed(self) -> None:
        if self.on_server and not self.closed:
            self.loop.call_soon_threadsafe(self._tell_waiting)

    def _tell_waiting(self) -> None:
        self.notify(Waiting(self.kernel, self.waits.any()))
