"""Workspaces: the folders that sessions belong to. Each has its own set of active plugins."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wuu_kernel.errors import InvalidRequest
from wuu_kernel.plugins.active import ActivePlugins
from wuu_kernel.plugins.generation import Candidate
from wuu_kernel.plugins.observers import Observers
from wuu_kernel.plugins.supervisor import Supervisor
from wuu_kernel.scope import Scope


def find_workspace(path: Path) -> Path:
    """The nearest folder at or above `path` that holds `.wuu` or `.git`; failing that, its own."""
    path = path.resolve()
    start = path if path.is_dir() else path.parent
    if not start.is_dir():
        raise InvalidRequest(f"The folder {start} does not exist.")
    for folder in (start, *start.parents):
        if (folder / ".wuu").is_dir() or (folder / ".git").exists():
            return folder
    return start


@dataclass
class Workspace:
    root: str
    plugins: ActivePlugins
    observers: Observers
    supervisor: Supervisor

    async def activate(self, candidate: Candidate) -> None:
        """Activate or swap a plugin that is no package, and so is not the supervisor's."""
        generation = await self.plugins.prepare(candidate)
        await self.plugins.admit(generation)
        await self.observers.subscribe(generation.plugin, generation)
        self.observers.wake()

    async def disable(self, plugin: str) -> None:
        await self.plugins.revoke(plugin)
        await self.observers.subscribe(plugin, None)

    async def close(self) -> None:
        await self.supervisor.close()
        await self.observers.close()
        await self.plugins.close()


class Workspaces:
    """Opens each workspace on first use: `build` makes it, and `load` activates its plugins."""

    def __init__(
        self,
        root: Path,
        build: Callable[[str], Workspace],
        load: Callable[[Workspace], Coroutine[Any, Any, None]],
    ) -> None:
        self.opened: dict[str, Workspace] = {}
        self._root = root
        self._build = build
        self._load = load
        self._opening: dict[str, asyncio.Task[None]] = {}
        self._scope = Scope("The host")

    async def locate(self, path: str) -> str:
        try:
            return str(await asyncio.to_thread(find_workspace, self._root / path))
        except (OSError, ValueError) as error:
            raise InvalidRequest(f"The path {path!r} cannot be used: {error}") from None

    async def open(self, root: str) -> Workspace:
        if root not in self.opened:
            self._scope.check_open()
            self.opened[root] = workspace = self._build(root)
            self._opening[root] = self._scope.spawn(f"opening {root}", self._load(workspace))
        await asyncio.shield(self._opening[root])
        return self.opened[root]

    def ready(self, root: str) -> Workspace | None:
        """The workspace, if its plugins have all been loaded."""
        return self.opened[root] if root in self.opened and self._opening[root].done() else None

    async def close(self) -> None:
        for task in self._opening.values():
            task.cancel()
        for workspace in self.opened.values():
            await workspace.close()
        await self._scope.close()
