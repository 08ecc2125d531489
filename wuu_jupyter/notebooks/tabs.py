"""The browser tabs that have notebooks open."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from weakref import WeakValueDictionary

from wuu_jupyter.notebooks.protocol import CatchUp, HoldNotebooks, IsAgentVersion, ReserveFile
from wuu_kernel.errors import Disconnected, WuuError
from wuu_kernel.rpc.calls import Call, Link
from wuu_kernel.rpc.router import serves

T = TypeVar("T")

PATIENCE_SECONDS = 10.0
SAVING_SLOWNESS = 6


class Gone(Exception):
    """The holder no longer has the notebook, or does not answer. It may have done the work."""


class Tabs:
    """`identify` gives the real path of a notebook from a tab's name for it."""

    def __init__(self, identify: Callable[[str], str], patience: float = PATIENCE_SECONDS) -> None:
        self.identify = identify
        self.patience = patience
        self.connected: list[Tab] = []
        self.versions: dict[str, str | None] = {}
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def turn_at(self, notebook: str) -> asyncio.Lock:
        """Whoever writes the file holds this, from checking it until it is saved."""
        return self._turns.setdefault(notebook, asyncio.Lock())

    def holding(self, notebook: str) -> list["Tab"]:
        return [tab for tab in self.connected if notebook in tab.paths and not tab.silent]

    def changed(self, notebook: str, version: str | None, by: "Tab | None") -> None:
        """The agent has changed the file. All the other tabs merge that into what they show."""
        self.versions[notebook] = version
        for tab in self.holding(notebook):
            if tab is not by:
                tab.catch_up(notebook)

    def rename(self, renamed: Callable[[str], str]) -> None:
        """A tab that made the rename says so a moment later, and must not be overlooked until."""
        self.versions = {renamed(path): version for path, version in self.versions.items()}
        for tab in self.connected:
            tab.paths = {renamed(real): path for real, path in tab.paths.items()}


class Tab:
    """The host's side of one connection. Set `link` once the connection exists."""

    link: Link

    def __init__(self, tabs: Tabs) -> None:
        self.paths: dict[str, str] = {}
        self.silent = False
        self._tabs = tabs
        self._reserved: dict[str, tuple[asyncio.Lock, asyncio.TimerHandle]] = {}
        self._catching_up: set[asyncio.Task[None]] = set()

    @serves
    def hold(self, request: HoldNotebooks, caller: object) -> None:
        self.paths = {self._tabs.identify(path): path for path in request.paths}
        if self not in self._tabs.connected:
            self._tabs.connected.append(self)

    @serves
    def is_agent_version(self, request: IsAgentVersion, caller: object) -> bool:
        return self._tabs.versions.get(self._tabs.identify(request.path)) == request.version

    @serves
    async def reserve(self, request: ReserveFile, caller: object) -> None:
        self._release(request.path)
        if request.reserved:
            turn = self._tabs.turn_at(self._tabs.identify(request.path))
            await turn.acquire()
            seconds = self._tabs.patience * SAVING_SLOWNESS
            expiry = asyncio.get_running_loop().call_later(seconds, self._release, request.path)
            self._reserved[request.path] = turn, expiry

    def _release(self, path: str) -> None:
        if path in self._reserved:
            turn, expiry = self._reserved.pop(path)
            expiry.cancel()
            turn.release()

    def close(self) -> None:
        for path in list(self._reserved):
            self._release(path)
        with suppress(ValueError):
            self._tabs.connected.remove(self)

    async def ask(
        self, notebook: str, request: Callable[[str], Call[T | None]], slowness: int = 1
    ) -> T:
        """A tab that does not answer in time is passed over until it does."""
        if notebook not in self.paths:
            raise Gone
        try:
            async with asyncio.timeout(self._tabs.patience * slowness):
                answer = await self.link.call(request(self.paths[notebook]))
        except TimeoutError:
            self.silent = True
            self.catch_up(notebook)
            raise Gone from None
        except Disconnected:
            self.close()
            raise Gone from None
        if answer is None:
            raise Gone
        return answer

    def catch_up(self, notebook: str) -> None:
        async def work() -> None:
            with suppress(WuuError, KeyError):
                await self.link.call(CatchUp(self.paths[notebook]))
            if self.silent:
                self.silent = False
                for missed in self.paths.keys() & self._tabs.versions.keys():
                    self.catch_up(missed)

        self._catching_up.add(task := asyncio.create_task(work()))
        task.add_done_callback(self._catching_up.discard)
