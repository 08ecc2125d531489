"""One client's view of one session: every event once, in order, with live text in between."""

import asyncio
from collections import deque

from wuu_kernel.api.client import Events, Streamed
from wuu_kernel.errors import NotFound, StoreError
from wuu_kernel.records.events import Event
from wuu_kernel.records.models import Delta
from wuu_kernel.rpc.calls import Link
from wuu_kernel.scope import Scope
from wuu_kernel.sessions.replay import pages
from wuu_kernel.store import Store

_RETRY_SECONDS = 1.0

Item = Events | Streamed | int | asyncio.Future[None]
"""A number asks for the stored events through it. A future is resolved when its turn comes."""


class Watch:
    """Items go out in the order offered. A gap, left by another host's commit, is read first."""

    def __init__(self, store: Store, scope: Scope, link: Link, session: str, after: int) -> None:
        self.cursor = after
        self._store = store
        self._scope = scope
        self._link = link
        self._session = session
        self._queue: deque[Item] = deque()
        self._held = True
        self._pump: asyncio.Task[None] | None = None

    def start(self, last_seq: int, live: tuple[Delta, ...]) -> asyncio.Future[None]:
        """Begin with the backlog and the `live` text as they stood when this watch was made.

        What was committed since then is in the queue already, and must come after them.
        """
        first = next((item.events[0].seq for item in self._queue if isinstance(item, Events)), None)
        caught_up: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._queue.appendleft(caught_up)
        if live:
            self._queue.appendleft(Streamed(self._session, live))
        self._queue.appendleft(last_seq if first is None else min(last_seq, first - 1))
        self._held = False
        self._drain()
        return caught_up

    def offer(self, item: Item) -> None:
        self._queue.append(item)
        self._drain()

    def close(self) -> None:
        self._held = True
        if self._pump:
            self._pump.cancel()
        for item in self._queue:
            if isinstance(item, asyncio.Future) and not item.done():
                item.set_result(None)
        self._queue.clear()

    def _drain(self) -> None:
        while self._queue and not self._held:
            item = self._queue[0]
            needed = item.events[0].seq - 1 if isinstance(item, Events) else item
            if isinstance(needed, int) and needed > self.cursor:
                self._held = True
                self._pump = self._scope.spawn("catching up", self._catch_up(needed))
                return
            self._queue.popleft()
            if isinstance(item, Events):
                self._send(item.events)
            elif isinstance(item, Streamed):
                self._link.notify(item)
            elif isinstance(item, asyncio.Future) and not item.done():
                item.set_result(None)

    async def _catch_up(self, through: int) -> None:
        while self.cursor < through:
            try:
                async for page in pages(self._store, self._session, self.cursor, through):
                    self._send(page)
                self.cursor = through
            except NotFound:
                self.close()
                return
            except StoreError:
                await asyncio.sleep(_RETRY_SECONDS)
        self._held = False
        self._drain()

    def _send(self, events: tuple[Event, ...]) -> None:
        if new := tuple(event for event in events if event.seq > self.cursor):
            self._link.notify(Events(self._session, new))
            self.cursor = new[-1].seq
