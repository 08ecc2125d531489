"""A service: typed functions that other plugins call by name and major version."""

from typing import Literal

from wuu_kernel.sdk import Context, Origin

Unit = Literal["g", "oz", "lb"]

GRAMS: dict[Unit, float] = {"g": 1, "oz": 28.349523125, "lb": 453.59237}


def setup(ctx: Context) -> None:
    def to_grams(amount: float, unit: Unit, caller: Origin) -> float:
        """Convert a weight to grams."""
        ctx.log.info("%s asked about %s", caller.name, unit)
        return amount * GRAMS[unit]

    ctx.provide("kitchen.units", 1, to_grams)
