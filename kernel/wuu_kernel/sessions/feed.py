"""Passes what has been committed, and the live text around it, to whoever watches or waits."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from wuu_kernel.api.client import Events, SessionChanged, Streamed
from wuu_kernel.errors import NotFound, WuuError
from wuu_kernel.records.models import Delta
from wuu_kernel.records.sessions import Session, Turn
from wuu_kernel.rpc.calls import Link
from wuu_kernel.scope import Scope
from wuu_kernel.sessions.draft import Draft
from wuu_kernel.sessions.watch import Watch
from wuu_kernel.store import Changes, Store, Tx, sessions

# Another host stamps a change before it commits it, and its clock may differ from ours.
_CLOCK_SLACK_SECONDS = 10.0


class Feed:
    """`present` completes a session for clients, and may hide it by returning None."""

    def __init__(self, store: Store, present: Callable[[Session], Session | None]) -> None:
        self._store = store
        self._present = present
        self._scope = Scope("The feed")
        self._watches: dict[str, dict[Link, Watch]] = {}
        self._watched: dict[str, Session] = {}
        self._watching_all: set[Link] = set()
        self._waiters: dict[str, set[asyncio.Future[Turn]]] = {}
        self._drafts: dict[str, Draft] = {}
        self._seen: dict[str, Session] = {}
        self._since: float | None = None

    @property
    def followed(self) -> bool:
        return bool(self._watches or self._waiters)

    async def watch(self, link: Link, id: str, after: int) -> Session:
        self.unwatch(link, id)
        live = self._drafts[id].so_far() if id in self._drafts else ()
        watch = Watch(self._store, self._scope, link, id, after)
        self._watches.setdefault(id, {})[link] = watch
        try:
            session = await self._store.read(Tx.session, id)
            if self._watches.get(id, {}).get(link) is watch:
                self._watched[id] = session
                watch.cursor = min(after, session.last_seq)
                await watch.start(session.last_seq, live)
        except BaseException:
            if self._watches.get(id, {}).get(link) is watch:
                self.unwatch(link, id)
            raise
        return session

    def unwatch(self, link: Link, id: str) -> None:
        if watch := self._watches.get(id, {}).pop(link, None):
            watch.close()
            if not self._watches[id]:
                del self._watches[id]
                self._watched.pop(id, None)

    def watch_all(self, link: Link) -> None:
        self._watching_all.add(link)

    def drop(self, link: Link) -> None:
        self._watching_all.discard(link)
        for id in list(self._watches):
            self.unwatch(link, id)

    async def wait(self, id: str) -> Turn:
        ended: asyncio.Future[Turn] = asyncio.get_running_loop().create_future()
        self._waiters.setdefault(id, set()).add(ended)
        try:
            turn = await self._store.read(Tx.turn, id)
            return turn if turn.ended else await ended
        finally:
            self._waiters[id].discard(ended)
            if not self._waiters[id]:
                del self._waiters[id]

    def open_draft(self, session: str) -> Draft:
        def send(deltas: tuple[Delta, ...]) -> None:
            self._offer(session, Streamed(session, deltas))

        self._drafts[session] = Draft(send)
        return self._drafts[session]

    def close_draft(self, session: str, draft: Draft) -> None:
        draft.flush()
        draft.close()
        if self._drafts.get(session) is draft:
            del self._drafts[session]

    def publish(self, changes: Changes) -> None:
        for id, events in changes.events.items():
            if draft := self._drafts.get(id):
                draft.flush()
                for event in events:
                    draft.follow(event.body)
            self._offer(id, Events(id, tuple(events)))
        for session in changes.sessions:
            self.announce(session)
        for session in changes.deleted:
            self._bury(session)
        for change in changes.lifecycle:
            if change.turn and change.turn.ended:
                self._wake(change.turn.id, change.turn)

    def announce(self, session: Session, deleted: bool = False) -> None:
        links = self._watching_all.union(self._watches.get(session.id, ()))
        if links and (shown := self._present(session)):
            for link in links:
                link.notify(SessionChanged(shown, deleted))

    def report_stall(self, session: Session, turn: str, error: WuuError) -> None:
        """Say why a turn cannot go on, when the store cannot take even that."""
        self.announce(replace(session, running=turn, read_only=str(error)))
        self._wake(turn, error)

    async def refresh(self) -> None:
        """Look for what other hosts have committed."""
        for id in list(self._waiters):
            try:
                if (turn := await self._store.read(Tx.turn, id)).ended:
                    self._wake(id, turn)
            except NotFound as error:
                self._wake(id, error)
        if not (self._watches or self._watching_all):
            self._since = None
            return
        now, changed = await self._store.read(_changed, self._since)
        for id in await self._store.read(sessions.missing, list(self._watched)):
            if id in self._watched:
                self._bury(self._watched[id])
        seen, self._seen = self._seen, {session.id: session for session in changed}
        self._since = now
        for session in changed:
            if seen.get(session.id) != session:
                self._offer(session.id, session.last_seq)
                self.announce(session)

    async def close(self) -> None:
        await self._scope.close()

    def _offer(self, session: str, item: Events | Streamed | int) -> None:
        for watch in list(self._watches.get(session, {}).values()):
            watch.offer(item)

    def _bury(self, session: Session) -> None:
        self.announce(session, deleted=True)
        for link in list(self._watches.get(session.id, ())):
            self.unwatch(link, session.id)
        for turn in [turn for turn in self._waiters if turn.startswith(f"{session.id}.")]:
            self._wake(turn, NotFound("The session was deleted."))

    def _wake(self, turn: str, outcome: Turn | WuuError) -> None:
        for waiter in self._waiters.get(turn, ()):
            if waiter.done():
                continue
            if isinstance(outcome, Turn):
                waiter.set_result(outcome)
            else:
                waiter.set_exception(outcome)


def _changed(tx: Tx, since: float | None) -> tuple[float, list[Session]]:
    return tx.now, sessions.changed_since(tx, (since or tx.now) - _CLOCK_SLACK_SECONDS)
