"""The live text of a running turn, gathered into a few messages a second."""

import asyncio
import itertools
from collections.abc import Callable, Iterable

from wuu_kernel.records import events
from wuu_kernel.records.models import Delta

FLUSH_SECONDS = 0.025
OUTPUT_TAIL = 8000


class Draft:
    """The first piece goes out at once, and later ones together. Of a call's output, only the tail
    is kept."""

    def __init__(self, send: Callable[[tuple[Delta, ...]], None]) -> None:
        self._send = send
        self._sent: list[Delta] = []
        self._pending: list[Delta] = []
        self._timer: asyncio.TimerHandle | None = None

    def add(self, deltas: Iterable[Delta]) -> None:
        self._pending += deltas
        if self._timer is None:
            self._tick()

    def so_far(self) -> tuple[Delta, ...]:
        self.flush()
        return _merged(self._sent)

    def flush(self) -> None:
        if self._pending:
            deltas, self._pending = _merged(self._pending), []
            self._sent += deltas
            if any(delta.kind == "output" for delta in deltas):
                self._sent = list(_merged(sorted(self._sent, key=_output_key)))
            self._send(deltas)

    def follow(self, body: events.EventBody) -> None:
        """Forget what an event has made final."""
        match body:
            case events.StepCompleted(aside=False) | events.StepFailed():
                self._sent = [delta for delta in self._sent if delta.kind == "output"]
                self.close()
            case events.ToolFinished(result):
                self._sent = [each for each in self._sent if _output_key(each) != result.call]

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _tick(self) -> None:
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(FLUSH_SECONDS, self._tick) if self._pending else None
        self.flush()


def _output_key(delta: Delta) -> str:
    return delta.key if delta.kind == "output" else ""


def _merged(deltas: list[Delta]) -> tuple[Delta, ...]:
    merged = []
    for (kind, key), group in itertools.groupby(deltas, lambda delta: (delta.kind, delta.key)):
        run = list(group)
        text = "".join([delta.text for delta in run]).encode(errors="replace").decode()
        name = next((delta.name for delta in run if delta.name), "") if kind == "call" else ""
        merged.append(Delta(kind, text[-OUTPUT_TAIL:] if kind == "output" else text, key, name))
    return tuple(merged)
