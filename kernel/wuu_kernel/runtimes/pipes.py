"""Blocking pipes on threads, because Windows' selector loop has no asynchronous ones."""

import asyncio
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from wuu_kernel.limits import KIB

CHUNK_BYTES = 64 * KIB


class Reader:
    """Hands chunks to `take` on the event loop, and an empty one at the end.

    It reads on only when the last chunk has been taken, and then after the seconds that `take`
    returned. So a writer that floods it is slowed down, and the loop stays free.
    """

    def __init__(self, stream: IO[bytes], take: Callable[[bytes], float]) -> None:
        self._loop = asyncio.get_running_loop()
        self._stream: Any = stream
        self._take = take
        self._pauses: queue.SimpleQueue[float] = queue.SimpleQueue()
        self.ended = asyncio.Event()
        threading.Thread(target=self._read, name="wuu pipe reader", daemon=True).start()

    def _read(self) -> None:
        with suppress(RuntimeError), self._stream:  # The loop may have closed.
            with suppress(OSError):
                while chunk := self._stream.read1(CHUNK_BYTES):
                    self._loop.call_soon_threadsafe(self._hand_over, chunk)
                    if pause := self._pauses.get():
                        time.sleep(pause)
            self._loop.call_soon_threadsafe(self._hand_over, b"")

    def _hand_over(self, chunk: bytes) -> None:
        pause = 0.0
        try:
            pause = self._take(chunk)
        finally:
            self._pauses.put(pause)
            if not chunk:
                self.ended.set()


class Writer:
    """`write` never blocks. `backlog` is what the other side has yet to read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._queue: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._queued = self._written = 0
        threading.Thread(target=self._write, name="wuu pipe writer", daemon=True).start()

    @property
    def backlog(self) -> int:
        return self._queued - self._written

    def write(self, data: bytes) -> None:
        self._queued += len(data)
        self._queue.put(data)

    def close(self) -> None:
        self._queue.put(None)

    def _write(self) -> None:
        with suppress(OSError), self._stream:
            while (data := self._queue.get()) is not None:
                self._stream.write(data)
                self._stream.flush()
                self._written += len(data)


class Lines:
    """Cuts chunks into lines. `longest` is the longest so far, the unfinished one included."""

    def __init__(self) -> None:
        self._rest = bytearray()
        self.longest = 0

    def feed(self, chunk: bytes) -> list[bytes]:
        *lines, rest = chunk.split(b"\n")
        if lines:
            lines[0] = bytes(self._rest) + lines[0]
            self._rest.clear()
        self._rest += rest
        self.longest = max(self.longest, len(self._rest), *map(len, lines))
        return lines
