"""What a driver may do to its turn. Each operation keeps the host's guarantees by itself."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import msgspec

from wuu_kernel import limits
from wuu_kernel.api import hooks
from wuu_kernel.errors import ProtocolViolation
from wuu_kernel.gateways import outputs, provider, tools
from wuu_kernel.records.content import ToolResult
from wuu_kernel.records.events import InputSteered, NoteAdded, PluginEvent
from wuu_kernel.records.models import Reply
from wuu_kernel.records.sessions import Checkpoint, Origin
from wuu_kernel.sessions.active import ActiveTurn
from wuu_kernel.store import writing

T = TypeVar("T")


class Driving:
    """One operation runs at a time, in a task of the host's. So a driver that is swapped, hangs or
    ignores cancellation neither cuts a call short nor keeps one alive past Stop."""

    def __init__(self, turn: ActiveTurn) -> None:
        self.checkpoint = turn.claim.work.checkpoint
        self.operation: asyncio.Task[Any] | None = None
        self.origin = Origin("host")
        self.version = 0
        self.in_step = True
        """False when Stop came between the store's taking in steering and the history's."""
        self._turn = turn

    async def request(self, allow_calls: bool) -> Reply:
        return await self._alone(lambda: provider.request(self._turn, allow_calls))

    async def run(self, calls: tuple[str, ...]) -> tuple[ToolResult, ...]:
        return await self._alone(lambda: tools.run_calls(self._turn, calls))

    def skip(self, calls: tuple[str, ...], reason: str) -> None:
        self._check_idle()
        for call in tools.open_calls(self._turn, calls):
            self._turn.journal.append(outputs.plain(call.id, "not_run", f"Not run: {reason}"))

    async def take_steering(self) -> int:
        self._check_between_steps()
        return await self._alone(self._join) if self._turn.standing.work.steering else 0

    async def may_stop(self) -> bool:
        if await self.take_steering():
            return False
        if hooks.STOPPING.name not in self._turn.catalog().hooks:
            return True
        return await self._alone(self._ask_hooks_to_stop)

    def note(self, text: str) -> None:
        self._check_between_steps()
        count_plugin_event(self._turn, text)
        self._turn.journal.append(NoteAdded(self.origin, text))

    def save_checkpoint(self, state: Any, note: str | None) -> None:
        journal = self._turn.journal
        checkpoint = journal.scrubber.record(Checkpoint(self.version, state))
        size = len(msgspec.json.encode(checkpoint))
        limits.check("The checkpoint", size, limits.STORED_VALUE_BYTES, "bytes")
        if note is not None:
            self.note(note)
        self.checkpoint = journal.batch.checkpoint = checkpoint
        journal.linger()

    async def _join(self) -> int:
        turn = self._turn
        self.in_step = False
        joined = await turn.journal.write(writing.join)
        self.in_step = True
        turn.history.inputs |= joined
        for id in joined:
            turn.history.apply(turn.claim.turn.id, InputSteered(id))
        return len(joined)

    async def _ask_hooks_to_stop(self) -> bool:
        text = self._turn.history.answer or ""
        decision = await self._turn.decide(hooks.STOPPING, lambda ref: hooks.Stopping(ref, text))
        if decision:
            self._turn.journal.append(NoteAdded(decision[0].origin, decision[1].text))
        return decision is None

    async def _alone(self, operation: Callable[[], Awaitable[T]]) -> T:
        async def run() -> T:
            return await operation()

        self._check_idle()
        self.operation = task = asyncio.create_task(run())
        task.add_done_callback(lambda _: task.cancelled() or task.exception())
        return await asyncio.shield(task)

    def _check_idle(self) -> None:
        if self.operation and not self.operation.done():
            raise ProtocolViolation("A driver does one thing at a time. Wait for the last one.")

    def _check_between_steps(self) -> None:
        self._check_idle()
        if self._turn.history.open_calls:
            raise ProtocolViolation("Nothing may come between a call and its result.")


def emit(turn: ActiveTurn, event: PluginEvent) -> None:
    event = turn.journal.scrubber.record(event)
    count_plugin_event(turn, event)
    turn.journal.append(event)


def count_plugin_event(turn: ActiveTurn, content: PluginEvent | str) -> None:
    size = len(content if isinstance(content, str) else msgspec.json.encode(content))
    limits.check("The event", size, limits.STORED_VALUE_BYTES, "bytes")
    limits.check("The turn", turn.plugin_events + 1, limits.PLUGIN_EVENTS_PER_TURN, "plugin events")
    turn.plugin_events += 1
