"""Replaces the older part of a crowded history with a summary."""

from collections.abc import Iterator
from pathlib import Path

from wuu_kernel.sdk import (
    AssistantMessage,
    Context,
    Message,
    ProviderError,
    ToolMessage,
    calls_of,
    driving,
    events,
    hooks,
    text_of,
)

_SYSTEM = (Path(__file__).parent / "summarise.md").read_text(encoding="utf-8").strip()

# Shares of the window: what stays word for word, and what one request for a summary may hold.
_KEPT = 0.25
_READ = 0.5
_CHARACTERS_PER_TOKEN = 3
_ATTEMPTS = 3


async def compact(ctx: Context, crowding: hooks.Crowding) -> hooks.Compaction | None:
    window = crowding.context_window or crowding.tokens
    if crowding.overflowed:
        window = min(window, crowding.tokens)
    cut = _cut(crowding, window)
    if cut is None:
        return None
    entries = [entry for message in crowding.messages[:cut] for entry in _entries(message)]
    system = "\n".join((_SYSTEM, *(f"Also keep: {wish}" for wish in crowding.keep)))
    room = int(window * _READ * _CHARACTERS_PER_TOKEN)
    for attempt in range(1, _ATTEMPTS + 1):
        aside = events.Aside(system, _fitted(entries, room))
        try:
            reply = await ctx.call(driving.RequestAside(crowding.turn.execution, aside))
            # Notes that were cut off beat a session that cannot go on. A refusal is no notes.
            usable = reply.stop == "end" or (reply.stop == "length" and crowding.overflowed)
            return hooks.Compaction(reply.text, cut) if usable else None
        except ProviderError as error:
            if error.fault != "overflow" or attempt == _ATTEMPTS:
                raise
            room //= 2
    return None


def _cut(crowding: hooks.Crowding, window: int) -> int | None:
    """Keep as many of the latest messages as fit their share, and at least the last exchange.

    That goes too only when it cannot fit at all, or nothing else would get the session going again.
    """
    sizes, last = crowding.sizes, len(crowding.messages)
    after = [0] * (last + 1)
    for position in reversed(range(last)):
        after[position] = after[position + 1] + sizes[position]
    inner = [cut for cut in crowding.cuts if cut < last]
    cut = next((each for each in inner if after[each] <= window * _KEPT), inner[-1] if inner else 0)
    if after[0] - after[cut] >= window / 10:
        return cut
    return last if crowding.overflowed and last in crowding.cuts else None


def _entries(message: Message) -> Iterator[str]:
    if isinstance(message, ToolMessage):
        for result in message.results:
            yield f"Result ({result.outcome}): {text_of(result.content)}"
    elif isinstance(message, AssistantMessage):
        if text := text_of(message.parts):
            yield f"Agent: {text}"
        for call in calls_of(message.parts):
            yield f"Call of {call.name}: {call.arguments}"
    else:
        yield f"User: {text_of(message.content)}"


def _fitted(entries: list[str], room: int) -> str:
    """Shorten the longest entries first, so that what people said survives bulky output."""
    left, limit = room, room
    for shorter, length in enumerate(sorted(map(len, entries))):
        if length * (len(entries) - shorter) > left:
            limit = left // (len(entries) - shorter)
            break
        left -= length
    return _shortened("\n".join(_shortened(entry, max(limit, 80)) for entry in entries), room)


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]} […] {text[-limit // 2 :]}"
