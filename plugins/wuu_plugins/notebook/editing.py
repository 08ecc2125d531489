"""The tools that make a notebook and change its cells. Each plans twice: to ask, and to act."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from wuu_kernel.sdk import Context, Execution, Preview, Review, Text, ToolError, ToolOutput

from . import sources, undoing
from .book import Book, Cell, Changed, Json, Outline, Shelf
from .running import outputs_now, run_and_report

TOP = "top"

_NEIGHBOURS = 20

Kind = Literal["code", "markdown"]


@dataclass(frozen=True)
class Plan:
    book: Book
    outline: Outline
    cell: Cell
    preview: Preview
    source: str = ""
    after: str | None = None

    @property
    def label(self) -> str:
        return self.outline.labels().get(self.cell.id, self.cell.id)

    def reversal(self, kind: str, **fields: object) -> Json:
        return {"kind": kind, "place": self.book.place, "id": self.cell.id, **fields}

    def done(self, text: str, reversal: Json) -> ToolOutput:
        return ToolOutput((Text(text),), preview=self.preview, undo=reversal)


def offer(ctx: Context, shelf: Shelf) -> None:
    async def review(plan: Callable[..., Awaitable[Plan]], **arguments: Any) -> Review:
        planned = await plan(**arguments)
        if arguments.get("run") and planned.cell.kind == "code":
            return Review("run", planned.preview)
        return Review("edit", planned.preview, scope="edit")

    editor, undo = Editor(shelf), partial(undoing.undo, shelf)
    ctx.add_tool(editor.insert_cell, review=partial(review, editor.plan_insert), undo=undo)
    ctx.add_tool(editor.edit_cell, review=partial(review, editor.plan_edit), undo=undo)
    ctx.add_tool(editor.delete_cell, review=partial(review, editor.plan_delete), undo=undo)
    ctx.add_tool(editor.move_cell, review=partial(review, editor.plan_move), undo=undo)
    ctx.add_tool(editor.create_notebook, review=editor.review_create, undo=undo)


class Editor:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    async def insert_cell(
        self,
        execution: Execution,
        source: str,
        run: bool = False,
        after: str = "",
        kind: Kind = "code",
        notebook: str = "",
    ) -> ToolOutput:
        """Add a cell at the end, or `after` a cell id or "top". With `run`, you get its outputs."""
        plan = await self.plan_insert(execution, source, run, after, kind, notebook)
        content: Json = {"cell_type": kind, "source": source, "metadata": {}}
        if kind == "code":
            content |= {"execution_count": None, "outputs": [], "metadata": {"trusted": True}}
        reversal = plan.reversal("insert", source=source, cell_type=kind)
        await execution.keep_undo(reversal, plan.preview)
        remark = await plan.book.change("insert", plan.cell.id, after=plan.after, content=content)
        done = plan.done(f"Inserted cell {plan.label}.{remark}", reversal)
        return await self._wrote(execution, plan, done, run and kind == "code")

    async def edit_cell(
        self,
        execution: Execution,
        cell: str,
        source: str,
        old: str = "",
        run: bool = False,
        notebook: str = "",
    ) -> ToolOutput:
        """Replace a cell that you have read with `source`, or only the text `old` in it."""
        plan = await self.plan_edit(execution, cell, source, old, run, notebook)
        run, before = run and plan.cell.kind == "code", plan.cell.source
        outputs = await outputs_now(plan.book, plan.cell.id) if run else None
        reversal = plan.reversal("edit", source=plan.source, before=before, outputs=outputs)
        await execution.keep_undo(reversal, plan.preview)
        try:
            remark = await plan.book.change(
                "edit", plan.cell.id, expected=before, source=plan.source
            )
        except Changed:
            await self._known(execution, cell, notebook, "edit")
            raise
        return await self._wrote(
            execution, plan, plan.done(f"Edited cell {plan.label}.{remark}", reversal), run
        )

    async def delete_cell(self, execution: Execution, cell: str, notebook: str = "") -> ToolOutput:
        """Delete a cell that you have read."""
        plan = await self.plan_delete(execution, cell, notebook)
        whole = await plan.book.cell(plan.cell.id)
        if whole.cut:
            raise ToolError("That cell holds too much to be restored. Ask the user to delete it.")
        above = plan.outline.above(plan.cell.id)[:_NEIGHBOURS]
        reversal = plan.reversal("delete", content=whole.content, above=above)
        await execution.keep_undo(reversal, plan.preview)
        remark = await plan.book.change("delete", plan.cell.id, expected=plan.cell.source)
        return plan.done(f"Deleted cell {plan.label}.{remark}", reversal)

    async def move_cell(
        self, execution: Execution, cell: str, after: str, notebook: str = ""
    ) -> ToolOutput:
        """Move a cell to `after` a cell id or "top"."""
        plan = await self.plan_move(execution, cell, after, notebook)
        above = plan.outline.above(plan.cell.id)[:_NEIGHBOURS]
        reversal = plan.reversal("move", source=plan.cell.source, after=plan.after, above=above)
        await execution.keep_undo(reversal, plan.preview)
        remark = await plan.book.change("move", plan.cell.id, after=plan.after)
        return plan.done(f"Moved cell {plan.label}.{remark}", reversal)

    async def create_notebook(
        self, execution: Execution, path: str, kernel: str = ""
    ) -> ToolOutput:
        """Create an empty .ipynb notebook. Its cells run in a kernel of its own."""
        turn = execution.turn
        book = await self._shelf.named(turn, path or ".")
        await book.service.call("create", place=book.place, kernel=kernel)
        await self._shelf.ledger.make(turn.session.id, book.place)
        how = "Name it in `notebook`." if "notebook" in turn.binding else "It is now the default."
        return ToolOutput(
            (Text(f"Created {book.name}. {how} run_python does not share its variables."),),
            preview=Preview(f"Create {book.name}"),
            undo={"kind": "create", "place": book.place},
        )

    async def review_create(self, execution: Execution, path: str, kernel: str = "") -> Review:
        book = await self._shelf.named(execution.turn, path or ".")
        await book.service.call("create", place=book.place, kernel=kernel, dry_run=True)
        return Review("edit", Preview(f"Create {book.name}"))

    async def plan_insert(
        self,
        execution: Execution,
        source: str,
        run: bool = False,
        after: str = "",
        kind: Kind = "code",
        notebook: str = "",
    ) -> Plan:
        sources.check(kind, "", source)
        book = await self._shelf.open(execution.turn, notebook)
        outline = await book.outline(writing=True)
        verb = "Insert and run" if run and kind == "code" else "Insert"
        preview = sources.diff(f"{verb} a {kind} cell in {book.name}", None, source)
        cell = Cell(secrets.token_hex(4), kind, source)
        return Plan(book, outline, cell, preview, source, _anchor(outline, after))

    async def plan_edit(
        self,
        execution: Execution,
        cell: str,
        source: str,
        old: str = "",
        run: bool = False,
        notebook: str = "",
    ) -> Plan:
        book, outline, found = await self._known(execution, cell, notebook, "edit")
        if run := run and found.kind == "code":
            await book.check(found, "run")
        new = sources.rewritten(found.source, source, old)
        sources.check(found.kind, found.source, new)
        title = f"{'Edit and run' if run else 'Edit'} {outline.describe(found.id)} of {book.name}"
        preview = await asyncio.to_thread(sources.diff, title, found.source, new)
        return Plan(book, outline, found, preview, new)

    async def plan_delete(self, execution: Execution, cell: str, notebook: str = "") -> Plan:
        book, outline, found = await self._known(execution, cell, notebook, "delete")
        title = f"Delete {outline.describe(found.id)} of {book.name}"
        return Plan(book, outline, found, sources.diff(title, found.source, None))

    async def plan_move(
        self, execution: Execution, cell: str, after: str, notebook: str = ""
    ) -> Plan:
        book = await self._shelf.open(execution.turn, notebook)
        outline = await book.outline(writing=True)
        found, anchor = outline.find(cell), _anchor(outline, after)
        await book.check(found, "move")
        if anchor == found.id:
            raise ToolError("A cell cannot go after itself.")
        target = f"below {outline.describe(anchor)}" if anchor else "to the top"
        title = f"Move {outline.describe(found.id)} of {book.name} {target}"
        preview = sources.diff(title, found.source, found.source)
        return Plan(book, outline, found, preview, after=anchor)

    async def _known(
        self, execution: Execution, id: str, notebook: str, action: Literal["edit", "delete"]
    ) -> tuple[Book, Outline, Cell]:
        """A cell whose source is the one that the model last read or wrote."""
        session, ledger = execution.turn.session.id, self._shelf.ledger
        book = await self._shelf.open(execution.turn, notebook)
        outline = await book.outline(writing=True)
        cell = outline.find(id)
        await book.check(cell, action)
        current = await ledger.is_current(session, cell.id, cell.source)
        if current or not cell.source.strip():
            return book, outline, cell
        ledger.show(session, {cell.id: cell.source})
        why = (
            "You have not read that cell"
            if current is None
            else "The cell has changed since you read it"
        )
        raise ToolError(f"{why}, so it was left alone. It is now:\n{sources.readable(cell.source)}")

    async def _wrote(
        self, execution: Execution, plan: Plan, done: ToolOutput, run: bool
    ) -> ToolOutput:
        await self._shelf.ledger.know(execution.turn.session.id, {plan.cell.id: plan.source})
        if not run:
            return done
        return await run_and_report(
            self._shelf, execution, plan.book, plan.cell.id, plan.source, done
        )


def _anchor(outline: Outline, after: str) -> str | None:
    """The end is above any empty cells there, which is where people leave their cursor."""
    if after:
        return None if after == TOP else outline.find(after).id
    return next((cell.id for cell in reversed(outline.cells) if cell.source.strip()), None)
