"""A turn, and waiting for it."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Self

from wuu_jupyter.client import shell
from wuu_jupyter.client.calls import ToolCall
from wuu_jupyter.client.output import CORRECTIONS, Misfit, Output
from wuu_jupyter.client.transcript import Transcript
from wuu_jupyter.errors import TurnFailed
from wuu_kernel.api.sessions import ReadReceipt, Receipt, Send
from wuu_kernel.api.turns import CancelTurn, GetTurn, UndoTurn, WaitForTurn
from wuu_kernel.errors import WuuError
from wuu_kernel.records import sessions as records
from wuu_kernel.records.events import Event, StepStarted
from wuu_kernel.records.models import Usage
from wuu_kernel.records.tools import Undone

if TYPE_CHECKING:
    from wuu_jupyter.client.cell import View
    from wuu_jupyter.client.session import Session

_STOP_SECONDS = 5.0


class Turn:
    """The work on one input. Until it has ended, each property asks the host for the latest.

    An answer that does not fit `output` is corrected in further turns, which `text`, `usage`,
    `tool_calls` and `undo` include.
    """

    def __init__(
        self, session: "Session", record: records.Turn, output: Output | None = None
    ) -> None:
        self.id = record.id
        self.session = session
        self._connection = session._connection
        self._record = record
        self._ending: Future[None] | None = None
        self._shown_in: object = None
        self._output = output
        self._corrections: list[Turn] = []
        self._values: list[Any] = []

    @property
    def state(self) -> records.TurnState:
        return self._latest().state

    @property
    def text(self) -> str:
        """The last thing that the model said."""
        return self._attempts[-1]._latest().text

    @property
    def value(self) -> Any:
        """The answer as the type given for `output`, or None without one. It waits for the turn.

        Raises:
            TurnFailed: There is no valid answer.
        """
        if self._output is None:
            return None
        if not self._values and not self.wait()._values:
            state = self._attempts[-1].state
            raise self._failure(f"The turn ended as {state}, with no {self._output.name}.")
        return self._values[0]

    @property
    def error(self) -> str | None:
        """Why the turn did not complete."""
        return self._latest().error

    @property
    def usage(self) -> Usage:
        return sum((turn._latest().usage for turn in self._attempts), Usage())

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [call for turn in self._attempts for call in turn._transcript().calls]

    def events(self) -> list[Event]:
        """Its entries in the log. Those of a steering input include the turn that it joined."""
        turns = filter(None, (self.id, self._latest().joined))
        found = [event for turn in turns for event in self.session._read_events(0, turn)]
        return sorted(found, key=lambda event: event.seq)

    def receipt(self, step: int = -1) -> Receipt:
        """What exactly the model was sent in one of the turn's steps, by default the last."""
        steps = [event.seq for event in self.events() if isinstance(event.body, StepStarted)]
        if not -len(steps) <= step < len(steps):
            raise IndexError(f"The turn has {len(steps)} steps, so there is no step {step}.")
        return self._connection.ask(ReadReceipt(self.session.id, steps[step]))

    def wait(self, timeout: float | None = None) -> Self:
        """Block until the turn has ended. An interrupt cancels it, and a time-out does not.

        Raises:
            TurnFailed: It ended as `failed`, or gave no valid answer.
            TimeoutError: It has not ended after `timeout` seconds.
        """
        if not self._record.ended or self._ending:
            with self.session._waiting() as wait, self._cancelled_on_interrupt():
                wait.block(self._until_ended(), timeout)
        return self._checked()._corrected(timeout)

    def cancel(self) -> Self:
        """Discard the turn if it is queued, and stop it if it runs. Returns when it has ended."""
        if not self._record.ended:
            self._record = self._connection.ask(CancelTurn(self.id))
        # A turn that is cancelled from its own tool cannot end before that tool has returned.
        if not self.session._is_waiting_for_caller():
            with suppress(TimeoutError):
                self._until_ended().result(_STOP_SECONDS)
        return self

    def undo(self) -> tuple[Undone, ...]:
        """Revert its edits of cells and files. Variables are not rolled back."""
        requests = [UndoTurn(turn.id) for turn in reversed(self._attempts)]
        return tuple(change for request in requests for change in self._connection.ask(request))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Turn) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        record = self._latest()
        text = record.text if len(record.text) <= 60 else f"{record.text[:59]}…"
        return f"<Turn {record.state}: {text!r}>"

    def _ipython_display_(self) -> None:
        """As the last line of the cell that has just shown the turn, it adds nothing."""
        from IPython.display import display

        from wuu_jupyter.client.plain import plain_form

        if self._shown_in != shell.current_request().get("msg_id", ""):
            display(plain_form(self._transcript()), raw=True)  # type: ignore[no-untyped-call]

    def _show(self, view: "View") -> Future[None]:
        """Follow the turn to its end. The future is done when the view has caught up."""
        caught_up: Future[None] = Future()

        async def follow() -> None:
            following, session = self._connection.following, self.session.id
            try:
                await following.add(session, view, self._record.seq - 1)
                caught_up.set_result(None)
                await self._await_end()
                await following.catch_up(session, view)
            finally:
                view.finish()
                if not caught_up.done():
                    caught_up.set_result(None)
                following.remove(session, view)

        self._shown_in = shell.current_request().get("msg_id")
        self._ending = self._connection.submit(follow())
        return caught_up

    async def _await_end(self) -> None:
        if not self._record.ended:
            self._record = await self._connection.call(WaitForTurn(self.id))

    def _until_ended(self) -> Future[None]:
        if self._ending is None or (self._ending.done() and not self._record.ended):
            self._ending = self._connection.submit(self._await_end())
        return self._ending

    @contextmanager
    def _cancelled_on_interrupt(self) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, asyncio.CancelledError):
            with suppress(WuuError):
                self.cancel()
            raise

    def _checked(self) -> Self:
        self.session._caller.warn()
        if self._record.state == "failed":
            raise self._failure(self._record.error or "The turn failed.")
        return self

    def _failure(self, message: str) -> TurnFailed:
        failure = TurnFailed(message)
        failure.turn = self
        return failure

    @property
    def _attempts(self) -> list["Turn"]:
        return [self, *self._corrections]

    def _corrected(self, timeout: float | None = None) -> Self:
        if self._corrections:
            self._corrections[-1].wait(timeout)
        while correction := self._next_correction():
            # Inside one wait, so that even the quickest tool call finds this thread.
            with self.session._waiting():
                self._corrections.append(self.session._deliver(correction, wait=False))
                self._corrections[-1].wait(timeout)
        return self

    def _next_correction(self) -> Send | None:
        """Check the latest answer, and say what to send if it does not fit."""
        last = self._attempts[-1]._record
        if self._output is None or self._values or last.state != "completed":
            return None
        try:
            self._values.append(self._output.parse(last.text))
        except Misfit as misfit:
            if len(self._corrections) < CORRECTIONS:
                return self._output.correction(last, misfit)
            raise self._failure(
                f"The model gave no valid {self._output.name} in {CORRECTIONS + 1} answers. "
                f"The last: {misfit}"
            ) from None
        return None

    def _latest(self) -> records.Turn:
        if not self._record.ended:
            latest = self._connection.ask(GetTurn(self.id))
            if not self._record.ended:
                self._record = latest
        return self._record

    def _transcript(self) -> Transcript:
        transcript = Transcript(self._latest())
        for event in self.events():
            transcript.take_event(event)
        return transcript
