"""Running code in a notebook kernel that a user may be using too, over Jupyter's protocol."""

import asyncio
import math
import time
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path
from queue import Empty, Queue
from typing import Any, NoReturn

from jupyter_core.utils import ensure_async

from wuu_jupyter.kernels.outputs import OutputLog
from wuu_jupyter.kernels.protocol import STARTED, WORKING_FOR, Output, Ran, Work, sessions_behind
from wuu_jupyter.kernels.racing import first
from wuu_kernel.errors import ToolError

Message = dict[str, Any]

_OUTPUT_TYPES = {
    "stream",
    "display_data",
    "update_display_data",
    "execute_result",
    "error",
    "clear_output",
}
_WATCH_SECONDS = 0.25
_QUIET_SECONDS = 3.0
_REVIVAL_SECONDS = 15.0


class Channel:
    """One piece of code on its way into a kernel of `manager`, which is a multi-kernel manager."""

    def __init__(self, manager: Any, kernel_id: str) -> None:
        self.free = False
        self._manager = manager
        self._id = kernel_id
        self._kernel = manager.get_kernel(kernel_id)
        self._ticket: str | None = None
        self._instance = ""
        self._request = ""
        self._answer: Message = {}
        self._started = False
        self._finished = False
        self._stopping = False
        self._interrupted = False

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        if hasattr(self._kernel, "kernels_url"):
            from wuu_jupyter.kernels.gateway import GatewayConnection

            self._client: Any = GatewayConnection(self._id)  # type: ignore[no-untyped-call]
        else:
            await self._until_revived()
            await asyncio.shield(asyncio.wrap_future(self._kernel.ready))
            self._client = self._kernel.client()
        # The manager makes a new `ready` for each restart and shutdown.
        self._life = self._kernel.ready
        # The session id is the socket's identity, and no two sockets may share one.
        self._client.session.session = uuid.uuid4().hex
        await ensure_async(self._client.start_channels(stdin=False, hb=False, control=False))
        try:
            yield
        finally:
            self._client.stop_channels()

    async def until_free(self, language: str | None) -> None:
        """Wait behind the user's cells, with requests that do nothing if the wait is given up."""
        await first(self._probe(language), self._watch())
        self.free = True

    async def run(self, work: Work, listen: Callable[[Output], None]) -> Ran | None:
        """Call this straight after `until_free`. None means that the code did not and will not run.

        Do not cancel it while the kernel may still start the code: use `stop`.
        """
        metadata: Message = {WORKING_FOR: sessions_behind(work.turn)}
        if self._ticket:
            metadata["wuu_ticket"] = self._ticket
        self._request = self._execute(work.code, metadata, silent=False, history=work.as_cell)
        return await first(self._collect(listen), self._watch())

    async def stop(self) -> None:
        """Interrupt the code if it is what runs, or else as soon as it starts."""
        self._stopping = True
        await self._has_finished()
        if self._started and not self._finished and not self._interrupted:
            self._interrupted = True
            await ensure_async(self._manager.interrupt_kernel(self._id))

    async def _until_revived(self) -> None:
        """A server notices only after some seconds that a kernel has died, and restarts it."""
        deadline = time.monotonic() + _REVIVAL_SECONDS
        while self._id in self._manager and time.monotonic() < deadline:
            if await ensure_async(self._kernel.is_alive()):
                return
            await asyncio.sleep(_WATCH_SECONDS)

    async def _probe(self, language: str | None) -> None:
        info = await self._greet()
        speaks = info.get("language_info", {}).get("name", "")
        if language and speaks.lower() != language:
            raise ToolError(f"This notebook's kernel runs {speaks}, so it cannot run {language}.")
        if info.get("implementation") != "ipython":
            return
        ticket = uuid.uuid4().hex
        source = f"{_ticket_source()}\nissue(kernel, {ticket!r})"
        code = f"__import__('builtins').exec({source!r}, {{'kernel': get_ipython().kernel}})"
        status = "aborted"
        # A kernel aborts whatever is queued behind a cell that fails.
        while status == "aborted":
            request = self._execute(code, {"wuu_probe": True}, silent=True)
            while not _is_idle(await self._next(), request):
                pass
            status = (await self._reply(request))["content"]["status"]
        self._ticket = ticket if status == "ok" else None

    async def _greet(self) -> Message:
        """Ask until the broadcasts arrive too: a new subscriber misses the first ones."""
        heard = asyncio.Event()

        async def listen() -> NoReturn:
            while True:
                await self._next()
                heard.set()

        async def ask() -> Message:
            while True:
                reply = await self._reply(self._send("kernel_info_request", {}, {}))
                with suppress(TimeoutError):
                    await asyncio.wait_for(heard.wait(), 0.1)
                    return reply

        reply = await first(ask(), listen())
        self._instance = reply["header"]["session"]
        return dict(reply["content"])

    async def _collect(self, listen: Callable[[Output], None]) -> Ran | None:
        log = OutputLog()
        failed = False
        while message := await self._next_of_run():
            kind, parent = message["msg_type"], message["parent_header"]
            if parent.get("msg_id") != self._request:
                overtaken = kind == "execute_input" and not parent.get("subshell_id")
                if overtaken and self._ticket and not self._started:
                    return None
            elif _is_idle(message, self._request):
                break
            elif kind == "execute_input" or (kind == "status" and not self._ticket):
                self._started = True
                if kind == STARTED:
                    count = message["content"].get("execution_count")
                    listen({"output_type": STARTED, "execution_count": count})
                if self._stopping:
                    await self.stop()
            elif kind in _OUTPUT_TYPES:
                output = {"output_type": kind, **message["content"]}
                failed = failed or kind == "error"
                log.add(output)
                listen(output)
        self._finished = True
        if self._started and not self._ticket:
            reply = self._answer or await self._reply(self._request)
            self._started = reply["content"]["status"] != "aborted"
        return Ran(log.take(), failed, self._instance) if self._started else None

    async def _next_of_run(self) -> Message | None:
        """None when the end was missed, because a kernel drops broadcasts that pile up."""
        while True:
            answered = await self._has_finished()
            with suppress(Empty):
                return await self._next(_QUIET_SECONDS)
            if answered:
                # With no word of the request, assume that it ran: it must not be sent again.
                self._started = self._started or self._answer["content"]["status"] != "aborted"
                return None

    async def _has_finished(self) -> bool:
        """The reply can be well ahead of the broadcasts, when the code printed a lot."""
        with suppress(Empty):
            while not self._finished:
                message = await _receive(self._client.shell_channel, 0)
                if message["parent_header"].get("msg_id") == self._request:
                    self._answer, self._finished = message, True
        return self._finished

    async def _watch(self) -> NoReturn:
        while self._id in self._manager and self._kernel.ready is self._life:
            if not await ensure_async(self._kernel.is_alive()):
                break
            await asyncio.sleep(_WATCH_SECONDS)
        raise self._loss()

    def _loss(self) -> ToolError:
        # Code can end its kernel before the news of its start has left.
        when = "while the code ran" if self._request else "before the code could run"
        return ToolError(
            f"The notebook kernel died or was restarted {when}. "
            "All its variables and imports are gone."
        )

    async def _next(self, timeout: float | None = None) -> Message:
        message = await _receive(self._client.iopub_channel, timeout)
        # This is how a gateway tells of a kernel that died.
        if message["content"].get("execution_state") in ("restarting", "dead"):
            raise self._loss()
        return message

    async def _reply(self, request: str) -> Message:
        while True:
            message = await _receive(self._client.shell_channel, None)
            if message["parent_header"].get("msg_id") == request:
                return message

    def _execute(self, code: str, metadata: Message, *, silent: bool, history: bool = False) -> str:
        content = {
            "code": code,
            "silent": silent,
            "store_history": history,
            "user_expressions": {},
            "allow_stdin": False,
            # The agent's mistake must not abort the cells that the user has queued.
            "stop_on_error": False,
        }
        return self._send("execute_request", content, metadata)

    def _send(self, kind: str, content: Message, metadata: Message) -> str:
        message = self._client.session.msg(kind, content, metadata=metadata)
        self._client.shell_channel.send(message)
        return str(message["header"]["msg_id"])


async def _receive(channel: Any, timeout: float | None) -> Message:
    """Raises `Empty`. A gateway's channel is a queue, whose own way to wait takes a whole core."""
    if isinstance(channel, Queue):
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while channel.empty() and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        timeout = 0
    message: Message = await channel.get_msg(timeout=timeout)
    return message


def _is_idle(message: Message, request: str) -> bool:
    answers = message["parent_header"].get("msg_id") == request
    return bool(answers and message["content"].get("execution_state") == "idle")


@cache
def _ticket_source() -> str:
    return Path(__file__).with_name("ticket.py").read_text(encoding="utf-8")
