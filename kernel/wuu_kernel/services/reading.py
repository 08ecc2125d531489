"""The `sessions` service: listing, reading, watching and exporting."""

import asyncio

from wuu_kernel.api import sessions as api
from wuu_kernel.api import turns
from wuu_kernel.errors import Forbidden
from wuu_kernel.records.events import Event
from wuu_kernel.records.sessions import SearchHit, Session, Turn
from wuu_kernel.rpc.router import serves
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller
from wuu_kernel.sessions import export
from wuu_kernel.sessions.replay import pages, rebuild_receipt
from wuu_kernel.store import reading, search, sessions

_EXPORTS = {
    "markdown": export.as_markdown,
    "jsonl": export.as_jsonl,
    "notebook": export.as_notebook,
}


class ReadingService(HostService):
    @serves
    async def get(self, request: api.GetSession, caller: Caller) -> Session:
        return await self._presented(await self.session(request.session, caller), caller)

    @serves
    async def list(self, request: api.ListSessions, caller: Caller) -> tuple[Session, ...]:
        if request.scope == ("private" if caller.plugin else "owned"):
            raise Forbidden(f'The scope "{request.scope}" is not for {caller.origin.kind}s.')
        found = await self.host.store.read(
            sessions.listing,
            await self._roots(request.path, caller),
            request.limit,
            request.offset,
            visibility={"shared": "user", "private": "plugin", "owned": None}[request.scope],
            owner=caller.plugin if request.scope == "owned" else None,
            parent=request.parent,
            archived=request.archived,
        )
        return tuple(map(self.host.present, found))

    @serves
    async def search(self, request: api.SearchSessions, caller: Caller) -> tuple[SearchHit, ...]:
        store = self.host.store
        newest = await store.read(search.newest)
        while await store.read(search.indexed) < min(newest, await store.read(search.newest)):
            await store.write(search.index_some)
        roots = await self._roots(request.path, caller)
        return await store.read(search.search, request.query, roots, request.limit)

    @serves
    async def events(self, request: api.ReadEvents, caller: Caller) -> tuple[Event, ...]:
        id = (await self.session(request.session, caller)).id
        return await self.host.store.read(
            reading.events, id, request.after, None, request.turn, request.limit
        )

    @serves
    async def page(self, request: api.FindPage, caller: Caller) -> int:
        id = (await self.session(request.session, caller)).id
        return await self.host.store.read(reading.page_start, id, request.turns, request.before)

    @serves
    async def turns(self, request: turns.ListTurns, caller: Caller) -> tuple[Turn, ...]:
        id = (await self.session(request.session, caller)).id
        return await self.host.store.read(reading.turns, id)

    @serves
    async def receipt(self, request: api.ReadReceipt, caller: Caller) -> api.Receipt:
        id = (await self.session(request.session, caller)).id
        return await rebuild_receipt(self.host.store, id, request.seq)

    @serves
    async def output(self, request: api.ReadOutput, caller: Caller) -> api.OutputPage:
        # Whatever works for a turn may read on in that session's output, private or not.
        dispatch = self.host.surroundings.dispatches.get(request.execution or "")
        if dispatch is None or dispatch.turn.session.id != request.session:
            await self.session(request.session, caller)
        return await self.host.store.read(
            reading.output, request.session, request.call, request.offset, request.limit
        )

    @serves
    async def export(self, request: api.ExportSession, caller: Caller) -> str:
        session = await self.session(request.session, caller)
        stored = pages(self.host.store, session.id, 0, session.last_seq)
        log = [event async for page in stored for event in page]
        return await asyncio.to_thread(_EXPORTS[request.format], session, log)

    @serves
    async def watch(self, request: api.Watch, caller: Caller) -> Session:
        assert caller.link
        session = await self.host.feed.watch(caller.link, request.session, request.after)
        return await self._presented(session, caller)

    @serves
    def unwatch(self, request: api.Unwatch, caller: Caller) -> None:
        assert caller.link
        self.host.feed.unwatch(caller.link, request.session)

    @serves
    def watch_all(self, request: api.WatchSessions, caller: Caller) -> None:
        assert caller.link
        self.host.feed.watch_all(caller.link)

    async def _presented(self, session: Session, caller: Caller) -> Session:
        await self.workspace_of(session, caller)
        return self.host.present(session)

    async def _roots(self, path: str | None, caller: Caller) -> tuple[str, ...]:
        if caller.workspace:
            return (caller.workspace,)
        if path is not None:
            return (await self.host.workspaces.locate(path),)
        return await self.served()
