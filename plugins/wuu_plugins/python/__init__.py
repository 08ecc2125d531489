"""The `run_python` tool."""

import asyncio

from wuu_kernel.sdk import (
    Context,
    Execution,
    Lifecycle,
    Preview,
    Review,
    Session,
    Text,
    ToolOutput,
    hooks,
)

from .echo import echo_assignment
from .reading import read_outputs

LOST_STATE = (
    "[This is not the Python process of your earlier calls: the notebook kernel was restarted or "
    "changed. The variables and imports from those calls are gone.]"
)


def setup(ctx: Context) -> None:
    kernels = ctx.require("jupyter.kernels", 1)

    async def review(code: str, execution: Execution) -> Review:
        return Review("run", Preview(text=code, language="python"))

    @ctx.tool(review=review, capability="code.python")
    async def run_python(code: str, execution: Execution) -> ToolOutput:
        """Run Python in the user's live session. Their variables are there, and yours persist.

        You get what it prints, the value of its last line, any traceback, and plots as images.
        """
        ran = await kernels.call(
            "execute", turn=execution.turn, code=echo_assignment(code), language="python"
        )
        content = await asyncio.to_thread(read_outputs, ran["outputs"])
        if await moved(execution.turn.session, ran["instance"]):
            content = (Text(LOST_STATE), *content)
        return ToolOutput(content, is_error=ran["failed"])

    async def moved(session: Session, instance: str) -> bool:
        """Whether the conversation's last code ran in another process."""
        last = (await ctx.storage.get(session.id)).value
        if last == instance:
            return False
        await ctx.storage.put(session.id, instance)
        if last is None and session.forked_from:
            last = (await ctx.storage.get(session.forked_from)).value
        return last not in (None, instance)

    @ctx.hook(hooks.SESSION_LIFECYCLE)
    async def forget(news: Lifecycle) -> None:
        if news.kind == "session.deleted":
            await ctx.storage.put(news.session.id, None)
