"""A plugin in a process of its own, which speaks JSON-RPC in lines on its standard streams."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from wuu_kernel import limits
from wuu_kernel.api.guest import Ping
from wuu_kernel.errors import WuuError
from wuu_kernel.plugins.report import Report
from wuu_kernel.rpc.calls import Link
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.rpc.router import Endpoint
from wuu_kernel.runtimes.launch import Launch
from wuu_kernel.runtimes.pipes import Lines, Reader, Writer
from wuu_kernel.runtimes.trees import ProcessTree

LINES_PER_SECOND = 10_000
LOG_BYTES_PER_SECOND = 4 * limits.MIB
BACKLOG_BYTES = 4 * limits.MESSAGE_BYTES
LAST_WORDS_SECONDS = 0.5

_POLL_SECONDS = 0.5


class ProcessRuntime:
    """A process that exits, breaks the wire or is silent for `patience` seconds is `lost`."""

    def __init__(self, plugin: str, launch: Launch, patience: float, report: Report) -> None:
        self._plugin = plugin
        self._launch = launch
        self._patience = patience
        self._report = report
        self._lines = Lines()
        self._tree: ProcessTree | None = None
        self._fault: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        self._stopping = False

    async def start(self, host: Endpoint, lost: Callable[[str], None]) -> Link:
        self._tree = await self._launch.start()
        process = self._tree.process
        assert process.stdin and process.stdout and process.stderr
        self._peer = Peer(host, self._send)
        self._writer = Writer(process.stdin)
        Reader(process.stdout, self._take_wire)
        self._errors = Reader(process.stderr, self._take_log)
        self._watching = asyncio.create_task(self._watch(self._tree, lost))
        return self._peer

    async def stop(self) -> None:
        self._stopping = True
        if self._tree:
            self._give_up("was stopped")
            await asyncio.shield(self._watching)

    async def _watch(self, tree: ProcessTree, lost: Callable[[str], None]) -> None:
        pinging = asyncio.create_task(self._keep_pinging())
        try:
            # A child of the process may hold its pipes open, so their end is not the only sign.
            while not self._fault.done() and tree.process.poll() is None:
                await asyncio.wait([self._fault], timeout=_POLL_SECONDS)
            self._give_up(None)
            fault = self._fault.result() or await self._how_it_ended(tree)
            reason = f'The process of plugin "{self._plugin}" {fault}.'
            if not self._stopping:
                lost(reason)
            self._peer.close(reason)
        finally:
            pinging.cancel()
            self._writer.close()
            await asyncio.to_thread(tree.kill)

    async def _how_it_ended(self, tree: ProcessTree) -> str:
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_WORDS_SECONDS):
                await self._errors.ended.wait()
                while tree.process.poll() is None:
                    await asyncio.sleep(0.005)
        code = tree.process.poll()
        if code is None:
            return "closed its output"
        return f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"

    async def _keep_pinging(self) -> None:
        while True:
            await asyncio.sleep(self._patience / 3)
            try:
                with suppress(WuuError):
                    await asyncio.wait_for(self._peer.call(Ping()), self._patience)
            except TimeoutError:
                return self._give_up(f"answered nothing for {self._patience:g} s")

    def _send(self, data: bytes) -> None:
        if self._writer.backlog > BACKLOG_BYTES:
            self._give_up("stopped reading its input")
        else:
            self._writer.write(data + b"\n")

    def _take_wire(self, chunk: bytes) -> float:
        if not chunk:
            self._give_up(None)
        if self._fault.done():
            return 0
        lines = self._lines.feed(chunk)
        if self._lines.longest > limits.WIRE_LINE_BYTES:
            self._give_up(f"wrote a line of more than {limits.WIRE_LINE_BYTES:,} bytes, the limit")
            return 0
        stray = []
        for line in lines:
            if line.startswith(b"{") and b'"jsonrpc"' in line:
                self._peer.receive(line)
            elif line.strip():
                stray.append(line + b"\n")
        if stray:
            self._report.note("It printed to stdout, which is for the wire. Print to stderr.")
            return self._take_log(b"".join(stray)) + len(lines) / LINES_PER_SECOND
        return (len(lines) - 1) / LINES_PER_SECOND if len(lines) > 1 else 0

    def _take_log(self, chunk: bytes) -> float:
        self._report.write(chunk.decode(errors="replace"))
        return len(chunk) / LOG_BYTES_PER_SECOND

    def _give_up(self, fault: str | None) -> None:
        if not self._fault.done():
            self._fault.set_result(fault)
