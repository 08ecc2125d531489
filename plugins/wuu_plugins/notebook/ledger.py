"""What each session's model has read, and what its user was shown. Both outlive the host."""

import hashlib
from collections.abc import Mapping
from typing import Any

from wuu_kernel.sdk import Context, Execution, Lifecycle, hooks

_REMEMBERED_CELLS = 5000


class Ledger:
    def __init__(self, ctx: Context) -> None:
        self._storage = ctx.storage
        self._on_the_way: dict[str, dict[str, str]] = {}
        ctx.hook(hooks.SESSION_LIFECYCLE)(self._forget)

    def show(self, session: str, sources: Mapping[str, str]) -> None:
        """These count as read from the next step on: the calls of this one were made without."""
        self._on_the_way.setdefault(session, {}).update(sources)

    async def deliver(self, session: str) -> None:
        if sources := self._on_the_way.pop(session, None):
            await self.know(session, sources)

    async def know(self, session: str, sources: Mapping[str, str]) -> None:
        def extended(known: dict[str, str] | None) -> dict[str, str]:
            older = [entry for entry in (known or {}).items() if entry[0] not in sources]
            newer = [(id, _digest(source)) for id, source in sources.items()]
            return dict([*older, *newer][-_REMEMBERED_CELLS:])

        for id in sources:
            self._on_the_way.get(session, {}).pop(id, None)
        await self._storage.update(f"{session}/read", extended)

    async def is_current(self, session: str, id: str, source: str) -> bool | None:
        """Whether this is the source that the model knows. None if it knows none."""
        known = (await self._storage.get(f"{session}/read")).value or {}
        return known[id] == _digest(source) if id in known else None

    async def pin(self, execution: Execution, source: str) -> bool:
        """Whether a call's cell has the source with which the call first found it.

        A call is reviewed again after a restart, while its approval still shows the first source.
        """
        key, call = f"{execution.turn.session.id}/pinned", [execution.turn.turn, execution.call]
        pinned = (await self._storage.get(key)).value
        if pinned and pinned["call"] == call:
            return bool(pinned["source"] == _digest(source))
        await self._storage.put(key, {"call": call, "source": _digest(source)})
        return True

    async def made(self, session: str) -> Any:
        return (await self._storage.get(f"{session}/made")).value

    async def make(self, session: str, place: object) -> None:
        await self._storage.put(f"{session}/made", place)

    async def _forget(self, news: Lifecycle) -> None:
        if news.kind == "session.deleted":
            self._on_the_way.pop(news.session.id, None)
            for stored in await self._storage.list(f"{news.session.id}/"):
                await self._storage.put(stored.key, None)


def _digest(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:32]
