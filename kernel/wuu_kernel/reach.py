"""Which sessions a host serves, and what it tells the store when work is handed out."""

from collections.abc import Callable, Container, Mapping
from pathlib import Path

from wuu_kernel.clock import Clock
from wuu_kernel.records.sessions import Lineage
from wuu_kernel.sessions.handles import Handle
from wuu_kernel.sessions.liveness import Liveness
from wuu_kernel.settings import Settings


class Reach:
    """A server serves every workspace at or under its root, and those that its clients open. An
    embedded host serves the sessions that it opened, and their children.

    The store asks on its own thread, so everything here is one read of a set or a field.
    """

    def __init__(
        self,
        root: Path,
        server: bool,
        lease_seconds: float,
        clock: Clock,
        settings: Callable[[], Settings],
        handles: Mapping[str, Handle],
        workspaces: Container[str],
    ) -> None:
        self._liveness = Liveness()
        self.id = self._liveness.host
        self.lease_seconds = lease_seconds
        self.closed = False
        self._root = root
        self._server = server
        self._clock = clock
        self._settings = settings
        self._handles = handles
        self._workspaces = workspaces
        self._sessions: set[str] = set()

    @property
    def daily_tokens(self) -> int:
        return self._settings().budgets.unattended_tokens_per_day

    def open_session(self, id: str) -> None:
        if not self._server:
            self._sessions.add(id)

    def covers(self, workspace: str) -> bool:
        return workspace in self._workspaces or Path(workspace).is_relative_to(self._root)

    def may_run(self, lineage: Lineage) -> bool:
        if self.closed:
            return False
        if self._server:
            return self.covers(lineage[0].workspace)
        return any(session.id in self._sessions for session in lineage)

    def has_handle(self, handle: str | None) -> bool:
        return handle in self._handles

    def has_caller(self, session: str) -> bool:
        return any(handle.session == session for handle in list(self._handles.values()))

    def is_gone(self, host: str, expires: float) -> bool:
        return self._liveness.is_gone(host, expires, self._clock.now())
