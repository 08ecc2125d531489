"""What a plugin implements to decide how a turn runs, and the gateways that it works through."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from wuu_kernel.api import driving
from wuu_kernel.api.guest import Drive
from wuu_kernel.records.content import ToolCall, ToolResult
from wuu_kernel.records.models import Reply
from wuu_kernel.records.plugins import DriverDescriptor
from wuu_kernel.records.sessions import Checkpoint
from wuu_kernel.rpc.calls import Link


class Run:
    """One turn, as its driver sees it. Each method is a call of `wuu_kernel.api.driving`."""

    def __init__(self, drive: Drive, link: Link) -> None:
        self.turn = drive.turn
        self.answered = drive.answered
        """Whether the history ends in an answer that called no tool."""
        self._execution = drive.turn.execution
        self._link = link

    async def request(self, *, allow_calls: bool = True) -> Reply:
        reply = await self._link.call(driving.RequestModel(self._execution, allow_calls))
        self.answered = not reply.calls
        return reply

    async def run(self, calls: Iterable[ToolCall]) -> tuple[ToolResult, ...]:
        return await self._link.call(driving.RunCalls(self._execution, _ids(calls)))

    async def skip(self, calls: Iterable[ToolCall], reason: str) -> None:
        await self._link.call(driving.SkipCalls(self._execution, _ids(calls), reason))

    async def take_steering(self) -> int:
        taken = await self._link.call(driving.TakeSteering(self._execution))
        self.answered = self.answered and not taken
        return taken

    async def may_stop(self) -> bool:
        stop = await self._link.call(driving.AskToStop(self._execution))
        self.answered = self.answered and stop
        return stop

    async def note(self, text: str) -> None:
        await self._link.call(driving.AddNote(self._execution, text))
        self.answered = False

    async def checkpoint(self, state: Any) -> None:
        await self._link.call(driving.SaveCheckpoint(self._execution, state))

    async def emit(self, name: str, data: Any = None, text: str = "") -> None:
        await self._link.call(driving.EmitEvent(self._execution, name, data, text))


class Driver(ABC):
    """The turn completes when `start` or `resume` returns, and fails when it raises."""

    descriptor: DriverDescriptor

    @abstractmethod
    async def start(self, run: Run) -> None:
        """Work on a new input, which is already in the history."""

    async def resume(self, run: Run, checkpoint: Checkpoint | None) -> None:
        """Go on after a crash or an upgrade. Every call has its result by now.

        Raise `CheckpointRefused` rather than guess at a checkpoint of another version.
        """
        await self.start(run)

    def deliver(self, run: Run) -> None:  # noqa: B027
        """A steering input waits. Take it with `run.take_steering` when it suits."""

    async def cancel(self, run: Run) -> None:  # noqa: B027
        """The turn was stopped, and its task cancelled. Stop any work that outlives that task."""

    async def shutdown(self) -> None:  # noqa: B027
        """The plugin is on its way out, and drives no turn any more."""


def _ids(calls: Iterable[ToolCall]) -> tuple[str, ...]:
    return tuple(call.id for call in calls)
