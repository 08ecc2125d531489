"""The agent's tools for notebooks and live variables, over Jupyter's two services."""

from pathlib import Path

from wuu_kernel.sdk import Context, hooks

from . import context, editing, reading, running, variables
from .book import Shelf

_PROMPT = (Path(__file__).parent / "prompt.md").read_text(encoding="utf-8")


def setup(ctx: Context) -> None:
    shelf = Shelf(ctx)
    for part in (reading, editing, running, variables, context):
        part.offer(ctx, shelf)
    ctx.prompt("notebooks", _PROMPT)

    @ctx.hook(hooks.PRE_STEP)
    async def name_notebook(ahead: hooks.StepAhead) -> hooks.Note | None:
        await shelf.ledger.deliver(ahead.turn.session.id)
        if (book := await shelf.bound(ahead.turn)) is None:
            return None
        return hooks.Note(f"The user's notebook is {book.name}.", key="notebook")
