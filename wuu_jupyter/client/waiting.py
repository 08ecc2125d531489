"""The threads that wait for a turn, and the jobs that they are given meanwhile."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from wuu_jupyter.client.jobs import Job
from wuu_jupyter.client.shell import notebook_kernel

T = TypeVar("T")

Otherwise = Literal["hold", "decline", "thread", "between_cells"]
"""What becomes of a job while no suitable thread waits."""


class Declined(Exception):
    """Nobody waits, so the job did not run."""


@dataclass(eq=False)
class _Entry:
    job: Job
    otherwise: Otherwise
    on_variables: bool


class Wait:
    """One caller's wait for one session."""

    def __init__(self, waits: "Waits", session: str) -> None:
        self.session = session
        self.thread = threading.current_thread()
        self.wake: Callable[[], object] = lambda: None
        self._waits = waits

    def block(self, future: Future[T], timeout: float | None = None) -> T:
        woken = threading.Event()
        self.wake = woken.set
        future.add_done_callback(lambda _: woken.set())
        deadline = None if timeout is None else time.monotonic() + timeout
        while not future.done():
            if job := self._waits.take(self):
                job.run()
            elif woken.wait(None if deadline is None else deadline - time.monotonic()):
                woken.clear()
            else:
                raise TimeoutError(f"The turn has not ended after {timeout:g} s. It goes on.")
        return future.result()

    async def until(self, future: Future[T]) -> T:
        """The same as `block`, for a caller with an event loop."""
        woken = asyncio.Event()
        loop = asyncio.get_running_loop()

        def wake(_: object = None) -> None:
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(woken.set)

        self.wake = wake
        future.add_done_callback(wake)
        while not future.done():
            if job := self._waits.take(self):
                await job.arun()
            else:
                await woken.wait()
                woken.clear()
        return future.result()


class Waits:
    """`on_change` is told, from any thread, when the first wait begins and the last one ends."""

    def __init__(self, on_change: Callable[[], object]) -> None:
        self._on_change = on_change
        self._lock = threading.Lock()
        self._waits: list[Wait] = []
        self._queue: deque[_Entry] = deque()

    def any(self, session: str | None = None) -> bool:
        return any(session in (None, wait.session) for wait in tuple(self._waits))

    @contextmanager
    def waiting(self, session: str) -> Iterator[Wait]:
        wait = Wait(self, session)
        try:
            with self._lock:
                self._waits.append(wait)
                if len(self._waits) == 1:
                    self._on_change()
            yield wait
        finally:
            with self._lock:
                self._waits.remove(wait)
                if not self._waits:
                    self._on_change()
                self._hand_out()

    async def run(self, job: Job, otherwise: Otherwise, *, on_variables: bool = False) -> Any:
        """Have a waiting thread do the job. Cancelling this stops it."""
        entry = _Entry(job, otherwise, on_variables)
        with self._lock:
            self._queue.append(entry)
            self._hand_out()
        try:
            return await asyncio.wrap_future(job.result)
        except asyncio.CancelledError:
            self._remove(entry)
            job.stop()
            raise

    def take(self, wait: Wait) -> Job | None:
        with self._lock:
            for entry in self._queue:
                if self._thread_for(entry) is wait.thread:
                    self._queue.remove(entry)
                    return entry.job
        return None

    def _thread_for(self, entry: _Entry) -> threading.Thread | None:
        """Variables belong to the main thread, and anything else to whoever waits for its turn."""
        main = [wait for wait in self._waits if wait.thread is threading.main_thread()]
        own = [wait for wait in self._waits if wait.session in entry.job.sessions]
        choices = [*main, *own, *self._waits] if entry.on_variables else [*own, *main]
        return choices[0].thread if choices else None

    def _hand_out(self) -> None:
        for entry in tuple(self._queue):
            if thread := self._thread_for(entry):
                for wait in self._waits:
                    if wait.thread is thread:
                        wait.wake()
            elif entry.otherwise == "between_cells":
                notebook_kernel().io_loop.add_callback(self._run_between_cells, entry)
            elif entry.otherwise == "thread":
                self._queue.remove(entry)
                threading.Thread(target=entry.job.run, name="wuu job", daemon=True).start()
            elif entry.otherwise == "decline":
                self._queue.remove(entry)
                if entry.job.result.set_running_or_notify_cancel():
                    entry.job.result.set_exception(Declined())

    def _run_between_cells(self, entry: _Entry) -> None:
        if self._remove(entry):
            with suppress(KeyboardInterrupt):
                entry.job.run()

    def _remove(self, entry: _Entry) -> bool:
        with self._lock:
            if queued := entry in self._queue:
                self._queue.remove(entry)
            return queued
