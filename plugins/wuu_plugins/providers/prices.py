"""Cost and context window, from the list that ships with genai-prices. It is never fetched."""

import asyncio
import contextlib
import re
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from wuu_kernel.sdk import Reply, Usage

from .dialect import Target

VENDORS_OWN = re.compile(r"claude-|gpt-\d|o\d")


class _Listing(NamedTuple):
    context_window: int | None
    cost: Callable[[Usage], float]


class Prices:
    def __init__(self) -> None:
        self._listings: dict[Target, _Listing | None] = {}

    async def apply(self, reply: Reply, target: Target) -> Reply:
        if target not in self._listings:
            self._listings[target] = await asyncio.to_thread(_look_up, target)
        listing, usage = self._listings[target], reply.usage
        if listing is None:
            return reply
        if usage:
            with contextlib.suppress(ValueError):  # The server's counts do not add up.
                usage = replace(usage, cost=listing.cost(usage))
        return replace(reply, usage=usage, context_window=listing.context_window)


def _look_up(target: Target) -> _Listing | None:
    """By the service's address, or by name for a vendor's own model behind a gateway."""
    places: list[tuple[str | None, str | None]] = []
    if target.endpoint.url.startswith("https:"):
        places.append((None, target.endpoint.url))
    if target.prefix != "ollama" and VENDORS_OWN.match(target.model):
        places.append(("anthropic" if target.model.startswith("claude") else "openai", None))
    for vendor, url in places:
        with contextlib.suppress(LookupError):
            return _listing(target.model, vendor, url)
    return None


def _listing(name: str, vendor: str | None, url: str | None) -> _Listing:
    import genai_prices

    snapshot = genai_prices.data_snapshot.get_snapshot()
    provider, model = snapshot.find_provider_model(name, None, vendor, url)

    def cost(usage: Usage) -> float:
        counts = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cache_read_tokens,
            cache_write_tokens=usage.cache_write_tokens,
        )
        return float(model.calc_price(counts, provider).total_price)

    cost(Usage())  # The first calculation loads more.
    return _Listing(model.context_window, cost)
