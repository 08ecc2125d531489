"""What each session's model has read, and what its user was shown. Both outlive the host."""

from dataclasses import dataclass

from wuu_kernel.sdk import Context, Execution, Lifecycle, hooks

from .folder import version_of


@dataclass(frozen=True)
class Seen:
    """The model has had this version's first `lines` lines, which may be the `whole` of it."""

    version: str
    lines: int = 0
    whole: bool = True


class Ledger:
    def __init__(self, ctx: Context) -> None:
        self._storage = ctx.storage
        ctx.hook(hooks.SESSION_LIFECYCLE)(self._forget)

    async def seen(self, execution: Execution, path: str) -> Seen | None:
        value = (await self._storage.get(_key(execution, path))).value
        return Seen(**value) if value else None

    async def saw(self, execution: Execution, path: str, seen: Seen) -> None:
        await self._storage.put(_key(execution, path), seen)

    async def saw_page(
        self, execution: Execution, path: str, version: str, page: range, total: int
    ) -> None:
        """`page` holds the indexes of the lines that were shown in full."""

        def extended(value: dict[str, object] | None) -> Seen:
            seen = Seen(**value) if value else None  # type: ignore[arg-type]
            if seen is None or seen.version != version:
                seen = Seen(version, 0, whole=False)
            lines = max(seen.lines, page.stop) if page.start <= seen.lines else seen.lines
            return Seen(version, lines, seen.whole or lines >= total)

        await self._storage.update(_key(execution, path), extended)

    async def pin(self, execution: Execution, state: str) -> bool:
        """Whether a call's file is in the state in which the call first found it.

        A call is reviewed again after a restart, while its approval still shows the first diff.
        One entry a session is enough, because a session's writes run one at a time.
        """
        key, call = f"{execution.turn.session.id}/pinned", [execution.turn.turn, execution.call]
        pinned = (await self._storage.get(key)).value
        if pinned and pinned["call"] == call:
            return bool(pinned["state"] == state)
        await self._storage.put(key, {"call": call, "state": state})
        return True

    async def _forget(self, news: Lifecycle) -> None:
        if news.kind == "session.deleted":
            for stored in await self._storage.list(f"{news.session.id}/"):
                await self._storage.put(stored.key, None)


def _key(execution: Execution, path: str) -> str:
    return f"{execution.turn.session.id}/{version_of(path.encode())[:32]}"
