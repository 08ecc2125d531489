"""A notebook, as the `jupyter.notebooks` service shows it."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from wuu_kernel.sdk import Context, Service, ToolError, TurnRef

from .ledger import Ledger

Json = dict[str, Any]

_SHORT_ID = 8
_LONG_ID = 16

_OBJECTIONS = {
    "missing": "The user has just deleted a cell that this needs. Read the notebook again.",
    "changed": "The user has just changed that cell. Read it again.",
    "running": "That cell is running or queued.",
    "focused": "The user has their cursor in that cell.",
}


class Changed(ToolError):
    """The cell is no longer as the change expects."""


@dataclass(frozen=True)
class Place:
    path: str
    since: float | None = None


@dataclass(frozen=True)
class Cell:
    id: str
    kind: str
    source: str
    tags: tuple[str, ...] = ()
    editable: bool = True
    deletable: bool = True
    count: int | None = None
    shows: tuple[str, ...] = ()
    running: bool = False


@dataclass(frozen=True)
class Outline:
    language: str
    lasting_ids: bool
    cells: tuple[Cell, ...]

    def find(self, id: str) -> Cell:
        """By its id, or by the start of it that `labels` gives."""
        exact = [cell for cell in self.cells if cell.id == id]
        found = exact or [cell for cell in self.cells if cell.id[:_SHORT_ID] == id]
        if len(found) != 1:
            raise ToolError(f"There is no cell {id!r}. read_notebook lists the cells' ids.")
        return found[0]

    def labels(self) -> dict[str, str]:
        """What the model calls each cell. JupyterLab's ids are long, and their starts will do."""
        starts = Counter(cell.id[:_SHORT_ID] for cell in self.cells)
        return {
            id: id[:_SHORT_ID] if len(id) > _LONG_ID and starts[id[:_SHORT_ID]] == 1 else id
            for id in (cell.id for cell in self.cells)
        }

    def describe(self, id: str) -> str:
        """For people, who count from 1."""
        return f"cell {len(self.above(id)) + 1}"

    def above(self, id: str) -> list[str]:
        """The ids of the cells above one, the nearest first."""
        ids = [cell.id for cell in self.cells]
        return ids[: ids.index(id)][::-1]


@dataclass(frozen=True)
class Whole:
    """`cut` means that the outputs were too large to be fetched in full."""

    content: Json
    cut: bool


@dataclass(frozen=True)
class Book:
    """`name` is for people and the model. The service follows `place` through renames."""

    service: Service = field(repr=False)
    place: Place
    name: str

    async def outline(self, *, writing: bool = False) -> Outline:
        return await self.service.call("outline", Outline, place=self.place, writing=writing)

    async def cell(self, id: str) -> Whole:
        return await self.service.call("cell", Whole, place=self.place, id=id)

    async def check(self, cell: Cell, action: Literal["edit", "delete", "move", "run"]) -> None:
        await self.service.call("check", cell=cell, action=action)
        if cell.running and action != "edit":
            raise ToolError(_OBJECTIONS["running"])

    async def change(self, kind: str, id: str, **fields: Any) -> str:
        """Returns a remark if the change could not be saved."""
        change = {"type": kind, "id": id, **fields}
        applied = await self.service.call("change", place=self.place, change=change)
        if (verdict := applied["verdict"]) != "done":
            error = Changed if verdict == "changed" else ToolError
            raise error(f"{_OBJECTIONS[verdict]} Nothing was changed.")
        return f" It is only in the user's tab. {applied['unsaved']}" if applied["unsaved"] else ""


class Shelf:
    """Finds the notebook that a call means."""

    def __init__(self, ctx: Context) -> None:
        self.notebooks = ctx.require("jupyter.notebooks", 1)
        self.kernels = ctx.require("jupyter.kernels", 1)
        self.ledger = Ledger(ctx)

    async def bound(self, turn: TurnRef) -> Book | None:
        return await self.named(turn, "") if "notebook" in turn.binding else None

    async def named(self, turn: TurnRef, path: str) -> Book:
        place = await self.notebooks.call("locate", Place, turn=turn, path=path)
        return await self.at(place, turn.session.folder)

    async def usual(self, turn: TurnRef) -> Book | None:
        """The turn's notebook. Failing that, the one that the session last made."""
        if book := await self.bound(turn):
            return book
        place = await self.ledger.made(turn.session.id)
        return await self.at(Place(**place), turn.session.folder) if place else None

    async def open(self, turn: TurnRef, path: str) -> Book:
        if book := await (self.named(turn, path) if path else self.usual(turn)):
            return book
        raise ToolError("No notebook is open. Name one in `notebook`, or use create_notebook.")

    async def at(self, place: Place, folder: str) -> Book:
        place = await self.notebooks.call("find", Place, place=place)
        path, inside = Path(place.path), os.path.realpath(folder)
        name = path.relative_to(inside) if path.is_relative_to(inside) else path
        return Book(self.notebooks, place, name.as_posix())
