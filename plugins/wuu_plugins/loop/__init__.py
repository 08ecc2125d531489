"""The default driver: ask the model, run its calls, and repeat until it answers."""

from wuu_kernel.sdk import Context, Driver, DriverDescriptor, Run


class Loop(Driver):
    descriptor = DriverDescriptor("default", "Agent", "Uses tools until the work is done.")

    async def start(self, run: Run) -> None:
        # The log holds all of this loop's state, so resuming is the same as starting.
        while run.answer is None or not await run.may_stop():
            await run.take_steering()
            await run.step()


def setup(ctx: Context) -> None:
    ctx.driver(Loop())
