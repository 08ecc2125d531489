"""Serves a Python plugin on stdio: `python -m wuu_kernel.runtimes.child ENTRY.py`."""

import asyncio
import logging
import os
import sys
from pathlib import Path
from typing import IO

from wuu_kernel import limits
from wuu_kernel.clock import Clock
from wuu_kernel.guest.guest import Guest
from wuu_kernel.rpc.calls import Call, R
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.runtimes.inline import loading
from wuu_kernel.runtimes.modules import Modules
from wuu_kernel.runtimes.pipes import Lines, Reader, Writer


class _Wire:
    """The guest's link to the host."""

    def __init__(self, entry: Path, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._lines = Lines()
        self._writer = Writer(outgoing)
        self._peer = Peer(Guest(loading(Modules(entry).load), self, Clock()), self._send)
        self.reader = Reader(incoming, self._take)

    async def call(self, request: Call[R]) -> R:
        return await self._peer.call(request)

    def notify(self, request: Call[None]) -> None:
        self._peer.notify(request)

    def _take(self, chunk: bytes) -> float:
        for line in self._lines.feed(chunk):
            self._peer.receive(line)
        return 0

    def _send(self, data: bytes) -> None:
        # Refused here, it fails one call. The host would end the process.
        limits.check("The message from the plugin", len(data), limits.WIRE_LINE_BYTES, "bytes")
        self._writer.write(data + b"\n")


def main(entry: Path) -> None:
    """The wire moves to private descriptors, so prints and child processes cannot touch it."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # The snapshot needs no such guard here, and without it libraries would compile at each start.
    sys.dont_write_bytecode = False
    logging.basicConfig(format="%(levelname)s %(message)s")
    logging.getLogger("wuu_plugins").setLevel(logging.INFO)

    async def serve() -> None:
        await _Wire(entry, incoming, outgoing).reader.ended.wait()
        os._exit(0)  # A tool's thread must not keep the process alive.

    asyncio.run(serve())


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
