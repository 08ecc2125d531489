"""Run `wuu plugin dev` on this folder, change something here or in desktop.js, and save."""

from wuu_kernel.sdk import Context, Invocation


def setup(ctx: Context) -> None:
    ctx.prompt("rules", "When the user accepts a run, record it with count_run.")

    def show(count: int) -> str:
        return f"{ctx.options['label']}: {count}"

    @ctx.on_request
    @ctx.tool
    async def count_run() -> str:
        """Add one accepted run to this workspace's counter."""
        stored = await ctx.storage.update("count", lambda count: (count or 0) + ctx.options["step"])
        await ctx.publish("counted", stored.value)
        return show(stored.value)

    @ctx.command
    async def reset(invocation: Invocation) -> str:
        """Reset the counter."""
        await ctx.storage.put("count", None)
        await ctx.publish("counted", 0)
        return show(0)

    @ctx.on_request
    async def read() -> str:
        return show((await ctx.storage.get("count")).value or 0)
