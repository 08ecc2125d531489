"""Following a session's log for the turns that are on show."""

from typing import TYPE_CHECKING, Protocol

from wuu_kernel.api.client import Events, SessionChanged, Streamed
from wuu_kernel.api.sessions import ReadEvents, Unwatch, Watch
from wuu_kernel.records.events import Event
from wuu_kernel.records.models import Delta
from wuu_kernel.rpc.calls import Link
from wuu_kernel.rpc.router import serves

if TYPE_CHECKING:
    from wuu_jupyter.client.connection import Connection


class Follower(Protocol):
    def take_event(self, event: Event) -> None: ...

    def take_delta(self, delta: Delta) -> None: ...

    def drop_live_text(self) -> None:
        """The live text so far is about to come again."""


class Following:
    """A connection has one watch for each session, which its followers share."""

    def __init__(self, connection: "Connection") -> None:
        self._connection = connection
        self._seen: dict[str, dict[Follower, int]] = {}

    async def add(self, session: str, follower: Follower, after: int) -> None:
        self._seen.setdefault(session, {})[follower] = after
        await self._watch(self._connection, session)

    async def catch_up(self, session: str, follower: Follower) -> None:
        """An answer can overtake the notifications of the events behind it."""
        while page := await self._connection.call(
            ReadEvents(session, self._seen[session][follower])
        ):
            self.take_events(Events(session, page))

    def remove(self, session: str, follower: Follower) -> None:
        del self._seen[session][follower]
        if not self._seen[session]:
            del self._seen[session]
            self._connection.notify(Unwatch(session))

    async def resume(self, link: Link) -> None:
        for session in list(self._seen):
            await self._watch(link, session)

    @serves
    def take_events(self, request: Events) -> None:
        followers = self._seen.get(request.session, {})
        for event in request.events:
            for follower, seen in followers.items():
                if event.seq > seen:
                    followers[follower] = event.seq
                    follower.take_event(event)

    @serves
    def take_deltas(self, request: Streamed) -> None:
        for follower in self._seen.get(request.session, {}):
            for delta in request.deltas:
                follower.take_delta(delta)

    @serves
    def ignore_change(self, request: SessionChanged) -> None:
        """A session's properties are read when they are asked for."""

    async def _watch(self, link: Link, session: str) -> None:
        if followers := self._seen.get(session):
            for follower in followers:
                follower.drop_live_text()
            await link.call(Watch(session, min(followers.values())))
