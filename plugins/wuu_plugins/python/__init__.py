"""The `run_python` tool."""

from wuu_kernel.sdk import Content, Context, Execution, Preview, Review, ToolOutput

from .echo import echo_assignment


def setup(ctx: Context) -> None:
    kernels = ctx.require("jupyter.kernels", 1)

    async def review(code: str, execution: Execution) -> Review:
        return Review("run", Preview(text=code, language="python"))

    @ctx.tool(review=review, capability="code.python")
    async def run_python(code: str, execution: Execution) -> ToolOutput:
        """Run Python in the user's live session. Their variables are there, and yours persist.

        You get what it prints, the value of its last line, any traceback, and plots as images.
        """
        turn = execution.turn
        ran = await kernels.call(
            "execute", turn=turn, code=echo_assignment(code), language="python"
        )
        content = await kernels.call("report", tuple[Content, ...], turn=turn, ran=ran)
        return ToolOutput(content, is_error=ran["failed"])
