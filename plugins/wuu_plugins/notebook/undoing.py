"""Reverting a call, unless the user has changed the same cell since."""

from wuu_kernel.sdk import ToolError, TurnRef, Undone

from .book import Book, Cell, Json, Outline, Place, Shelf

_EDITED = "It was edited after the agent's change."
_REMOVED = "It has been deleted since."


async def undo(shelf: Shelf, reversal: Json, turn: TurnRef) -> Undone:
    book = await shelf.at(Place(**reversal["place"]), turn.session.folder)
    subject = book.name if reversal["kind"] == "create" else f"A cell of {book.name}"
    try:
        if reversal["kind"] == "create":
            await book.service.call("remove", place=book.place)
            await shelf.ledger.make(turn.session.id, None)
            return Undone(f"Removed {book.name}.")
        outline = await book.outline(writing=True)
        cell = _find(outline, reversal)
        if cell:
            subject = f"{outline.describe(cell.id).capitalize()} of {book.name}"
        return Undone(
            f"{subject} {await _REVERTERS[reversal['kind']](book, outline, cell, reversal)}"
        )
    except ToolError as error:
        return Undone(f"{subject} was left as it is. {error}", reverted=False)


def _find(outline: Outline, reversal: Json) -> Cell | None:
    """A notebook without ids of its own gets other ones in each host, so its source must do."""
    found = [cell for cell in outline.cells if cell.id == reversal["id"]]
    if not found and not outline.lasting_ids:
        found = [cell for cell in outline.cells if cell.source == reversal.get("source")]
    return found[0] if len(found) == 1 else None


async def _uninsert(book: Book, outline: Outline, cell: Cell | None, reversal: Json) -> str:
    if cell is None:
        return "was already removed."
    if (cell.source, cell.kind, cell.tags) != (reversal["source"], reversal["cell_type"], ()):
        raise ToolError(_EDITED)
    await book.change("delete", cell.id, expected=cell.source)
    return "was removed."


async def _unedit(book: Book, outline: Outline, cell: Cell | None, reversal: Json) -> str:
    if cell is None:
        raise ToolError(_REMOVED)
    if cell.source not in (reversal["source"], reversal["before"]):
        raise ToolError(_EDITED)
    if cell.source != reversal["before"]:
        await book.change("edit", cell.id, expected=cell.source, source=reversal["before"])
    restored = await _restore_outputs(book, cell, reversal)
    return "has its earlier source and outputs." if restored else "has its earlier source."


async def _undelete(book: Book, outline: Outline, cell: Cell | None, reversal: Json) -> str:
    if cell:
        return "is there already."
    after = _nearest(outline, reversal["above"])
    await book.change("insert", reversal["id"], after=after, content=reversal["content"])
    return "was put back."


async def _unmove(book: Book, outline: Outline, cell: Cell | None, reversal: Json) -> str:
    if cell is None:
        raise ToolError(_REMOVED)
    now, home = next(iter(outline.above(cell.id)), None), _nearest(outline, reversal["above"])
    if now not in (home, reversal["after"]):
        raise ToolError("The cells around it have changed since.")
    await book.change("move", cell.id, after=home)
    return "was moved back."


async def _unrun(book: Book, outline: Outline, cell: Cell | None, reversal: Json) -> str:
    if cell is None:
        raise ToolError(_REMOVED)
    if reversal["outputs"] is None:
        raise ToolError("Its earlier outputs were too large to keep.")
    if not await _restore_outputs(book, cell, reversal):
        raise ToolError("It has been run or cleared since.")
    return "has its earlier outputs."


async def _restore_outputs(book: Book, cell: Cell, reversal: Json) -> bool:
    if (earlier := reversal["outputs"]) is None or cell.running:
        return False
    if "ran" in reversal:
        ours = cell.count == reversal["ran"]
    else:  # The run never started, or was cut short, and then its last output says so.
        outputs = (await book.cell(cell.id)).content.get("outputs", [])
        if (cell.count, outputs) == (earlier["count"], earlier["outputs"]):
            return True
        ours = bool(outputs) and outputs[-1].get("ename") == "Unfinished"
    if ours:
        await book.change("outputs", cell.id, **earlier)
    return bool(ours)


def _nearest(outline: Outline, above: list[str]) -> str | None:
    """The nearest of these cells that is still there. With none left, the end must do."""
    ids = [cell.id for cell in outline.cells]
    return next((id for id in above if id in ids), ids[-1] if above and ids else None)


_REVERTERS = {
    "insert": _uninsert,
    "edit": _unedit,
    "delete": _undelete,
    "move": _unmove,
    "run": _unrun,
}
