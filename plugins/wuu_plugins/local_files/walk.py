"""The files of a folder that a person would search: those that git does not ignore."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from . import disk
from .places import Confinement, Refused

_NOISE = {".git", ".hg", ".ipynb_checkpoints", "__pycache__", "node_modules"}
_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_IGNORE_BYTES = 1024 * 1024


class Found(NamedTuple):
    """`name` is relative to the session's folder."""

    name: str
    path: str
    secret: bool


class _Rules:
    """The lines of one .gitignore. `base` is its folder's name: empty, or ending in a slash."""

    def __init__(self, base: str, lines: list[str]) -> None:
        self._base = base
        self._rules: list[tuple[re.Pattern[str], bool, bool]] = []
        for line in reversed(lines):
            with suppress(ValueError, re.error):  # Git passes over a bad line too.
                for rule in GitIgnoreSpec.from_lines([line], backend="simple").patterns:
                    if rule.regex and rule.include is not None:
                        by_name = "/" not in line.rstrip().rstrip("/")
                        self._rules.append((rule.regex, rule.include, by_name))
        # Most files match no line, which two expressions find out far sooner than hundreds.
        self._any_name, self._any_path = self._joined(by_name=True), self._joined(by_name=False)

    def ignores(self, parent: str, name: str) -> bool | None:
        """None if no line speaks of it. The names of folders end in a slash."""
        path = parent[len(self._base) :] + name
        if self._any_name.search(name) or self._any_path.search(path):
            for regex, ignored, by_name in self._rules:
                if regex.search(name if by_name else path):
                    return ignored
        return None

    def _joined(self, by_name: bool) -> re.Pattern[str]:
        sources = [regex.pattern for regex, _, kind in self._rules if kind == by_name]
        if by_name:
            sources = [source.replace("^(?:.+/)?", "^") for source in sources]
        return re.compile(re.sub(r"\(\?P<\w+>", "(?:", "|".join(sources) or "^(?!)"))


def walk(confinement: Confinement, start: Path) -> Iterator[Found]:
    """In order of name, following no links. `start` is searched even if it is ignored."""
    name, folder = confinement.name(start), confinement.folder
    if not start.is_dir():
        yield Found(name, str(start), False)
        return
    above = [each for each in start.parents if each.is_relative_to(folder)]
    rules: list[_Rules] = []
    for each in above:
        rules += _rules_at(confinement, _base(confinement, each), ".gitignore")
    rules += _rules_at(confinement, "", ".git/info/exclude")
    pending = [(str(start), _base(confinement, start), rules)]
    while pending:
        path, base, rules = pending.pop()
        try:
            with os.scandir(path) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            continue
        if path != str(start) and not _ENVIRONMENT.isdisjoint(entries):
            continue
        if ".gitignore" in entries:
            rules = _rules_at(confinement, base, ".gitignore") + rules
        below = []
        for name, entry in sorted(entries.items()):
            is_folder = entry.is_dir(follow_symlinks=False)
            if name in _NOISE or _is_ignored(rules, base, name + "/" * is_folder):
                continue
            secret = confinement.is_secret_entry(path, name, is_folder)
            if not is_folder:
                yield Found(base + name, entry.path, secret)
            elif secret:
                yield Found(f"{base}{name}/", entry.path, secret)
            else:
                with suppress(OSError):
                    if not confinement.is_private(os.lstat(entry.path)):
                        below.append((entry.path, f"{base}{name}/", rules))
        pending += reversed(below)


def _is_ignored(innermost_first: list[_Rules], parent: str, name: str) -> bool:
    for rules in innermost_first:
        if (ignored := rules.ignores(parent, name)) is not None:
            return ignored
    return False


def _base(confinement: Confinement, folder: Path) -> str:
    return "" if folder == confinement.folder else f"{confinement.name(folder)}/"


def _rules_at(confinement: Confinement, base: str, file: str) -> list[_Rules]:
    try:
        data = disk.read(confinement.resolve(f"./{base}{file}"), _IGNORE_BYTES)
    except (OSError, Refused):
        return []
    return [_Rules(base, data.decode("utf-8-sig", "surrogateescape").splitlines())]
