"""The `notebook.context` service: variables and cells, for people to send along with an input."""

from wuu_kernel.sdk import Attachment, Context, Text, ToolError

from .book import Place, Shelf
from .reading import read_cell
from .variables import Inspection, Variable

BUSY_SECONDS = 3.0
SUMMARY_SECONDS = 10.0


def offer(ctx: Context, shelf: Shelf) -> None:
    async def inspect(notebook: str, names: list[str], seconds: float) -> list[Variable]:
        inspection = Inspection(names)
        ran = await shelf.kernels.call(
            "peek", notebook=notebook, code=inspection.code, seconds=seconds
        )
        return inspection.read(ran)[1] if ran else []

    async def variables(notebook: str) -> list[Variable]:
        """The variables of a notebook's Python kernel, in brief. No kernel is started for this."""
        return await inspect(notebook, [], BUSY_SECONDS)

    async def variable(notebook: str, name: str) -> Attachment:
        """A bounded summary of one variable."""
        found = await inspect(notebook, [name], SUMMARY_SECONDS)
        if not found or not found[0].type:
            raise ToolError(f"The notebook's kernel has no variable {name}. Run its cell first.")
        return Attachment(name, (Text(found[0].summary),))

    async def cell(notebook: str, cell: str, session: str = "") -> Attachment:
        """A cell with its outputs and unsaved edits. The model of `session` may then edit it."""
        book = await shelf.at(Place(notebook), str(ctx.workspace))
        outline = await book.outline()
        id, content = await read_cell(shelf, book, outline, cell, session)
        return Attachment(f"{outline.describe(id).capitalize()} of {book.name}", tuple(content))

    ctx.provide("notebook.context", 1, variables, variable, cell)
