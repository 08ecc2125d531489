"""Reading without hanging, and writing without losing anything."""

import hashlib
import os
import secrets
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

from .places import Refused

_CAREFUL = sum(getattr(os, flag, 0) for flag in ("O_NONBLOCK", "O_NOFOLLOW"))


def read(path: str | Path, limit: int) -> bytes:
    """The start of a regular file. Callers check the kind first; this covers a swap since then."""
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _CAREFUL)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise Refused(f"{path} is not a regular file.")
        return file.read(min(limit, status.st_size))


def is_read_only(path: Path) -> bool:
    """A rename would replace such a file all the same."""
    return not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)


def replace(path: Path, data: bytes, expected: str | None) -> int:
    """Write in one step, and return the number of folders that had to be made."""
    missing = sum(not parent.exists() for parent in path.parents)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".wuu-{secrets.token_hex(6)}.tmp")
    mode = 0o666 if expected is None else 0o600
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if expected is not None and path.exists():
                _copy_access(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.utime(draft)
        _expect(path, expected)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return missing


def remove(path: Path, expected: str, folders: list[Path]) -> None:
    """Remove a file, and then those of the folders that are empty."""
    _expect(path, expected)
    path.unlink()
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()


def _expect(path: Path, expected: str | None) -> None:
    if expected is None:
        unchanged = not os.path.lexists(path)
    elif unchanged := path.is_file():
        with path.open("rb") as file:
            unchanged = hashlib.file_digest(file, "sha256").hexdigest() == expected
    if not unchanged:
        raise Refused(f"{path.name} changed just now, so it was left alone. Read it again.")


def _copy_access(source: Path, target: Path) -> None:
    if sys.platform != "win32":
        status = source.stat()
        # Apart, because only root may give a file away, while any member may set its group.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(target, owner, group)
    # Some mounts, such as those of object stores, have no modes to set.
    with suppress(PermissionError):
        shutil.copystat(source, target)
