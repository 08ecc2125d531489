"""A consumer. It names the service, and not the plugin that provides it."""

from wuu_kernel.sdk import Context


def setup(ctx: Context) -> None:
    units = ctx.require("kitchen.units", 1)

    @ctx.tool(read_only=True)
    async def scale_ingredient(amount: float, unit: str, factor: float) -> str:
        """Scale an ingredient's weight, and give it in grams.

        Args:
            unit: g, oz or lb.
        """
        grams = await units.call("to_grams", float, amount=amount, unit=unit)
        return f"{grams * factor:.0f} g"
