"""A host: one running plugin kernel. This module only wires the parts together."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from wuu_kernel.api.guest import RoleChanged
from wuu_kernel.background import Background
from wuu_kernel.clock import Clock
from wuu_kernel.connection import Connection
from wuu_kernel.errors import WuuError
from wuu_kernel.guest.guest import Setup
from wuu_kernel.packages.library import Library
from wuu_kernel.plugins.active import ActivePlugins
from wuu_kernel.plugins.cells import CellPlugins
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.plugins.observers import Observers
from wuu_kernel.plugins.supervisor import Supervisor
from wuu_kernel.plugins.watchers import Watchers
from wuu_kernel.reach import Reach
from wuu_kernel.records.sessions import Binding, Origin, Session
from wuu_kernel.rpc.calls import service_of
from wuu_kernel.rpc.router import Router
from wuu_kernel.scope import Scope
from wuu_kernel.services.caller import Caller
from wuu_kernel.services.catalog import CatalogService
from wuu_kernel.services.commands import CommandsService
from wuu_kernel.services.execution import ExecutionService
from wuu_kernel.services.gate import VERSION, Gate
from wuu_kernel.services.management import ManagementService
from wuu_kernel.services.reading import ReadingService
from wuu_kernel.services.registry import RegistryService
from wuu_kernel.services.sessions import SessionsService
from wuu_kernel.services.settings import SettingsService
from wuu_kernel.services.storage import StorageService
from wuu_kernel.services.turns import TurnsService
from wuu_kernel.services.ui import UiService
from wuu_kernel.services.undo import UndoService
from wuu_kernel.services.usage import UsageService
from wuu_kernel.services.views import ViewsService
from wuu_kernel.sessions.active import Surroundings
from wuu_kernel.sessions.feed import Feed
from wuu_kernel.sessions.handles import Handle
from wuu_kernel.sessions.runner import missing_driver
from wuu_kernel.sessions.scheduler import Scheduler
from wuu_kernel.settings import Settings
from wuu_kernel.store import Changes, Store
from wuu_kernel.workspaces import Workspace, Workspaces

log = logging.getLogger(__name__)

STORE_FILE = "store.db"

_SERVICES = (
    SessionsService,
    ReadingService,
    TurnsService,
    UndoService,
    ExecutionService,
    StorageService,
    RegistryService,
    CatalogService,
    CommandsService,
    ManagementService,
    SettingsService,
    ViewsService,
    UiService,
    UsageService,
)


def _safe_mode_is_set() -> bool:
    return os.environ.get("WUU_SAFE_MODE", "").strip().lower() not in (
        "",
        "0",
        "false",
        "no",
        "off",
    )


@dataclass(frozen=True, kw_only=True)
class HostConfig:
    """What the application that embeds the plugin kernel decides.

    - `home` holds the store and the settings. Relative paths start at `root`.
    - A `server` is a host that stays. It serves whole workspaces, and takes their background role.
    - `bundled` is the folder of the package of bundled plugins. `builtin` are further inline ones.
    - In `safe_mode` no third-party plugin runs, and all can still be managed.
    - `bind` completes the binding of each input before it is accepted, and of each command.
    - `on_activity` is called when a turn starts, and every few seconds while one runs.
    - Other hosts are noticed within `sweep_seconds`, and a silent one replaced in `lease_seconds`.
    """

    home: Path
    root: Path
    server: bool = False
    bundled: Path | None = None
    builtin: Mapping[str, Setup] = field(default_factory=dict)
    safe_mode: bool = field(default_factory=_safe_mode_is_set)
    bind: Callable[[Session | None, Binding], Awaitable[Binding]] | None = None
    on_activity: Callable[[], None] = lambda: None
    clock: Clock = field(default_factory=Clock)
    lease_seconds: float = 30.0
    sweep_seconds: float = 0.25


class Host:
    """Build, start, use and close it on one event loop."""

    def __init__(self, config: HostConfig) -> None:
        self.config = config
        self.clock = config.clock
        self.router = Router(*(service(self) for service in _SERVICES))
        self.services = {service_of(method): VERSION for method in self.router.calls}
        self.workspaces = Workspaces(config.root, self._build_workspace, self._load_plugins)
        handles: dict[str, Handle] = {}
        self.reach = Reach(
            config.root.resolve(),
            config.server,
            config.lease_seconds,
            self.clock,
            lambda: self.settings,
            handles,
            self.workspaces.opened,
        )
        self.store = Store(config.home / STORE_FILE, self.clock, self.reach, self._on_commit)
        self.surroundings = Surroundings(self.store, self.clock, Settings(), handles=handles)
        self.feed = Feed(self.store, self._announced)
        self.scheduler = Scheduler(
            self.surroundings, self.feed, self.workspaces, config.lease_seconds, config.on_activity
        )
        self.connections: set[Connection] = set()
        self._background = Background(self.store, self.workspaces, self.reach, config.server)
        self._scope = Scope("The host")
        self.library = Library(config.home, config.bundled, config.builtin, config.safe_mode)
        self.watchers = Watchers()
        self.cells = CellPlugins(self._scope)

    @property
    def settings(self) -> Settings:
        return self.surroundings.settings

    async def start(self) -> None:
        try:
            await asyncio.to_thread(self.library.load)
            self.surroundings.settings = self.library.settings
            await self.store.open()
        except BaseException:
            await self.store.close()
            raise
        self._scope.spawn("sweeping", self._keep_sweeping())
        self._scope.spawn("watching files", self._keep_noticing())

    async def close(self) -> None:
        """Running turns stay open in the store, and the next host resumes them."""
        if self.reach.closed:
            return
        self.reach.closed = True
        await self._scope.close()
        await self.scheduler.close()
        for connection in list(self.connections):
            connection.close()
        await self.workspaces.close()
        await self.feed.close()
        await self.store.close()

    def connect(
        self,
        send: Callable[[bytes], None],
        *,
        user: str = "",
        read_only: bool = False,
        servers: Sequence[object] = (),
    ) -> Connection:
        """`send` must not block. `servers` add `@serves` methods for this connection alone."""
        caller = Caller(Origin("user", user), read_only)
        connection = Connection(Gate(self.router, caller, Router(*servers)), send)
        self.connections.add(connection)
        connection.on_close.append(lambda: self._disconnect(connection))
        return connection

    async def notice_changes(self, *, force: bool = False) -> None:
        """Apply what has changed on disk to every open workspace."""
        ready = filter(None, map(self.workspaces.ready, self.workspaces.opened))
        await asyncio.gather(*(each.supervisor.refresh(force=force) for each in ready))

    def present(self, session: Session) -> Session:
        """A session as clients see it, which includes whether its driver is there."""
        workspace = self.workspaces.ready(session.workspace)
        if session.read_only or workspace is None or session.driver in workspace.plugins.drivers():
            return session
        return replace(session, read_only=missing_driver(session, workspace.plugins.catalog()))

    def _announced(self, session: Session) -> Session | None:
        return self.present(session) if self.reach.covers(session.workspace) else None

    def _disconnect(self, connection: Connection) -> None:
        self.connections.discard(connection)
        self.feed.drop(connection.peer)
        self.cells.drop(connection.peer)
        self.watchers.links.discard(connection.peer)
        self.scheduler.drop_handles(connection.peer)

    def _on_commit(self, changes: Changes) -> None:
        self.feed.publish(changes)
        self.scheduler.on_commit(changes)
        for event in changes.lifecycle:
            if workspace := self.workspaces.opened.get(event.session.workspace):
                workspace.observers.tell(event)
                if changes.deliveries:
                    workspace.observers.wake()

    async def _keep_sweeping(self) -> None:
        must_open_root = self.config.server
        while True:
            try:
                if must_open_root:
                    must_open_root = False
                    await self.workspaces.open(await self.workspaces.locate(""))
                await self.scheduler.sweep()
                await self._background.sweep()
            except WuuError as error:
                log.debug("A sweep failed: %s", error)
            except Exception:
                log.exception("A sweep failed")
            busy = self.scheduler.runners or self.feed.followed
            await asyncio.sleep(self.config.sweep_seconds * (1 if busy else 4))

    async def _keep_noticing(self) -> None:
        while True:
            await asyncio.sleep(self.config.sweep_seconds * 4)
            try:
                await self.notice_changes()
            except WuuError as error:
                log.debug("Changes to plugins were not applied: %s", error)
            except Exception:
                log.exception("Changes to plugins were not applied")

    def _build_workspace(self, root: str) -> Workspace:
        def endpoint(generation: Generation) -> Gate:
            return Gate(self.router, Caller(generation.origin, False, None, generation, root))

        def changed() -> None:
            self.surroundings.settings = self.library.settings
            self.watchers.changed(root)

        role = RoleChanged(background=False, server=self.config.server)
        plugins = ActivePlugins(root, self.config.home, endpoint, self.services, role)
        observers = Observers(root, plugins, self.store, self.clock)
        supervisor = Supervisor(root, plugins, observers, self.library, self.clock, changed)
        return Workspace(root, plugins, observers, supervisor)

    async def _load_plugins(self, workspace: Workspace) -> None:
        with suppress(WuuError):  # The next sweep tries again.
            await self._background.try_for_role(workspace)
        await workspace.supervisor.refresh()
