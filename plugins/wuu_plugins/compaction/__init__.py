"""Keeps a session within the model's window: summaries of old turns, and long output on demand."""

from wuu_kernel.sdk import Context, Execution, hooks, sessions

from .summary import compact

_PAGE = 12_000


def setup(ctx: Context) -> None:
    ctx.require("sessions", 1)

    # Last, so that any other plugin's decision replaces this one.
    @ctx.hook(hooks.COMPACTION, priority=1000)
    async def summarise(crowding: hooks.Crowding) -> hooks.Compaction | None:
        return await compact(ctx, crowding)

    @ctx.tool(read_only=True, repeatable=True)
    async def read_output(execution: Execution, id: str, offset: int = 0) -> str:
        """Read a tool output that was cut, by its id, from a character offset."""
        turn, start = execution.turn, max(offset, 0)
        page = await ctx.call(
            sessions.ReadOutput(turn.session.id, id, start, _PAGE, turn.execution)
        )
        return (
            f"[Characters {start:,} to {start + len(page.text):,} of {page.length:,}]\n{page.text}"
        )
