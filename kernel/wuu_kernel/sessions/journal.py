"""A running turn's pen: it gathers events, and commits them under the turn's lease."""

import asyncio
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from wuu_kernel.clock import Clock
from wuu_kernel.errors import LeaseLost, StoreError, WuuError
from wuu_kernel.records.events import EventBody
from wuu_kernel.scrubbing import Scrubber
from wuu_kernel.sessions.history import History
from wuu_kernel.store import Claim, Store, Tx, writing
from wuu_kernel.store.writing import Batch

P = ParamSpec("P")
T = TypeVar("T")
Body = TypeVar("Body", bound=EventBody)

LINGER_SECONDS = 0.01


class Journal:
    """The history sees an event at once. The store sees it at the next `commit`, or after a moment
    at the latest, so a step's end and its first call's start usually share a commit.

    Nothing may be dispatched on the strength of an event until `commit` has returned.
    """

    def __init__(
        self,
        store: Store,
        clock: Clock,
        claim: Claim,
        history: History,
        on_failure: Callable[[WuuError], None],
    ) -> None:
        self.history = history
        self.batch = Batch()
        self.scrubber = Scrubber()
        self.closed = False
        self._store = store
        self._clock = clock
        self._turn = claim.turn.id
        self._epoch = claim.work.epoch
        self._on_failure = on_failure
        self._timer: asyncio.TimerHandle | None = None
        self._writing: asyncio.Future[object] | None = None

    def append(self, body: Body) -> Body:
        """Returns the event as it is stored."""
        body = self.scrubber.record(body)
        if not self.closed:
            self.history.apply(self._turn, body)
            self.batch.bodies.append(body)
            self.linger()
        return body

    def linger(self) -> None:
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(LINGER_SECONDS, self._write_late)

    async def commit(self) -> None:
        """When this returns, all is durable and the lease is this host's."""
        while True:
            if self.closed:
                raise LeaseLost("The turn has ended.")
            # A process that was frozen in the meantime must look again before it acts.
            if (await self.write(writing.append)).expires > self._clock.now():
                return

    async def write(
        self,
        operation: Callable[Concatenate[Tx, str, int, Batch, P], T],
        *args: P.args,
        **keywords: P.kwargs,
    ) -> T:
        """Run one of the lease holder's operations with all that has gathered."""
        await self.idle()
        return await asyncio.shield(self._start(operation, *args, **keywords))

    async def idle(self) -> None:
        """One write at a time, so that a batch that failed stays ahead of later ones."""
        while self._writing:
            await asyncio.wait([self._writing])

    def close(self) -> None:
        """Take no more events. What has gathered still goes with the next `write`."""
        self.closed = True
        self._stop_timer()

    def _start(
        self,
        operation: Callable[Concatenate[Tx, str, int, Batch, P], T],
        *args: P.args,
        **keywords: P.kwargs,
    ) -> asyncio.Future[T]:
        def finished(future: asyncio.Future[T]) -> None:
            self._writing = None
            error = future.exception()
            if isinstance(error, StoreError):
                self.batch = batch + self.batch
            if isinstance(error, WuuError):
                self._on_failure(error)

        self._stop_timer()
        batch, self.batch = self.batch, Batch()
        future = self._store.write(operation, self._turn, self._epoch, batch, *args, **keywords)
        future.add_done_callback(finished)
        self._writing = future  # type: ignore[assignment]
        return future

    def _write_late(self) -> None:
        self._timer = None
        if self._writing:
            self.linger()
        else:
            self._start(writing.append)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
