"""`run_cell`, and the running that inserting and editing share with it."""

from functools import partial

from wuu_kernel.sdk import (
    Content,
    Context,
    Execution,
    Preview,
    Review,
    Text,
    ToolError,
    ToolOutput,
    WuuError,
)

from . import undoing
from .book import Book, Cell, Json, Shelf
from .sources import readable


def offer(ctx: Context, shelf: Shelf) -> None:
    async def plan(execution: Execution, id: str, notebook: str) -> tuple[Book, Cell, Preview]:
        book = await shelf.open(execution.turn, notebook)
        outline = await book.outline(writing=True)
        cell = outline.find(id)
        await book.check(cell, "run")
        if cell.kind != "code":
            raise ToolError(f"That is a {cell.kind} cell, and only code cells run.")
        if not await shelf.ledger.pin(execution, cell.source):
            shelf.ledger.show(execution.turn.session.id, {cell.id: cell.source})
            raise ToolError(
                "The cell changed after this call was put to the user, so it was not run. "
                f"It is now:\n{readable(cell.source)}"
            )
        title = f"Run {outline.describe(cell.id)} of {book.name}"
        return book, cell, Preview(title, cell.source, outline.language.lower())

    async def review(execution: Execution, cell: str, notebook: str = "") -> Review:
        return Review("run", (await plan(execution, cell, notebook))[2])

    @ctx.tool(review=review, undo=partial(undoing.undo, shelf))
    async def run_cell(execution: Execution, cell: str, notebook: str = "") -> ToolOutput:
        """Run a code cell, and get its outputs."""
        book, found, preview = await plan(execution, cell, notebook)
        reversal = {"kind": "run", "place": book.place, "id": found.id, "source": found.source}
        reversal["outputs"] = await outputs_now(book, found.id)
        await execution.keep_undo(reversal, preview)
        before = ToolOutput(preview=preview, undo=reversal)
        return await run_and_report(shelf, execution, book, found.id, found.source, before)


async def outputs_now(book: Book, id: str) -> Json | None:
    """What it takes to put a cell's outputs back, unless they are too large to keep."""
    whole = await book.cell(id)
    return (
        None
        if whole.cut
        else {
            "count": whole.content.get("execution_count"),
            "outputs": whole.content.get("outputs", []),
            "trusted": whole.content.get("metadata", {}).get("trusted") is True,
        }
    )


async def run_and_report(
    shelf: Shelf, execution: Execution, book: Book, id: str, source: str, so_far: ToolOutput
) -> ToolOutput:
    """What the call has done `so_far` is reported, and can be undone, however the run ends."""
    turn, undo = execution.turn, so_far.undo
    content: tuple[Content, ...]
    try:
        run = await book.service.call("run", turn=turn, place=book.place, id=id, source=source)
    except WuuError as error:
        content, failed = (Text(str(error)),), True
    else:
        ran, notebook = run["ran"], run["notebook"]
        content = await shelf.kernels.call(
            "report", tuple[Content, ...], turn=turn, ran=ran, notebook=notebook
        )
        failed, undo = ran["failed"], undo | {"ran": run["count"]}
        if run["unsaved"]:
            content = (Text(f"[The outputs are not in the file. {run['unsaved']}]"), *content)
    return ToolOutput((*so_far.content, *content), failed, preview=so_far.preview, undo=undo)
