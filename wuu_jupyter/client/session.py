"""A conversation, as a program holds it."""

import asyncio
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext, suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import msgspec

from wuu_jupyter.client import shell
from wuu_jupyter.client.connection import Connection
from wuu_jupyter.client.handles import Caller, Rule
from wuu_jupyter.client.jobs import working_for
from wuu_jupyter.client.output import Output
from wuu_jupyter.client.turn import Turn
from wuu_jupyter.client.waiting import Wait
from wuu_jupyter.kernels.protocol import WORKING_FOR
from wuu_kernel.api import sessions as api
from wuu_kernel.api.turns import CancelTurn, ListTurns
from wuu_kernel.errors import Disconnected, InvalidRequest, WuuError
from wuu_kernel.records import sessions as records
from wuu_kernel.records.base import new_id
from wuu_kernel.records.events import Event
from wuu_kernel.records.models import Usage
from wuu_kernel.records.sessions import Attachment, Binding, Presentation

if TYPE_CHECKING:
    from wuu_jupyter.client.cell import View

IfRunning = Literal["queue", "steer", "reject"]
Format = Literal["markdown", "jsonl", "notebook"]

FORMATS: dict[str, Format] = {".md": "markdown", ".jsonl": "jsonl", ".ipynb": "notebook"}


