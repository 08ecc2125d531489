"""The search program. It prints what it finds as it goes, so that a time-out loses nothing."""

import json
import os
import re
import stat
import sys
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from pathspec import GitIgnoreSpec

from . import disk
from .encoding import encoding_of
from .places import Confinement, Refused
from .walk import Found, walk

FILE_BYTES = 20 * 1024 * 1024
OUTPUT_CHARACTERS = 12_000
LINES_PER_FILE = 30
LINE_CHARACTERS = 200


def main(folder: str, home: str, path: str, pattern: str, glob: str, code_page: str) -> None:
    confinement = Confinement(folder, home)
    start = confinement.resolve(path)
    if not start.exists():
        raise Refused(f"There is no {path}.")
    if confinement.is_secret(path, start):
        raise Refused(f"{path} may hold secrets, so it is not searched. read_file asks the user.")
    files: Iterable[Found] = walk(confinement, start)
    if glob:
        files = _named(files, glob, confinement.name(start))
    skipped: Counter[str] = Counter()
    if pattern:
        limit = LINES_PER_FILE if start.is_dir() else OUTPUT_CHARACTERS
        lines = _matches(
            _contents(confinement, files, skipped), _compile(pattern), limit, code_page
        )
    else:
        lines = (file.name for file in files)
    printed = 0
    for line in lines:
        printed += len(line) + 1
        if printed > OUTPUT_CHARACTERS:
            print("[There is more. Narrow the pattern, the glob or the path.]")
            break
        print(line.encode(errors="replace").decode())
    if not printed:
        print("Nothing found. What git ignores is searched only when it is given as the path.")
    if skipped:
        print(f"[Not searched: {', '.join(f'{count} {why}' for why, count in skipped.items())}]")


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(unicodedata.normalize("NFC", pattern), re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise Refused(f"The pattern is not a Python regular expression: {error}.") from None


def _named(files: Iterable[Found], glob: str, start: str) -> Iterator[Found]:
    """A glob with a slash may start at the session's folder or at the searched one."""
    globs = [unicodedata.normalize("NFC", glob.removeprefix("./"))]
    if braces := re.search(r"\{([^{}]*,[^{}]*)\}", globs[0]):
        globs = [globs[0].replace(braces[0], choice, 1) for choice in braces[1].split(",")]
    if glob.startswith("!"):
        globs.insert(0, "*")
    try:
        spec = GitIgnoreSpec.from_lines(globs, backend="simple")
    except (ValueError, re.error) as error:
        raise Refused(f"The glob is not valid: {error}.") from None
    test = any if not glob.startswith("!") else all
    for file in files:
        names = {file.name, file.name.removeprefix(f"{start}/")}
        if test(spec.match_file(unicodedata.normalize("NFC", name)) for name in names):
            yield file


def _contents(
    confinement: Confinement, files: Iterable[Found], skipped: Counter[str]
) -> Iterator[tuple[str, bytes]]:
    for file in files:
        try:
            status = os.lstat(file.path)
            if file.secret or confinement.is_private(status):
                skipped["that may hold secrets"] += 1
                continue
            if not stat.S_ISREG(status.st_mode):
                continue
            if status.st_size > FILE_BYTES:
                skipped[f"over {FILE_BYTES >> 20} MB"] += 1
                continue
            yield file.name, disk.read(file.path, FILE_BYTES)
        except (OSError, Refused):
            skipped["unreadable"] += 1


def _matches(
    contents: Iterable[tuple[str, bytes]], pattern: re.Pattern[str], limit: int, code_page: str
) -> Iterator[str]:
    for name, data in contents:
        parts = _parts(name, data, code_page)
        hits = (hit for label, text in parts for hit in _lines(label, text, pattern))
        yield from islice(hits, limit)
        if next(hits, None):
            yield f"[{name} has more matches. Give it as the path to see them.]"


def _parts(name: str, data: bytes, code_page: str) -> list[tuple[str, str]]:
    """The texts in a file, with their labels. Of a notebook, those are its cells' sources."""
    if name.lower().endswith(".ipynb"):
        try:
            cells = enumerate(json.loads(data)["cells"], 1)
            return [
                (f"{name}:cell {cell.get('id', number)}", "".join(cell["source"]))
                for number, cell in cells
            ]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            pass
    encoding = encoding_of(data, code_page)
    return [(name, data.decode(encoding, "replace").removeprefix("\ufeff"))] if encoding else []


def _lines(label: str, text: str, pattern: re.Pattern[str]) -> Iterator[str]:
    text = unicodedata.normalize("NFC", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    number, position = 1, 0
    while position < len(text) and (match := pattern.search(text, position)):
        start = text.rfind("\n", 0, match.start()) + 1
        if start == len(text):
            return
        end = text.find("\n", match.start())
        end = len(text) if end < 0 else end
        number += text.count("\n", position, start)
        left = max(start, min(match.start() - LINE_CHARACTERS // 4, end - LINE_CHARACTERS))
        right = min(end, left + LINE_CHARACTERS)
        yield f"{label}:{number}:{'…' * (left > start)}{text[left:right]}{'…' * (right < end)}"
        number, position = number + 1, end + 1


if __name__ == "__main__":
    try:
        main(*json.loads(sys.argv[1]))
    except (Refused, OSError) as problem:
        sys.exit(str(problem))
