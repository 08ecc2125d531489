"""The `sessions` service: making, changing and deleting sessions."""

import asyncio
from pathlib import Path
from typing import Any

from msgspec import UNSET
from msgspec.structs import asdict, replace

from wuu_kernel import limits
from wuu_kernel.api import sessions as api
from wuu_kernel.errors import Forbidden, InvalidRequest, RequestConflict, ServiceUnavailable
from wuu_kernel.gateways.permissions import effective_mode
from wuu_kernel.records.base import new_id
from wuu_kernel.records.sessions import Binding, Lineage, Session
from wuu_kernel.records.tools import MODES, PermissionMode, ToolPolicy
from wuu_kernel.rpc.router import serves
from wuu_kernel.scrubbing import Scrubber
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller
from wuu_kernel.sessions import worktrees
from wuu_kernel.store import Tx, deletion, sessions
from wuu_kernel.store.forks import Source
from wuu_kernel.workspaces import Workspace


class SessionsService(HostService):
    @serves
    async def create(self, request: api.CreateSession, caller: Caller) -> Session:
        _check_creation(request, caller)
        store = self.host.store
        above: Lineage = await store.read(Tx.lineage, request.parent) if request.parent else ()
        parent = caller.check_uses(above[0]) if above else None
        if parent:
            workspace = await self.workspace_of(parent, caller)
        else:
            workspace = await self.workspace(request.path, caller)
        key = sessions.Request.of(request.request_id, caller.origin, replace(request, path=""))
        if key or request.name:  # noqa: SIM102
            if existing := await store.read(sessions.find, workspace.root, request.name, key):
                return await self._reopen(existing, request, caller)

        inherited = parent.driver if parent and request.context == "fork" else None
        session = self._new(
            workspace,
            caller,
            request.driver or inherited or self.host.settings.driver,
            request.binding,
            name=request.name,
            title=request.title,
            visibility=request.visibility,
            parent=request.parent,
            folder=parent.folder if parent else workspace.root,
            model=request.model or (parent.model if parent else None),
            instructions=request.instructions,
            policy=request.policy,
            mode=_mode(request.mode, above, caller),
        )
        source = (
            Source(parent.id, unfinished=True) if parent and request.context == "fork" else None
        )
        if request.isolation == "shared":
            return await self._store(session, key, source, caller)
        # A caller that goes away must not leave a session without its folder, or the reverse.
        return await asyncio.shield(self._store_with_worktree(session, key, source, caller))

    async def _store_with_worktree(
        self, session: Session, key: sessions.Request | None, source: Source | None, caller: Caller
    ) -> Session:
        folder = self.host.config.home / "worktrees" / session.id
        await asyncio.to_thread(worktrees.add, session.folder, folder)
        stored = None
        try:
            stored = await self._store(replace(session, folder=str(folder)), key, source, caller)
            return stored
        finally:
            if stored is None or stored.id != session.id:
                await asyncio.to_thread(worktrees.remove, session.workspace, folder)

    @serves
    async def fork(self, request: api.ForkSession, caller: Caller) -> Session:
        """A fork keeps every restriction of its source, and none of its extra permissions."""
        lineage = await self.host.store.read(Tx.lineage, request.session)
        source = caller.check_uses(lineage[0])
        session = self._new(
            await self.workspace_of(source, caller),
            caller,
            request.driver or source.driver,
            source.binding,
            name=request.name,
            title=source.title,
            visibility=source.visibility,
            parent=source.parent,
            folder=source.folder,
            model=source.model,
            instructions=source.instructions,
            policy=source.policy,
            mode=min(effective_mode(lineage), "ask", key=MODES.index),
        )
        history = Source(source.id, request.turn, request.before)
        fork = await self._store(session, None, history, caller)
        if fork.id != session.id:
            raise RequestConflict(f"Another session is already named {request.name!r}.")
        return fork

    @serves
    async def update(self, request: api.UpdateSession, caller: Caller) -> Session:
        session = await self.session(request.session, caller)
        request = Scrubber().record(request)
        fields = {name: value for name, value in asdict(request).items() if value is not UNSET}
        del fields["session"]
        if caller.plugin or not _only_revokes(fields, session):
            caller.check_manages(session)
        if caller.plugin and fields.keys() & {"mode", "grants"}:
            raise Forbidden("Only the user can change a session's permissions.")
        updated = await self.host.store.write(sessions.update, request.session, fields)
        return self.host.present(updated)

    @serves
    async def delete(self, request: api.DeleteSession, caller: Caller) -> None:
        session = await self.session(request.session, caller)
        workspace = await self.workspace_of(session, caller)
        # What a plugin has left behind is the user's to clear away.
        if caller.plugin or session.owner in workspace.plugins.generations:
            caller.check_manages(session)
        for folder in await self.host.store.write(deletion.delete, session.id):
            await asyncio.to_thread(worktrees.remove, session.workspace, Path(folder))

    def _new(
        self, workspace: Workspace, caller: Caller, driver: str, binding: Binding, **fields: object
    ) -> Session:
        drivers = workspace.plugins.drivers()
        if driver not in drivers:
            choices = ", ".join(sorted(drivers)) or "(none is active)"
            raise ServiceUnavailable(f'There is no driver "{driver}". The drivers are: {choices}.')
        now = self.host.clock.now()
        blank = Session(
            id=new_id("s"),
            workspace=workspace.root,
            folder=workspace.root,
            driver=driver,
            created=now,
            updated=now,
            owner=caller.plugin,
            binding=binding,
        )
        return Scrubber().record(replace(blank, **fields))

    async def _store(
        self, session: Session, key: sessions.Request | None, source: Source | None, caller: Caller
    ) -> Session:
        stored = await self.host.store.write(sessions.create, session, key, source)
        if caller.plugin and not stored.parent:
            self.host.reach.open_session(stored.id)
        return stored

    async def _reopen(
        self, session: Session, request: api.CreateSession, caller: Caller
    ) -> Session:
        caller.check_uses(session)
        if request.driver not in (None, session.driver):
            raise RequestConflict(
                f'The session {session.name!r} runs on the driver "{session.driver}". '
                f'Fork it to go on with "{request.driver}".'
            )
        same = request.mode in (None, session.mode) and request.policy in (
            ToolPolicy(),
            session.policy,
        )
        if not (same or request.request_id):
            raise RequestConflict(f"The session {session.name!r} exists with other permissions.")
        if request.model not in (None, session.model) and not caller.plugin:
            change = {"model": request.model}
            session = await self.host.store.write(sessions.update, session.id, change)
        return self.host.present(session)


def _check_creation(request: api.CreateSession, caller: Caller) -> None:
    limits.check("The instructions", len(request.instructions), limits.INPUT_BYTES, "characters")
    if request.visibility == "plugin" and not caller.plugin:
        raise Forbidden("Only a plugin can make a private session.")
    if request.visibility == "plugin" and request.name:
        raise InvalidRequest("A private session has no name. Find it again by its request id.")
    if request.context == "fork" and not request.parent:
        raise InvalidRequest('The context "fork" needs a parent.')


def _only_revokes(fields: dict[str, Any], session: Session) -> bool:
    """The user may take permissions from any session, even from a plugin's private one."""
    return (
        fields.keys() <= {"mode", "grants"}
        and set(fields.get("grants", ())) <= set(session.grants)
        and MODES.index(fields.get("mode", session.mode)) <= MODES.index(session.mode)
    )


def _mode(wanted: PermissionMode | None, above: Lineage, caller: Caller) -> PermissionMode:
    ceiling = effective_mode(above) if above else "ask" if caller.plugin else "all"
    if wanted and MODES.index(wanted) > MODES.index(ceiling):
        raise Forbidden(f'This session can have no looser permission mode than "{ceiling}".')
    return wanted or (ceiling if above else "ask")
