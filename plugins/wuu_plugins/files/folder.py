"""A session's folder, as the `workspace.files` service shows it."""

import asyncio
import hashlib
from dataclasses import dataclass
from typing import Literal

from wuu_kernel.sdk import Service, ToolError, TurnRef

TEXT_BYTES = 10 * 1024 * 1024


@dataclass(frozen=True)
class Entry:
    """`path` is relative to the folder, with its links resolved."""

    path: str
    kind: Literal["file", "folder", "special", "missing"]
    size: int = 0
    secret: bool = False
    runs_later: bool = False
    read_only: bool = False


@dataclass(frozen=True)
class Contents:
    data: bytes
    encoding: str | None = None

    async def version(self) -> str:
        return await asyncio.to_thread(version_of, self.data)


@dataclass(frozen=True)
class Files:
    service: Service

    def of(self, turn: TurnRef) -> "Folder":
        return Folder(self.service, turn.session.folder)


@dataclass(frozen=True)
class Folder:
    service: Service
    root: str

    async def inspect(self, path: str) -> Entry:
        return await self.service.call("inspect", Entry, folder=self.root, path=path)

    async def read(self, path: str, limit: int) -> Contents:
        return await self.service.call("read", Contents, folder=self.root, path=path, limit=limit)

    async def names(self, path: str) -> list[str]:
        return await self.service.call("names", list[str], folder=self.root, path=path)

    async def write(self, path: str, data: bytes, expected: str | None) -> int:
        return await self.service.call(
            "write", int, folder=self.root, path=path, data=data, expected=expected
        )

    async def remove(self, path: str, expected: str, folders: int) -> None:
        await self.service.call(
            "remove", folder=self.root, path=path, expected=expected, folders=folders
        )

    async def search(self, path: str, pattern: str, glob: str) -> str:
        return await self.service.call(
            "search", str, folder=self.root, path=path, pattern=pattern, glob=glob
        )


def version_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def refuse_notebook(path: str, entry: Entry, advice: str) -> None:
    if any(name.lower().endswith(".ipynb") for name in (path, entry.path)):
        raise ToolError(f"{path} is a notebook. {advice}")
