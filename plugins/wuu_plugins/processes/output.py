"""What a process prints, in bounded memory."""

import codecs
import re
import threading
from typing import IO

KEPT_BYTES = 256 * 1024  # of the start, and again of the end
LIVE_BYTES = 8000

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][0-Z])|\x00")


class Output:
    """One thread drains a pipe into it while another reads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._head = bytearray()
        self._tail = bytearray()
        self._news = b""
        self._size = 0
        self._live = codecs.getincrementaldecoder("utf-8")("replace")

    def drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(64 * 1024):
                with self._lock:
                    room = KEPT_BYTES - len(self._head)
                    self._head += chunk[:room]
                    self._tail += chunk[room:]
                    del self._tail[:-KEPT_BYTES]
                    self._news = (self._news + chunk[-LIVE_BYTES:])[-LIVE_BYTES:]
                    self._size += len(chunk)

    def take_news(self) -> str:
        """The end of what has come since the last call."""
        with self._lock:
            news, self._news = self._news, b""
        return _ESCAPES.sub("", self._live.decode(news))

    def text(self) -> str:
        """As a terminal would leave it: no colours, and only the last state of a progress bar."""
        with self._lock:
            dropped = self._size - len(self._head) - len(self._tail)
            gap = f"\n[{dropped:,} bytes of output were not kept]\n" if dropped else ""
            data = self._head + gap.encode() + self._tail
        lines = _ESCAPES.sub("", data.decode(errors="replace")).split("\n")
        return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
