"""One notebook, whoever holds it: the tab that was last edited, or else the file."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Literal, Protocol

from msgspec.structs import replace

from wuu_jupyter.notebooks.names import Names
from wuu_jupyter.notebooks.protocol import (
    CELL_BYTES,
    Applied,
    ApplyChange,
    CellChange,
    CellOutline,
    DeleteCell,
    EditCell,
    InsertCell,
    MoveCell,
    NotebookOutline,
    ReadCell,
    ReadOutline,
    Verdict,
    WholeCell,
)
from wuu_jupyter.notebooks.stored import Stored
from wuu_jupyter.notebooks.tabs import SAVING_SLOWNESS, Gone, Tab, Tabs
from wuu_kernel.errors import ToolError

PROTECTED_TAG = "protected"

Action = Literal["edit", "delete", "move", "run"]

_ACTIONS: dict[type, Action] = {EditCell: "edit", DeleteCell: "delete", MoveCell: "move"}
_ATTEMPTS = 4


class Shelf(Protocol):
    """Where the notebooks' files are."""

    tabs: Tabs

    def contents_path(self, path: str) -> str:
        """The contents manager's name for a file."""

    def stored(self) -> Stored: ...

    async def check_free(self, path: str) -> None:
        """Raise `ToolError` if somebody else may be holding the notebook."""


class Document:
    """`path` is real and absolute, and follows renames. Ids are those of `Names`."""

    def __init__(self, path: str, shelf: Shelf) -> None:
        self.path = path
        self.tab: Tab | None = None
        self.names = Names()
        self.lock = asyncio.Lock()
        self.file_lock = asyncio.Lock()
        self.stored = shelf.stored()
        self.running: set[str] = set()
        self._shelf = shelf

    async def outline(self, *, writing: bool = False) -> NotebookOutline:
        async with self.lock:
            outline = await self._look()
            if writing and self.tab is None:
                self.stored.check_writable(self._name)
                await self._shelf.check_free(self.path)
            return outline

    async def cell(self, id: str) -> WholeCell:
        """`id` may also be what the notebook's holder calls the cell."""
        async with self.lock:
            for _ in range(_ATTEMPTS):
                cells = (await self._look()).cells
                found = next((c.id for c in cells if id in (c.id, self.names.key(c.id))), None)
                if found is None:
                    raise ToolError(f"There is no cell {id} in {self._name}.")
                with suppress(Gone):
                    whole = await self._read(self.names.key(found))
                    return replace(whole, content=whole.content | {"id": found})
        raise self._unsteady()

    async def change(self, change: CellChange) -> Applied:
        """If a tab goes away in the middle, the next holder is asked, and nothing is done twice."""
        async with self.lock:
            for attempt in range(_ATTEMPTS):
                if not self._shelf.tabs.holding(self.path):
                    await self._shelf.check_free(self.path)
                cells = (await self._look()).cells
                if attempt and _is_made(change, cells):
                    return Applied("done")
                if verdict := _objection(change, cells):
                    return Applied(verdict)
                if isinstance(change, InsertCell):
                    self.names.expect(change.id, change.content["source"])
                with suppress(Gone):
                    applied = await self._apply(self._keyed(change))
                    if applied.verdict == "done":
                        self._remember(change, [cell.id for cell in cells])
                        self._shelf.tabs.changed(self.path, applied.version, self.tab)
                    return applied
        raise self._unsteady()

    @property
    def _name(self) -> str:
        return self._shelf.contents_path(self.path)

    async def _look(self) -> NotebookOutline:
        """Find the holder, and name its cells."""

        async def ask(tab: Tab) -> tuple[Tab, NotebookOutline] | None:
            with suppress(Gone):
                return tab, await tab.ask(self.path, ReadOutline)
            return None

        while True:
            path = self.path
            answers = await asyncio.gather(*map(ask, self._shelf.tabs.holding(path)))
            try:
                if held := list(filter(None, answers)):
                    self.tab, outline = max(held, key=lambda it: (it[1].edited, it[0] is self.tab))
                    outline = _heeding(outline, [it[1] for it in held if it[0] is not self.tab])
                    self.stored.forget()
                else:
                    self.tab, outline = None, await self.stored.outline(self._name)
                break
            except ToolError:
                await asyncio.sleep(0.05)  # The news of a rename comes just after it.
                if self.path == path:
                    raise
        keyed = [(cell.id, cell.source) for cell in outline.cells]
        ids = self.names.assign(keyed, self.tab or self.stored, outline.lasting_ids)
        cells = (
            replace(cell, id=id, running=cell.running or id in self.running)
            for id, cell in zip(ids, outline.cells, strict=True)
        )
        return replace(outline, cells=tuple(cells))

    async def _read(self, key: str) -> WholeCell:
        if self.tab:
            return await self.tab.ask(self.path, partial(ReadCell, id=key, limit=CELL_BYTES))
        return await self.stored.cell(self._name, key)

    async def _apply(self, change: CellChange) -> Applied:
        if self.tab:
            request = partial(ApplyChange, change=change)
            return await self.tab.ask(self.path, request, SAVING_SLOWNESS)
        async with self._shelf.tabs.turn_at(self.path):
            if await self.stored.is_stale(self._name):
                raise Gone
            return await self.stored.apply(self._name, change)

    def _keyed(self, change: CellChange) -> CellChange:
        if isinstance(change, InsertCell | MoveCell) and change.after:
            change = replace(change, after=self.names.key(change.after))
        return replace(change, id=self.names.key(change.id))

    def _remember(self, change: CellChange, order: list[str]) -> None:
        if isinstance(change, EditCell):
            self.names.expect(change.id, change.source)
        if isinstance(change, DeleteCell | MoveCell):
            order.remove(change.id)
        if isinstance(change, InsertCell | MoveCell):
            order.insert(order.index(change.after) + 1 if change.after else 0, change.id)
        self.names.reorder(order)

    def _unsteady(self) -> ToolError:
        return ToolError(f"{self._name} keeps changing hands, so this was given up. Read it again.")


