"""A pipe for the processes that the agent's code starts.

Redirecting this process's own descriptors would also take what its other threads write.
"""

import codecs
import os
import selectors
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress

_READ_BYTES = 1 << 20  # No pipe holds more, so one read takes all that has been written.


class ChildPipe:
    """Gives `take` what children write. After `close`, that goes to this process's stdout."""

    def __init__(self, take: Callable[[str], None]) -> None:
        self._take: Callable[[str], None] | None = take
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._lock = threading.RLock()
        self._parent = os.getpid()
        self._source, self.descriptor = os.pipe()
        os.set_blocking(self._source, False)
        threading.Thread(target=self._follow, name="wuu children", daemon=True).start()

    @property
    def in_fork(self) -> bool:
        return os.getpid() != self._parent

    def send(self, text: str) -> None:
        with open(self.descriptor, "w", encoding="utf-8", errors="replace", closefd=False) as pipe:
            pipe.write(text)

    def catch_up(self) -> None:
        """Hand over what has been written, so that it comes before the code's next output."""
        with self._lock, suppress(BlockingIOError):
            if self._take and (data := os.read(self._source, _READ_BYTES)):
                self._take(self._decoder.decode(data))

    def close(self) -> None:
        with self._lock:
            self.catch_up()
            self._take = None
            os.close(self.descriptor)

    def _follow(self) -> None:
        with selectors.PollSelector() as selector:
            selector.register(self._source, selectors.EVENT_READ)
            while self._take:
                selector.select()
                self.catch_up()
        os.set_blocking(self._source, True)
        while data := os.read(self._source, _READ_BYTES):
            with suppress(OSError), open(1, "wb", closefd=False) as stdout:
                stdout.write(data)
        os.close(self._source)


def system(command: str) -> int:
    """`os.system`, by way of `subprocess`."""
    code = subprocess.call(command, shell=True)
    return -code if code < 0 else code << 8
