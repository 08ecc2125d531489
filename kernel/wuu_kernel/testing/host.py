"""A real host on a real store in a folder of the test's, with a client connected to it."""

import importlib.util
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from wuu_kernel.api import management, sessions, turns
from wuu_kernel.clock import Clock
from wuu_kernel.guest.context import Context
from wuu_kernel.guest.guest import Setup
from wuu_kernel.guest.providers import Provider
from wuu_kernel.host import Host, HostConfig
from wuu_kernel.jsonfiles import editing
from wuu_kernel.plugins.generation import Candidate
from wuu_kernel.records.content import ToolResult
from wuu_kernel.records.events import Event, ToolFinished
from wuu_kernel.records.plugins import Trust
from wuu_kernel.records.sessions import Session, Turn
from wuu_kernel.records.tools import Approval
from wuu_kernel.rpc.calls import Call, R
from wuu_kernel.runtimes.inline import InlineRuntime
from wuu_kernel.settings import SETTINGS_FILE
from wuu_kernel.testing.client import TestClient
from wuu_kernel.testing.model import ScriptedModel, call
from wuu_kernel.workspaces import Workspace

Body = TypeVar("Body")

MODEL = "scripted:script"


class TestHost:
    """Use it with `async with`. It has the bundled plugins, and `plugins` by id, all inline.

    A second one on the same `folder` shares the store, like another server or a restart.
    `settings` are those of `settings.json`. `config` goes to `HostConfig`.
    """

    __test__ = False

    def __init__(
        self,
        folder: Path,
        model: Provider | None = None,
        plugins: Mapping[str, Setup] | None = None,
        settings: Mapping[str, Any] | None = None,
        clock: Clock | None = None,
        **config: Any,
    ) -> None:
        self.model = model or ScriptedModel()
        self.home = folder / "home"
        self.root = folder / "workspace"
        self.home.mkdir(parents=True, exist_ok=True)
        (self.root / ".wuu").mkdir(parents=True, exist_ok=True)
        if settings is not None or not (self.home / SETTINGS_FILE).exists():
            with editing(self.home / SETTINGS_FILE, dict) as written:
                written.clear()
                written |= {"model": MODEL, **(settings or {})}
        bundled = importlib.util.find_spec("wuu_plugins")
        defaults: dict[str, Any] = {
            "server": True,
            "safe_mode": False,
            "sweep_seconds": 0.02,
            "bundled": Path(bundled.origin).parent if bundled and bundled.origin else None,
        }
        builtin = {"scripted": self._offer_model, **(plugins or {})}
        self.host = Host(
            HostConfig(
                home=self.home,
                root=self.root,
                builtin=builtin,
                clock=clock or Clock(),
                **defaults | config,
            )
        )

    async def __aenter__(self) -> Self:
        # The author's own model would win over the scripted one, and their tests would pay it.
        self._hidden_model = os.environ.pop("WUU_MODEL", None)
        await self.host.start()
        self.workspace: Workspace = await self.host.workspaces.open(str(self.root.resolve()))
        self.client = self.connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.host.close()
        if self._hidden_model is not None:
            os.environ["WUU_MODEL"] = self._hidden_model

    def connect(self, *, user: str = "tester", read_only: bool = False) -> TestClient:
        return TestClient(self.host, user, read_only)

    async def call(self, request: Call[R]) -> R:
        """Call the host as the user."""
        return await self.client.call(request)

    async def activate(self, id: str, setup: Setup, trust: Trust = "full") -> None:
        """Add a plugin, or swap it for a new generation. Raises what went wrong."""
        await self.workspace.activate(Candidate(id, InlineRuntime(setup, self.host.clock), trust))

    async def install(
        self, source: Path | str, trust: Literal["full", "limited"] = "full"
    ) -> management.PluginInfo:
        """Install or update a package as the user would. It runs where its manifest says."""
        offer = await self.call(management.PreviewSource(str(source)))
        return await self.call(management.InstallPlugin(offer.source, offer.hash, trust))

    async def plugin(self, id: str) -> management.PluginInfo:
        return (await self.call(management.InspectPlugin(id))).info

    async def until_plugin(
        self, id: str, condition: Callable[[management.PluginInfo], object]
    ) -> management.PluginInfo:
        """Wait until a plugin is listed and meets a condition."""
        watcher = self.connect()
        try:
            await watcher.call(management.WatchPlugins())
            while True:
                seen = len(watcher.heard)
                for info in (await watcher.call(management.ListPlugins())).plugins:
                    if info.id == id and condition(info):
                        return info
                await watcher.until(lambda: len(watcher.heard) > seen)  # noqa: B023
        finally:
            watcher.close()

    async def use(
        self, tool: str, arguments: Mapping[str, Any] | None = None, **options: Any
    ) -> ToolResult:
        """Have the scripted model call one tool in a new session that asks for no approval."""
        assert isinstance(self.model, ScriptedModel)
        session = await self.create(mode="all", **options)
        self.model.add(call(tool, **(arguments or {})), "Done.")
        turn = await self.ask(session, f"Use {tool}.")
        assert turn.state == "completed", turn.error
        return (await self.logged(session, ToolFinished))[0].result

    async def disable(self, id: str) -> None:
        await self.workspace.disable(id)

    async def create(self, **options: Any) -> Session:
        return await self.call(sessions.CreateSession(**options))

    async def send(self, session: Session, text: str, **options: Any) -> Turn:
        return await self.call(sessions.Send(session.id, text, **options))

    async def wait(self, turn: Turn) -> Turn:
        return await self.call(turns.WaitForTurn(turn.id))

    async def ask(self, session: Session, text: str, **options: Any) -> Turn:
        """Send, and wait for the turn to end."""
        return await self.wait(await self.send(session, text, **options))

    async def events(self, session: Session) -> list[Event]:
        log: list[Event] = []
        while page := await self.call(sessions.ReadEvents(session.id, len(log))):
            log += page
        return log

    async def logged(self, session: Session, kind: type[Body]) -> list[Body]:
        """The bodies of one type in the session's log."""
        return [event.body for event in await self.events(session) if isinstance(event.body, kind)]

    async def until(self, session: Session, condition: Callable[[list[Event]], object]) -> None:
        """Wait until the session's log, with whatever it holds already, meets a condition."""
        watcher = self.connect()
        try:
            await watcher.call(sessions.Watch(session.id))
            await watcher.until(lambda: condition(watcher.events))
        finally:
            watcher.close()

    async def approval(self, session: Session) -> Approval:
        """Wait for an open approval in the session or below it."""
        watcher = self.connect()
        try:
            await watcher.call(sessions.WatchSessions())
            while True:
                seen = len(watcher.sessions)
                if found := await watcher.call(turns.ListApprovals(session.id)):
                    return found[0]
                await watcher.until(lambda: len(watcher.sessions) > seen)  # noqa: B023
        finally:
            watcher.close()

    def _offer_model(self, ctx: Context) -> None:
        ctx.provider(MODEL.partition(":")[0], self.model)