def check_unprotected(cell: CellOutline, action: Action) -> None:
    allowed = {"edit": cell.editable, "delete": cell.editable and cell.deletable}.get(action, True)
    if not allowed or PROTECTED_TAG in (tag.lower() for tag in cell.tags):
        raise ToolError(
            f"The user has protected that cell, so you cannot {action} it. "
            "Work in other cells, or ask them."
        )


def _heeding(outline: NotebookOutline, others: Sequence[NotebookOutline]) -> NotebookOutline:
    """A cell that is protected or running in any tab counts as that, saved or not."""
    cells = {cell.id: cell for cell in outline.cells}
    for twin in (cell for other in others for cell in other.cells):
        if cell := cells.get(twin.id):
            cells[cell.id] = replace(
                cell,
                tags=tuple(dict.fromkeys(cell.tags + twin.tags)),
                editable=cell.editable and twin.editable,
                deletable=cell.deletable and twin.deletable,
                running=cell.running or twin.running,
            )
    return replace(outline, cells=tuple(cells.get(cell.id, cell) for cell in outline.cells))


def _objection(change: CellChange, cells: Sequence[CellOutline]) -> Verdict | None:
    known = {cell.id: cell for cell in cells}
    if isinstance(change, InsertCell | MoveCell) and change.after not in (None, *known):
        return "missing"
    if isinstance(change, InsertCell):
        return "changed" if change.id in known else None
    if change.id not in known:
        return "missing"
    cell = known[change.id]
    if isinstance(change, EditCell | DeleteCell | MoveCell):
        check_unprotected(cell, _ACTIONS[type(change)])
        if isinstance(change, MoveCell) and change.after == change.id:
            return "changed"
        return "running" if cell.running and not isinstance(change, EditCell) else None
    return None if cell.kind == "code" else "changed"


def _is_made(change: CellChange, cells: Sequence[CellOutline]) -> bool:
    """Moves and outputs come out the same when they are repeated."""
    cell = next((cell for cell in cells if cell.id == change.id), None)
    match change:
        case InsertCell():
            return cell is not None
        case EditCell():
            return cell is not None and cell.source == change.source
        case DeleteCell():
            return cell is None
    return False
