"""The files of a package, be that one `.py` file, a folder or a zip, and the hash of them."""

import hashlib
import io
import json
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from wuu_kernel import limits
from wuu_kernel.errors import InvalidRequest
from wuu_kernel.packages.manifest import MANIFEST_FILE, check_id, inside, parse_manifest, with_files
from wuu_kernel.packages.places import is_text
from wuu_kernel.records.manifest import Manifest

# What tools leave beside a package's files. It is neither hashed nor copied, so it never runs.
IGNORED = frozenset(
    {".git", ".venv", "__pycache__", ".ipynb_checkpoints", ".DS_Store", "__MACOSX"}
    | {".pytest_cache", ".mypy_cache", ".ruff_cache"}
)
# Windows' note that a file was downloaded becomes a file of its own when it is copied to Linux.
_DOWNLOAD_MARK = ":Zone.Identifier"


@dataclass(frozen=True)
class File:
    size: int
    executable: bool
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Contents:
    """`files` are by their names in the package. They always include a manifest."""

    where: str
    files: dict[str, File]

    def read(self, name: str) -> bytes:
        if name not in self.files:
            raise InvalidRequest(f"{self.where} has no {name}.")
        limits.check(name, self.files[name].size, limits.JSON_FILE_BYTES, "bytes")
        with self.files[name].open() as stream:
            return stream.read(limits.JSON_FILE_BYTES + 1)

    def manifest(self) -> Manifest:
        sizes = {name: file.size for name, file in self.files.items()}
        return with_files(parse_manifest(self.read, self.where), sizes)

    def digest(self, copy_to: Path | None = None) -> str:
        """Each byte is read once, so a copy holds exactly what was hashed."""
        whole = hashlib.sha256()
        for name, file in sorted(self.files.items()):
            part, left = hashlib.sha256(), file.size
            with file.open() as stream, _sink(copy_to and copy_to / name, file) as write:
                while chunk := stream.read(limits.MIB):
                    if (left := left - len(chunk)) < 0:
                        raise InvalidRequest(f"{name} changed while it was read. Try again.")
                    part.update(chunk)
                    write(chunk)
            whole.update(os.fsencode(f"{name}\0{file.executable:d}") + part.digest())
        return whole.hexdigest()

    def pack(self, target: Path) -> None:
        """Write a zip with the same hash, and the same bytes each time."""
        with zipfile.ZipFile(target, "w") as archive:
            for name, file in sorted(self.files.items()):
                entry = zipfile.ZipInfo(name)
                entry.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
                with file.open() as stream:
                    archive.writestr(entry, stream.read(), zipfile.ZIP_DEFLATED)


@contextmanager
def opened(path: Path, id: str | None = None) -> Iterator[Contents]:
    """A `.py` file gets a manifest made for it, and so does a Python package that has an `id`."""
    try:
        with ExitStack() as stack:
            if path.is_dir():
                files = _checked(path, _walk(path, ""))
                if id and MANIFEST_FILE not in files and "__init__.py" in files:
                    files[MANIFEST_FILE] = _manifest_for(id, "__init__.py", files["__init__.py"])
            elif path.suffix == ".py":
                files = _checked(path, iter([(path.name, _file(path, path.stat()))]))
                files[MANIFEST_FILE] = _manifest_for(id or path.stem, path.name, files[path.name])
            elif path.is_file() and zipfile.is_zipfile(path):
                archive = stack.enter_context(zipfile.ZipFile(path))
                files = _unwrapped(_checked(path, _entries(archive)))
            else:
                problem = "is no .py file, folder or zip" if path.exists() else "does not exist"
                raise InvalidRequest(f"{path} {problem}.")
            yield Contents(str(path), files)
    except (OSError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InvalidRequest(f"{path} cannot be read as a plugin: {error}") from None


def _checked(path: Path, entries: Iterator[tuple[str, File | None]]) -> dict[str, File]:
    files: dict[str, File] = {}
    folded, size = set(), 0
    for count, (name, file) in enumerate(entries, 1):
        if count > limits.PACKAGE_ENTRIES:
            raise InvalidRequest(f"{path} has over {limits.PACKAGE_ENTRIES:,} entries, the limit.")
        limits.check(str(path), name.count("/"), limits.PACKAGE_DEPTH, "nested folders")
        if file:
            size += file.size
            limits.check(str(path), size, limits.PACKAGE_BYTES, "bytes or more")
            if name.casefold() in folded:
                raise InvalidRequest(f"{path} has two files named {name!r}, case aside.")
            folded.add(name.casefold())
            files[name] = file
    return files


def _walk(folder: Path, prefix: str) -> Iterator[tuple[str, File | None]]:
    for path in folder.iterdir():
        if not is_text(path.name):
            raise InvalidRequest(f"The name {prefix + path.name!a} is not UTF-8. Rename it.")
        if path.name not in IGNORED and not path.name.endswith(_DOWNLOAD_MARK):
            status, name = path.lstat(), inside(prefix + path.name)
            if stat.S_ISDIR(status.st_mode):
                yield name, None
                yield from _walk(path, f"{name}/")
            else:
                yield name, _file(path, status)


def _file(path: Path, status: os.stat_result) -> File:
    if not stat.S_ISREG(status.st_mode):
        raise InvalidRequest(f"{path} is a link or a device. A package holds only plain files.")
    return File(status.st_size, bool(status.st_mode & stat.S_IXUSR), lambda: path.open("rb"))


def _entries(archive: zipfile.ZipFile) -> Iterator[tuple[str, File | None]]:
    for entry in archive.infolist():
        name, mode = inside(entry.filename), entry.external_attr >> 16
        if entry.filename.endswith(("/", "\\")) or IGNORED.intersection(name.split("/")):
            yield name, None
        elif stat.S_ISLNK(mode):
            raise InvalidRequest(f"{name} is a link. A package holds only plain files.")
        elif entry.flag_bits & 1:
            raise InvalidRequest(f"{name} is encrypted. Pack the plugin without a password.")
        else:
            executable = bool(mode & stat.S_IXUSR)
            yield name, File(entry.file_size, executable, partial(archive.open, entry))


def _unwrapped(files: dict[str, File]) -> dict[str, File]:
    """Zipping a folder puts everything under the folder's name."""
    tops = {name.partition("/")[0] for name in files}
    if len(tops) == 1 and f"{tops.pop()}/{MANIFEST_FILE}" in files:
        return {name.partition("/")[2]: file for name, file in files.items()}
    return files


def _manifest_for(id: str, entry: str, code: File) -> File:
    check_id(id)
    limits.check(entry, code.size, limits.DESKTOP_MODULE_BYTES, "bytes")
    try:
        with code.open() as stream:
            # Not ast.parse, which on Python 3.11 fails when two threads are in it at once.
            module = compile(stream.read(), entry, "exec", dont_inherit=True, optimize=0)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InvalidRequest(f"{entry} is not valid Python: {error}") from None
    docstring = str(module.co_consts[0]) if "__doc__" in module.co_names else ""
    description = " ".join(docstring.strip().partition("\n\n")[0].split())[:1000]
    data = json.dumps({"id": id, "description": description, "runtime": {"entry": entry}}).encode()
    return File(len(data), False, partial(io.BytesIO, data))


@contextmanager
def _sink(path: Path | None, file: File) -> Iterator[Callable[[bytes], object]]:
    if path is None:
        yield len
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as copy:
        yield copy.write
    if file.executable:
        path.chmod(0o755)
