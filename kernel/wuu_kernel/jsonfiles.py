"""The JSON files that people edit and that several hosts share."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import msgspec

from wuu_kernel import limits
from wuu_kernel.errors import InvalidRequest

T = TypeVar("T")

LOCK_SECONDS = 10


def parse_object(data: bytes, what: str) -> dict[str, Any]:
    limits.check(what, len(data), limits.JSON_FILE_BYTES, "bytes")
    try:
        found = json.loads(data, parse_constant=_refuse, object_pairs_hook=_unique)
        msgspec.json.encode(found)  # It refuses lone surrogates, which no wire can carry.
    except UnicodeError:
        raise InvalidRequest(f"{what} is not Unicode text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidRequest(f"{what} is not valid JSON: {error}.") from None
    if not isinstance(found, dict):
        raise InvalidRequest(f"{what} must hold one JSON object.")
    found.pop("$schema", None)
    return found


def as_record(found: Any, kind: type[T], what: str) -> T:
    try:
        return msgspec.convert(found, kind)
    except msgspec.ValidationError as error:
        raise InvalidRequest(f"{what} is not valid: {error}.") from None


def read_object(path: Path) -> dict[str, Any] | None:
    """A file that is missing holds an empty object. A blank one gives None."""
    try:
        if not path.exists():
            return {}
        if not path.is_file():  # Reading a pipe or a device would never end.
            raise InvalidRequest(f"{path} is not a file.")
        with path.open("rb") as file:
            data = file.read(limits.JSON_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be read: {error.strerror}.") from None
    return parse_object(data, str(path)) if data.strip() else None


def read_record(path: Path, kind: type[T], blank: T) -> T:
    found = read_object(path)
    return blank if found is None else as_record(found, kind, str(path))


@contextmanager
def editing(path: Path, kind: type) -> Iterator[dict[str, Any]]:
    """Change the object in place. If it is still a `kind`, it replaces the file in one step, for
    its owner's eyes only. Other editors wait."""
    from filelock import FileLock

    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=LOCK_SECONDS):
            content = read_object(path) or {}
            as_record(content, kind, str(path))
            yield content
            data = msgspec.json.format(msgspec.json.encode(content)) + b"\n"
            as_record(parse_object(data, "The change"), kind, "The change")
            _replace(path.resolve(), data)
    except OSError as error:
        raise InvalidRequest(f"{path} was not changed: {error}") from None


def stamp(path: Path) -> object:
    """Something that differs whenever the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.new")
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a number")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} appears twice")
        found[key] = value
    return found
