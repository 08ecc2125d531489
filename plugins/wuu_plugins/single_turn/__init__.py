"""A driver that gives one answer and uses no tools."""

from wuu_kernel.sdk import Context, Driver, DriverDescriptor, Run


class SingleTurn(Driver):
    descriptor = DriverDescriptor(
        "single-turn", "Chat", "One answer, with no tools.", uses_tools=False
    )

    async def start(self, run: Run) -> None:
        while run.answer is None:
            await run.step(allow_calls=False)


def setup(ctx: Context) -> None:
    ctx.driver(SingleTurn())
