"""The background role: one host in each workspace runs the timers and durable subscribers."""

from wuu_kernel.api.guest import RoleChanged
from wuu_kernel.reach import Reach
from wuu_kernel.store import Store, Tx, deliveries, leases
from wuu_kernel.workspaces import Workspace, Workspaces


class Background:
    def __init__(self, store: Store, workspaces: Workspaces, reach: Reach, server: bool) -> None:
        self._store = store
        self._workspaces = workspaces
        self._reach = reach
        self._server = server

    async def sweep(self) -> None:
        """Take and keep the roles that are free, and deliver what other hosts have queued."""
        roots = list(self._workspaces.opened)
        states, waiting = await self._store.read(self._survey, roots)
        for root, state in zip(roots, states, strict=True):
            await self._act(self._workspaces.opened[root], *state)
        for root in waiting:
            if root in roots:
                self._workspaces.opened[root].observers.wake()
            elif self._server and self._reach.covers(root):
                await self._workspaces.open(root)

    async def try_for_role(self, workspace: Workspace) -> None:
        state = await self._store.read(leases.role_state, workspace.root, self._server)
        await self._act(workspace, *state)

    def _survey(self, tx: Tx, roots: list[str]) -> tuple[list[tuple[bool, bool]], list[str]]:
        states = [leases.role_state(tx, root, self._server) for root in roots]
        return states, deliveries.waiting_workspaces(tx)

    async def _act(self, workspace: Workspace, holds: bool, due: bool) -> None:
        if due:
            holds = await self._store.write(leases.take_role, workspace.root, self._server)
        workspace.plugins.set_role(RoleChanged(holds, self._server))
