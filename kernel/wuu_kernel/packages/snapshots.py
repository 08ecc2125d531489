"""Read-only copies of packages, each in a folder named by its hash. Only these ever run."""

import os
import shutil
import tempfile
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from wuu_kernel.errors import InvalidRequest, PluginError, RequestConflict
from wuu_kernel.packages.contents import Contents, opened

# Another host may still be running a snapshot that the ledger has let go.
KEEP_SECONDS = 24 * 3600


def take(snapshots: Path, contents: Contents, expected: str) -> Path:
    """Raises `RequestConflict`, and keeps nothing, if the contents have another hash by now."""
    snapshots.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=snapshots))
    try:
        if contents.digest(copy_to=draft) != expected:
            raise RequestConflict(f"{contents.where} has changed since you saw it. Look again.")
        folder = snapshots / expected
        if not is_intact(folder):
            remove(folder)
            try:
                draft.rename(folder)
            except OSError:
                verify(folder)  # Another host was quicker.
            for path in (folder, *folder.rglob("*")):
                path.chmod(path.stat().st_mode & 0o555)
        release(folder)
        return folder
    finally:
        remove(draft)


def verify(folder: Path) -> None:
    if not is_intact(folder):
        raise PluginError(
            f"Its snapshot in {folder} was changed or removed, so it will not run. "
            "Install or trust it again."
        )


def release(folder: Path) -> None:
    """Start the time for which a snapshot is kept once nothing refers to it."""
    with suppress(OSError):
        os.utime(folder)


def collect(snapshots: Path, in_use: Container[str]) -> None:
    for folder in snapshots.glob("*"):
        with suppress(OSError):
            if folder.name not in in_use and time.time() - folder.stat().st_mtime > KEEP_SECONDS:
                remove(folder)


def remove(folder: Path) -> None:
    if folder.exists():
        for path in (folder, *folder.rglob("*")):
            if not path.is_symlink():
                path.chmod(0o700)
        shutil.rmtree(folder)


def is_intact(folder: Path) -> bool:
    try:
        with opened(folder) as contents:
            return contents.digest() == folder.name
    except InvalidRequest:
        return False
