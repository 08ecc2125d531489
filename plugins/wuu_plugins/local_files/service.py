"""The methods of `workspace.files`. Each confines its own path, whoever calls it."""

import codecs
import json
import os
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from wuu_kernel.sdk import Context, ToolError

from . import disk
from .encoding import encoding_of
from .places import Confinement, Refused

SEARCH_SECONDS = 30.0


@dataclass(frozen=True)
class Entry:
    """`path` is relative to the folder, with its links resolved."""

    path: str
    kind: Literal["file", "folder", "special", "missing"]
    size: int
    secret: bool
    runs_later: bool
    read_only: bool


@dataclass(frozen=True)
class Contents:
    """`encoding` is None unless it is text. It decodes a byte-order mark as U+FEFF."""

    data: bytes
    encoding: str | None


def provide(ctx: Context) -> None:
    processes = ctx.require("processes", 1)
    seconds = float(ctx.options.get("search_seconds", SEARCH_SECONDS))
    code_page = codecs.lookup(ctx.options.get("code_page", "cp1252")).name
    # Two sessions must not both find a file unchanged, and then both replace it.
    writing = threading.Lock()

    @contextmanager
    def reach(folder: str, path: str) -> Iterator[tuple[Confinement, Path]]:
        try:
            confinement = Confinement(folder, str(ctx.home))
            yield confinement, confinement.resolve(path)
        except Refused as refusal:
            raise ToolError(str(refusal)) from None
        except OSError as error:
            raise ToolError(f"{path}: {error.strerror or error}.") from None

    def inspect(folder: str, path: str) -> Entry:
        """Say what a path is, without opening it."""
        with reach(folder, path) as (confinement, real):
            kind, size = _kind_of(real)
            return Entry(
                _printable(confinement.name(real)),
                kind,
                size,
                confinement.is_secret(path, real),
                confinement.runs_later(path, real),
                kind == "file" and disk.is_read_only(real),
            )

    def read(folder: str, path: str, limit: int) -> Contents:
        """The first `limit` bytes of a regular file."""
        with reach(folder, path) as (_, real):
            if _kind_of(real)[0] != "file":
                raise Refused(f"{path} is not a regular file.")
            data = disk.read(real, max(limit, 0))
        return Contents(data, encoding_of(data, code_page))

    def names(folder: str, path: str) -> list[str]:
        """What a folder holds, sorted, with a slash after each folder."""
        with reach(folder, path) as (_, real), os.scandir(real) as entries:
            return sorted(
                _printable(each.name) + "/" * each.is_dir(follow_symlinks=False) for each in entries
            )

    def write(folder: str, path: str, data: bytes, expected: str | None) -> int:
        """Replace the file whose SHA-256 is `expected`, or with null make a new one.

        Gives the number of folders that it made.
        """
        with writing, reach(folder, path) as (_, real):
            if real.exists() and disk.is_read_only(real):
                raise Refused(f"{path} is read-only.")
            return disk.replace(real, data, expected)

    def remove(folder: str, path: str, expected: str, folders: int = 0) -> None:
        """Remove the file whose SHA-256 is `expected`, and up to `folders` empty ones above it."""
        with writing, reach(folder, path) as (confinement, real):
            above = [each for each in real.parents if confinement.folder in each.parents]
            disk.remove(real, expected, above[:folders])

    async def search(folder: str, path: str, pattern: str, glob: str) -> str:
        """List the files that match a glob or, given a regular expression, their matching lines."""
        # In a process of its own, because a regular expression cannot be interrupted in a thread.
        request = json.dumps([folder, str(ctx.home), path, pattern, glob, code_page])
        ran = await processes.call(
            "run",
            argv=[sys.executable, "-P", "-X", "utf8", "-m", f"{__package__}.search", request],
            folder=str(Path(__file__).parent),
            timeout=seconds,
        )
        found: str = ran["output"].rstrip("\n")
        if ran["status"] is None:
            advice = "Narrow the path or the glob, or simplify the pattern."
            raise ToolError(
                f"{found}\n[The search was ended after {seconds:g} s. {advice}]".strip()
            )
        if ran["status"]:
            raise ToolError(found or f"The search failed with status {ran['status']}.")
        return found

    ctx.provide("workspace.files", 1, inspect, read, names, write, remove, search)


def _kind_of(path: Path) -> tuple[Literal["file", "folder", "special", "missing"], int]:
    try:
        status = path.stat()
    except FileNotFoundError:
        return "missing", 0
    if stat.S_ISREG(status.st_mode):
        return "file", status.st_size
    return "folder" if stat.S_ISDIR(status.st_mode) else "special", 0


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