class Session:
    """Get one from `wuu.session` or `wuu.sessions`."""

    def __init__(
        self, connection: Connection, record: records.Session, caller: Caller, binding: Binding
    ) -> None:
        self.id = caller.session = record.id
        self._connection = connection
        self._record = record
        self._caller = caller
        self._binding = binding
        self._make_view: Callable[[records.Turn], View | None] = self._cell_view
        weakref.finalize(self, _release, connection, caller).atexit = False

    @property
    def name(self) -> str | None:
        return self._record.name

    @property
    def title(self) -> str:
        return self.info().title

    @property
    def usage(self) -> Usage:
        return self.info().usage

    def info(self) -> records.Session:
        """Its settings, state and totals, as they are now."""
        self._record = self._connection.ask(api.GetSession(self.id))
        return self._record

    def send(
        self,
        text: str,
        *,
        wait: bool = True,
        request_id: str | None = None,
        if_running: IfRunning = "queue",
        context: object = (),
        presentation: Presentation | str | None = None,
        cause: str | None = None,
        output: Any = None,
    ) -> Turn:
        """Give the agent something to do, and show its work in the cell.

        Args:
            text: What the model is told.
            wait: False returns as soon as the input is durable.
            request_id: Sending it again returns the first turn, and runs nothing twice.
            if_running: While another turn runs: queue behind it, steer it, or raise `SessionBusy`.
            context: Frames, arrays and plain values, which go along as summaries; figures and
                images; and files, given as `Path`.
            presentation: What people see in place of `text`.
            cause: A note on why it was sent, which is kept with the turn.
            output: A dataclass or a pydantic model. The validated answer is `turn.value`.

        Raises:
            TurnFailed: The turn that was waited for failed, or gave no valid answer.
        """
        form = None if output is None else Output(output)
        request = self._request(text, request_id, if_running, context, presentation, cause, form)
        turn = self._deliver(request, wait, form)
        return turn._corrected() if wait else turn

    async def asend(
        self,
        text: str,
        *,
        wait: bool = True,
        request_id: str | None = None,
        if_running: IfRunning = "queue",
        context: object = (),
        presentation: Presentation | str | None = None,
        cause: str | None = None,
        output: Any = None,
    ) -> Turn:
        """`send` for async code. Cancelling it cancels the turn."""
        form = None if output is None else Output(output)
        request = self._request(text, request_id, if_running, context, presentation, cause, form)
        turn = await self._adeliver(request, wait, form)
        while wait and (correction := turn._next_correction()):
            turn._corrections.append(await self._adeliver(correction, True))
        return turn

    def turns(self) -> list[Turn]:
        return [Turn(self, record) for record in self._connection.ask(ListTurns(self.id))]

    def events(self, after: int = 0) -> list[Event]:
        """The log, oldest first, from the event after the sequence number `after`."""
        return self._read_events(after, None)

    def fork(
        self, turn: Turn | None = None, *, name: str | None = None, driver: str | None = None
    ) -> "Session":
        """A new session with the history through `turn`, and the same tools and approval rule."""
        request = api.ForkSession(self.id, turn.id if turn else None, driver=driver, name=name)
        caller = Caller(
            [tool.function for tool in self._caller.tools.values()], self._caller.approve
        )
        return Session(self._connection, self._connection.ask(request), caller, self._binding)

    def resume(self) -> Turn | None:
        """Lift a pause. If a budget cut the last turn short, wait for the turn that takes it up."""
        with self._waiting():
            known = set(self.turns())
            handle = self._connection.submit(self._connection.handles.attach(self._caller)).result()
            self._record = self._connection.ask(api.ContinueSession(self.id, handle))
            for turn in self.turns():
                if turn not in known:
                    if view := self._make_view(turn._record):
                        turn._show(view).result()
                    return turn.wait()
        return None

    def rename(self, name: str) -> Self:
        """Change the name by which `wuu.session` opens it, and the title that lists show."""
        self._record = self._connection.ask(api.UpdateSession(self.id, title=name, name=name))
        return self

    def archive(self, archived: bool = True) -> Self:
        """Hide it from lists, or bring it back. Nothing is lost."""
        self._record = self._connection.ask(api.UpdateSession(self.id, archived=archived))
        return self

    def delete(self) -> None:
        """Erase it for good. Its forks stay whole."""
        self._connection.ask(api.DeleteSession(self.id))

    def export(
        self, path: str | PathLike[str] | None = None, *, format: Format | None = None
    ) -> str:
        """Return the conversation as text, and write it to `path`, which must be a new file.

        The format follows from the ending of `path`, and is otherwise Markdown.
        """
        format = format or FORMATS.get(Path(path or "").suffix.lower(), "markdown")
        text = self._connection.ask(api.ExportSession(self.id, format))
        if path is not None:
            with Path(path).open("x", encoding="utf-8", newline="") as file:
                file.write(text)
        return text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Session) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<Session {self.name or self._record.title or self.id!r}>"

    def _request(
        self,
        text: str,
        request_id: str | None,
        if_running: IfRunning,
        context: object,
        presentation: Presentation | str | dict[str, str] | None,
        cause: str | None,
        output: Output | None,
    ) -> api.Send:
        # On the wire, bytes, dates and the like would pass for text in some encoded form.
        if not isinstance(text, str):
            kind = type(text).__name__
            raise InvalidRequest(f"The message must be text, not {kind}. Pass data as context=.")
        self._caller.look_around()
        attachments: tuple[Attachment, ...] = ()
        if context is not None and (type(context) not in (list, tuple) or context):
            from wuu_jupyter.client.context import attachments_of

            variables = self._caller.variables
            attachments = attachments_of(context, variables, self._record, self._connection)
        if isinstance(presentation, str):
            presentation = Presentation(presentation)
        # With an id of its own, a send whose answer was lost can safely be made again.
        if request_id is None and self._connection.on_server:
            request_id = new_id("auto-")
        return api.Send(
            self.id,
            text,
            request_id,
            if_running,
            (*attachments, output.attachment) if output else attachments,
            presentation=presentation,  # type: ignore[arg-type]
            cause=cause,
        )

    def _deliver(self, request: api.Send, wait: bool, output: Output | None = None) -> Turn:
        # The wait begins first, so that even the quickest tool call finds this thread.
        with self._waiting() if wait else nullcontext() as waiting:
            with self._sending(request) as accepted:
                turn = Turn(self, accepted.result(), output)
            with turn._cancelled_on_interrupt():
                if view := self._make_view(turn._record):
                    turn._show(view).result()
                if waiting is None:
                    return turn
                waiting.block(turn._until_ended())
        return turn._checked()

    async def _adeliver(self, request: api.Send, wait: bool, output: Output | None = None) -> Turn:
        with self._waiting() if wait else nullcontext() as waiting:
            with self._sending(request) as accepted:
                turn = Turn(self, await asyncio.shield(asyncio.wrap_future(accepted)), output)
            with turn._cancelled_on_interrupt():
                if view := self._make_view(turn._record):
                    await asyncio.shield(asyncio.wrap_future(turn._show(view)))
                if waiting is None:
                    return turn
                await waiting.until(turn._until_ended())
        return turn._checked()

    def _approving(self, approve: Rule) -> "Session":
        return Session(self._connection, self._record, Caller((), approve), self._binding)

    @contextmanager
    def _sending(self, request: api.Send) -> Iterator[Future[records.Turn]]:
        connection = self._connection

        async def send() -> records.Turn:
            while True:
                handle = await connection.handles.attach(self._caller)
                bound = msgspec.structs.replace(request, binding=self._binding, handle=handle)
                with suppress(*([Disconnected] if connection.on_server else [])):
                    return await connection.call(bound)

        accepted = connection.submit(send())
        try:
            yield accepted
        except (KeyboardInterrupt, asyncio.CancelledError):
            with suppress(WuuError):
                connection.ask(CancelTurn(accepted.result().id))
            raise

    @contextmanager
    def _waiting(self) -> Iterator[Wait]:
        if self._is_waiting_for_caller():
            raise InvalidRequest(
                "This code runs inside a turn of the session, so waiting for the session would "
                "never end. Use another session, or send with wait=False."
            )
        with self._connection.waits.waiting(self.id) as wait:
            yield wait

    def _is_waiting_for_caller(self) -> bool:
        requested = (shell.current_request().get("metadata") or {}).get(WORKING_FOR, ())
        return self.id in working_for.get() or self.id in requested

    def _cell_view(self, turn: records.Turn) -> "View | None":
        # What the agent's own code asks of wuu is part of its output, not of the cell's.
        if not shell.notebook_kernel() or working_for.get():
            return None
        from wuu_jupyter.client.cell import CellView

        return CellView(turn, self._connection.on_server)

    def _read_events(self, after: int, turn: str | None) -> list[Event]:
        events: list[Event] = []
        while page := self._connection.ask(api.ReadEvents(self.id, after, turn)):
            events += page
            after = page[-1].seq
        return events


def _release(connection: Connection, caller: Caller) -> None:
    if caller.handles:
        with suppress(Disconnected):
            connection.submit(connection.handles.detach(caller))
