"""What the services share: the host's parts, and finding a session or workspace for a caller."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from wuu_kernel.records.sessions import Session, Turn
from wuu_kernel.services.caller import Caller
from wuu_kernel.store import Tx, sessions
from wuu_kernel.store.work import locate
from wuu_kernel.workspaces import Workspace

if TYPE_CHECKING:
    from wuu_kernel.host import Host


@dataclass
class HostService:
    host: "Host"

    async def session(self, id: str, caller: Caller) -> Session:
        return caller.check_sees(await self.host.store.read(Tx.session, id))

    async def turn(self, id: str, caller: Caller) -> tuple[Session, Turn]:
        session, turn = await self.host.store.read(
            lambda tx: (tx.session(locate(id)[0]), tx.turn(id))
        )
        return caller.check_sees(session), turn

    async def served(self) -> tuple[str, ...]:
        """The roots of this host's workspaces that have sessions."""
        roots = await self.host.store.read(sessions.workspaces)
        return tuple(filter(self.host.reach.covers, roots))

    async def workspace(self, path: str, caller: Caller) -> Workspace:
        workspaces = self.host.workspaces
        if caller.workspace:
            return workspaces.opened[caller.workspace]
        return await workspaces.open(await workspaces.locate(path))

    async def workspace_of(self, session: Session, caller: Caller) -> Workspace:
        """A plugin may call while its workspace is still opening, so it must not wait for that."""
        if caller.workspace:
            return self.host.workspaces.opened[caller.workspace]
        return await self.host.workspaces.open(session.workspace)
