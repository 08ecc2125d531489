"""A model that says what a test tells it to."""

import asyncio
import itertools
import re
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

import msgspec

from wuu_kernel.errors import ProviderError
from wuu_kernel.guest.providers import Emit, Provider
from wuu_kernel.records.content import Reasoning, ReplyPart, Text, ToolCall
from wuu_kernel.records.models import Delta, ModelRequest, ProviderStatus, Reply, Usage
from wuu_kernel.testing.strict import check_history


class Gate:
    """A place where a stream, or any other code, waits until the test opens it from any thread."""

    def __init__(self) -> None:
        self._reached: Future[None] = Future()
        self._opened: Future[None] = Future()
        self._lock = threading.Lock()

    def open(self) -> None:
        self._set(self._opened)

    async def pass_through(self) -> None:
        self._set(self._reached)
        await asyncio.shield(asyncio.wrap_future(self._opened))

    async def reached(self) -> None:
        await asyncio.shield(asyncio.wrap_future(self._reached))

    def wait_until_reached(self, timeout: float = 60) -> None:
        """The blocking form of `reached`."""
        self._reached.result(timeout)

    def _set(self, flag: Future[None]) -> None:
        with self._lock:
            if not flag.done():
                flag.set_result(None)


Piece = str | ReplyPart | Gate | Exception
Line = Piece | Sequence[Piece] | Reply
Step = Line | Callable[[ModelRequest], Line]


def call(name: str, /, **arguments: Any) -> ToolCall:
    """A tool call for a script."""
    return ToolCall("", name, msgspec.json.encode(arguments).decode())


class ScriptedModel(Provider):
    """Answers each request with the next step of its script, and when that is empty, `otherwise`.

    A step is text, a `call(...)`, a `Reasoning`, an error to raise, a list of those with `Gate`s
    between them, a whole `Reply`, or a function from the request to any of these. Like a real
    provider, it refuses a history that is not well formed. `requests` holds all that it was sent.
    """

    def __init__(
        self, *steps: Step, otherwise: Step | None = None, context_window: int | None = None
    ) -> None:
        self.script = deque(steps)
        self.otherwise = otherwise
        self.context_window = context_window
        self.requests: list[ModelRequest] = []
        self._ids = itertools.count(1)

    def add(self, *steps: Step) -> None:
        self.script.extend(steps)

    async def status(self) -> ProviderStatus:
        return ProviderStatus("Scripted", ready=True, default_model="script", models=("script",))

    async def complete(self, request: ModelRequest, emit: Emit) -> Reply:
        self.requests.append(request)
        check_history(request.messages)
        size = len(msgspec.json.encode((request.system, request.tools, request.messages))) // 4
        if self.context_window and size > self.context_window:
            raise ProviderError("The prompt is too long.", "overflow", None, self.context_window)
        step = self.script.popleft() if self.script else self.otherwise
        if step is None:
            raise ProviderError(f"The script has no answer for request {len(self.requests)}.")
        line = step(request) if callable(step) else step
        if isinstance(line, Reply):
            return msgspec.structs.replace(line, parts=await self._stream(line.parts, emit))
        single = isinstance(line, str) or not isinstance(line, Sequence)
        parts = await self._stream([line] if single else line, emit)  # type: ignore[list-item,arg-type]
        usage = Usage(size, len(msgspec.json.encode(parts)) // 4)
        return Reply(parts, usage=usage, context_window=self.context_window)

    async def _stream(self, pieces: Sequence[Piece], emit: Emit) -> tuple[ReplyPart, ...]:
        parts: list[ReplyPart] = []
        for piece in pieces:
            match piece:
                case Gate():
                    await piece.pass_through()
                case Exception():
                    raise piece
                case str(text) | Text(text):
                    for word in re.findall(r"\s*\S+|\s+", text):
                        emit(Delta("text", word))
                    if parts and isinstance(parts[-1], Text):
                        parts[-1] = Text(parts[-1].text + text)
                    else:
                        parts.append(Text(text))
                case Reasoning():
                    emit(Delta("reasoning", piece.text))
                    parts.append(piece)
                case ToolCall():
                    id = piece.id or f"call_{next(self._ids)}"
                    emit(Delta("call", piece.arguments, id, piece.name))
                    parts.append(msgspec.structs.replace(piece, id=id))
        return tuple(parts)
