"""A piece of the caller's code that runs on one thread, and can be stopped from another."""

import asyncio
import ctypes
import inspect
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

working_for: ContextVar[frozenset[str]] = ContextVar("working_for", default=frozenset())
"""The sessions that wait for the running code. For it to wait for them would be a deadlock."""

_local = threading.local()


class Interrupted(Exception):
    """The user interrupted the job."""


class Job:
    """`function` may return an awaitable. `result` gets whatever comes of it, even SystemExit."""

    def __init__(self, function: Callable[[], Any], sessions: Iterable[str]) -> None:
        self.sessions = frozenset(sessions)
        self.result: Future[Any] = Future()
        self._function = function
        self._lock = threading.Lock()
        self._interrupt: Callable[[], object] | None = None
        self._stopped = False
        self._signalled = False
        self._by_user = False

    def stop(self) -> None:
        """Keep the job from starting, or else raise KeyboardInterrupt in it."""
        self.result.cancel()
        with self._lock:
            interrupt = None if self._stopped else self._interrupt
            self._stopped = True
            if interrupt:
                interrupt()

    def run(self) -> None:
        """Raises KeyboardInterrupt if the user interrupted, whatever the function made of that."""
        if self.result.set_running_or_notify_cancel():
            with self._reporting() as results, self._interruptible():
                value = self._function()
                results.append(_block_on(value) if inspect.isawaitable(value) else value)

    async def arun(self) -> None:
        """Like `run`, but an awaitable runs on the current event loop."""
        if not self.result.set_running_or_notify_cancel():
            return
        with self._reporting() as results:
            with self._interruptible():
                value = self._function()
            results.append(await self._cancellable(value) if inspect.isawaitable(value) else value)

    async def _cancellable(self, work: Awaitable[Any]) -> Any:
        task = asyncio.ensure_future(_contain_exit(work))
        with self._lock:
            self._interrupt = lambda: task.get_loop().call_soon_threadsafe(task.cancel)
            if self._stopped:
                task.cancel()
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            self._by_user = True
            task.cancel()
            raise
        finally:
            with self._lock:
                self._interrupt = None
        return task.result()

    @contextmanager
    def _reporting(self) -> Iterator[list[Any]]:
        results: list[Any] = []
        failure: BaseException | None = None
        token = working_for.set(working_for.get() | self.sessions)
        try:
            yield results
        except BaseException as error:
            failure = error
        finally:
            working_for.reset(token)
        if self._by_user:
            self.result.set_exception(Interrupted())
            raise failure if isinstance(failure, asyncio.CancelledError) else KeyboardInterrupt
        if failure is None:
            self.result.set_result(results[0])
        elif isinstance(failure, Exception):
            self.result.set_exception(failure)
        else:
            # Raised again on the client's event loop, these would end it.
            self.result.set_exception(RuntimeError(f"It was ended by {failure!r}."))

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        thread = threading.current_thread()
        if thread is not threading.main_thread() or not hasattr(signal, "pthread_kill"):
            with self._stopped_by(lambda: _raise_in(thread)):
                yield
            return
        previous = signal.signal(signal.SIGINT, self._on_signal)
        try:
            with self._stopped_by(self._signal):
                yield
        finally:
            # A signal of ours that is still on its way must not hit the caller's own code.
            while self._signalled:
                time.sleep(0.001)
            signal.signal(signal.SIGINT, previous)

    @contextmanager
    def _stopped_by(self, interrupt: Callable[[], object]) -> Iterator[None]:
        try:
            with self._lock:
                if self._stopped:
                    raise KeyboardInterrupt
                self._interrupt = interrupt
            yield
        finally:
            with self._lock:
                self._interrupt = None

    def _signal(self) -> None:
        """Only a real signal ends a sleep or a blocked read."""
        self._signalled = True
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    def _on_signal(self, *_: object) -> None:
        self._by_user = self._by_user or not self._signalled
        self._signalled = False
        if self._interrupt:
            raise KeyboardInterrupt


def _raise_in(thread: threading.Thread) -> None:
    ident = ctypes.c_ulong(thread.ident or 0)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(KeyboardInterrupt))


async def _contain_exit(work: Awaitable[Any]) -> Any:
    try:
        return await work
    except SystemExit as error:
        raise RuntimeError(f"It was ended by {error!r}.") from None


def _block_on(work: Awaitable[Any]) -> Any:
    """Run an awaitable on this thread, although its event loop may be blocked further up."""
    outer = asyncio._get_running_loop()
    outer_task = asyncio.current_task() if outer else None
    # The loop is kept, so that clients and queues made by one job work in the next.
    if not hasattr(_local, "loop"):
        _local.loop = asyncio.new_event_loop()
    loop = asyncio.new_event_loop() if _local.loop.is_running() else _local.loop
    if outer and outer_task:
        asyncio._leave_task(outer, outer_task)
    asyncio._set_running_loop(None)
    task = loop.create_task(_contain_exit(work))
    try:
        return loop.run_until_complete(task)
    finally:
        try:
            if task.cancel():
                loop.run_until_complete(asyncio.wait([task]))
            if task.done() and not task.cancelled():
                task.exception()
        finally:
            if loop is not _local.loop:
                loop.close()
            asyncio._set_running_loop(outer)
            if outer and outer_task:
                asyncio._enter_task(outer, outer_task)
