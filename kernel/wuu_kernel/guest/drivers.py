"""What a plugin implements to decide how a turn runs, and the gateways that it works through."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from wuu_kernel.api import driving
from wuu_kernel.api.guest import Drive
from wuu_kernel.errors import ProviderError
from wuu_kernel.records.content import ToolCall, ToolResult
from wuu_kernel.records.models import Reply
from wuu_kernel.records.plugins import DriverDescriptor
from wuu_kernel.records.sessions import Checkpoint
from wuu_kernel.rpc.calls import Link


class Run:
    """One turn, as its driver sees it. Each method is a call of `wuu_kernel.api.driving`."""

    def __init__(self, drive: Drive, link: Link) -> None:
        self.turn = drive.turn
        self.answer = drive.answer
        """The model's last words, if the history ends in a reply that called no tool."""
        self._worked = drive.resume
        self._execution = drive.turn.execution
        self._link = link

    async def request(self, *, allow_calls: bool = True) -> Reply:
        reply = await self._link.call(driving.RequestModel(self._execution, allow_calls))
        self.answer = None if reply.calls else reply.text
        return reply

    async def step(self, *, allow_calls: bool = True) -> Reply:
        """Request, and run the calls. A reply that stops short of an answer fails the turn."""
        reply = await self.request(allow_calls=allow_calls)
        if reply.calls:
            self._worked = True
            await self.run(reply.calls)
        elif reply.stop == "pause":
            await self.note("Go on.")
        elif reply.stop == "length":
            raise ProviderError("The answer was cut off at the model's limit on output.")
        elif reply.stop == "refusal" and not reply.text:
            raise ProviderError("The model refused to answer.")
        elif reply.stop not in ("end", "refusal"):
            raise ProviderError(f"The model stopped early: {reply.raw_stop or reply.stop}.")
        elif not (reply.text or self._worked):
            raise ProviderError("The model's answer was empty.")
        return reply

    async def run(self, calls: Iterable[ToolCall]) -> tuple[ToolResult, ...]:
        return await self._link.call(driving.RunCalls(self._execution, _ids(calls)))

    async def skip(self, calls: Iterable[ToolCall], reason: str) -> None:
        await self._link.call(driving.SkipCalls(self._execution, _ids(calls), reason))

    async def take_steering(self) -> int:
        taken = await self._link.call(driving.TakeSteering(self._execution))
        self.answer = None if taken else self.answer
        return taken

    async def may_stop(self) -> bool:
        stop = await self._link.call(driving.AskToStop(self._execution))
        self.answer = self.answer if stop else None
        return stop

    async def note(self, text: str) -> None:
        await self._link.call(driving.AddNote(self._execution, text))
        self.answer = None

    async def checkpoint(self, state: Any, *, note: str | None = None) -> None:
        await self._link.call(driving.SaveCheckpoint(self._execution, state, note))
        self.answer = self.answer if note is None else None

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
