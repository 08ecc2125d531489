"""The places where third-party plugins lie about: a workspace, and pip's packages."""

import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

from wuu_kernel import limits
from wuu_kernel.jsonfiles import stamp

WORKSPACE_PLUGINS = ".wuu/plugins"
ENTRY_POINTS = "wuu.plugins"


@dataclass(frozen=True)
class Place:
    """`name` stands in for the id until the manifest has been read."""

    name: str
    source: str
    path: Path


def workspace_places(root: Path) -> list[Place]:
    return [
        Place(path.name.removesuffix(".py"), str(path), path)
        for path in sorted((root / WORKSPACE_PLUGINS).glob("[!._]*"))
        if is_text(path.name) and (path.suffix == ".py" or path.is_dir())
    ]


def is_text(name: str) -> bool:
    """A file's name may be bytes that are no UTF-8, which no wire can carry."""
    return name == name.encode(errors="replace").decode()


def pip_places() -> Iterator[Place]:
    for listing in _entry_point_files():
        from importlib.metadata import PathDistribution

        distribution = PathDistribution(listing.parent)
        for point in distribution.entry_points.select(group=ENTRY_POINTS):
            top, *rest = point.module.split(".")
            # Finding a top-level module imports nothing. Finding one below it would.
            # Its own folder goes first: a notebook's path has the workspace before that.
            own = PathFinder.find_spec(top, [str(listing.parent.parent)])
            spec = own if own and own.origin else importlib.util.find_spec(top)
            found = spec and next(iter(spec.submodule_search_locations or ()), spec.origin)
            path = Path(found or listing.parent.parent / top, *rest)
            path = path if path.exists() else path.with_suffix(".py")
            yield Place(point.name, f"pip:{distribution.name}", path)


def tree_stamp(path: Path) -> int:
    """Differs whenever a file at or under `path` does, without reading any."""
    stamps = [stamp(path)]
    for folder, folders, files in os.walk(path):
        folders[:] = [name for name in folders if name not in (".git", ".venv", "__pycache__")]
        stamps += [(folder, name, stamp(Path(folder, name))) for name in (*files, *folders)]
        if folder[len(str(path)) :].count(os.sep) > limits.PACKAGE_DEPTH:
            folders.clear()
        if len(stamps) > 2 * limits.PACKAGE_ENTRIES:
            break
    return hash(tuple(stamps))


def _entry_point_files() -> Iterator[Path]:
    """Only those that mention wuu: parsing them all would double the time to start."""
    for folder in dict.fromkeys(filter(None, sys.path)):
        with suppress(OSError):
            for name in os.listdir(folder):  # noqa: PTH208
                if name.endswith((".dist-info", ".egg-info")):
                    listing = Path(folder, name, "entry_points.txt")
                    with suppress(OSError):
                        if f"[{ENTRY_POINTS}]".encode() in listing.read_bytes():
                            yield listing
