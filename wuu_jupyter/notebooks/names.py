"""Stable ids for cells, also where the notebook's own are missing or do not last.

A file older than nbformat 4.5 has no ids, and each tab that opens it makes up its own. Writing ids
into it would change every cell, so they are kept here, and found again by what the cells hold.
"""

import hashlib
import itertools
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple


class Named(NamedTuple):
    """`key` is what the cell's holder calls it."""

    id: str
    key: str
    source: str


POSITION = "#"
"""Starts the key of a cell that has nothing but its position."""


class Names:
    def __init__(self) -> None:
        self._known: list[Named] = []
        self._keys: dict[str, str] = {}
        self._holder: object = None

    def key(self, id: str) -> str:
        return self._keys.get(id, id)

    def expect(self, id: str, source: str) -> None:
        """A cell is being added or rewritten, and may next be seen by another holder."""
        known = next((at for at, each in enumerate(self._known) if each.id == id), None)
        if known is None:
            self._known.append(Named(id, id, source))
        else:
            self._known[known] = self._known[known]._replace(source=source)

    def assign(self, cells: Sequence[tuple[str, str]], holder: object, lasting: bool) -> list[str]:
        """The ids of a holder's cells, which are given as keys with their sources."""
        free = {each.id: each for each in self._known}
        by_key = {each.key: each.id for each in self._known if not each.key.startswith(POSITION)}
        ids: list[str | None] = []
        for key, _ in cells:
            found = free.pop(by_key.get(key, key), None)
            ids.append(found.id if found else None)
        # Where keys have lasted, a new key is a new cell, however much it looks like an old one.
        by_position = any(key.startswith(POSITION) for key, _ in cells)
        if by_position or not (lasting or (any(ids) and holder is self._holder)):
            self._recognise(cells, ids, free)
        taken = set(ids)
        self._known = []
        for id, (key, source) in zip(ids, cells, strict=True):
            if id is None:
                id = _fresh(source, taken) if key.startswith(POSITION) or key in taken else key
                taken.add(id)
            self._known.append(Named(id, key, source))
        self._keys = {each.id: each.key for each in self._known}
        self._holder = holder
        return [each.id for each in self._known]

    def _recognise(
        self, cells: Sequence[tuple[str, str]], ids: list[str | None], free: dict[str, Named]
    ) -> None:
        """By the same source in the same place, else by the source, else by the place."""
        order = [each.id for each in self._known]
        follower: dict[str | None, str] = dict(zip([None, *order], order, strict=False))
        by_source: defaultdict[str, deque[str]] = defaultdict(deque)
        for each in free.values():
            by_source[each.source].append(each.id)

        def in_place(at: int) -> Named | None:
            if at and ids[at - 1] is None:
                return None
            return free.get(follower.get(ids[at - 1] if at else None, ""))

        for at, (_, source) in enumerate(cells):
            if ids[at] is None:
                alike = by_source[source]
                if (there := in_place(at)) and there.source == source:
                    alike.remove(there.id)
                    alike.appendleft(there.id)
                if alike:
                    ids[at] = free.pop(alike.popleft()).id
        for at in range(len(cells)):
            if ids[at] is None and (there := in_place(at)):
                ids[at] = free.pop(there.id).id

    def reorder(self, order: Sequence[str]) -> None:
        """The holder's cells are now in this order, which tells apart those that are alike."""
        known = {each.id: each for each in self._known}
        self._known = [known[id] for id in order if id in known]


def _fresh(source: str, taken: set[str | None]) -> str:
    """It follows from the source, so that another process gives the cell the same one."""
    digest = hashlib.sha256(source.encode(errors="replace")).hexdigest()[:6]
    ids = (f"{digest}{number:02x}" for number in itertools.count())
    return next(id for id in ids if id not in taken)
