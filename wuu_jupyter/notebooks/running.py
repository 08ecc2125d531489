"""Running a cell: the host executes, and the outputs go to whoever holds the notebook."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from wuu_jupyter.kernels.outputs import OutputLog
from wuu_jupyter.kernels.protocol import STARTED, Output, Ran
from wuu_jupyter.notebooks.document import Document
from wuu_jupyter.notebooks.protocol import Json, SetOutputs, ShowOutputs
from wuu_jupyter.notebooks.tabs import Gone, Tab, Tabs
from wuu_kernel.errors import WuuError

UNFINISHED = "Unfinished"
"""The name of the error with which the outputs of a run that was cut short end."""

_SHOW_SECONDS = 0.05
_LOOK_SECONDS = 0.5
_WRITE_SECONDS = 5.0
# Passing outputs on takes at most one part in this many of the time, however large they are.
_RESTRAINT = 5

_FIELDS = {
    "stream": ("name", "text"),
    "display_data": ("data", "metadata"),
    "execute_result": ("data", "metadata", "execution_count"),
    "error": ("ename", "evalue", "traceback"),
}


class Recording:
    """Give it each output with `hear`, and then the outcome with `end`, while `keep` runs."""

    def __init__(self, document: Document, tabs: Tabs, id: str) -> None:
        self._document = document
        self._tabs = tabs
        self._id = id
        self._log = OutputLog(head=100_000, tail=20_000)
        self.count: int | None = None
        self._started = False
        self._unwritten = False
        self._news = asyncio.Event()
        self._ended = asyncio.Event()
        self._final: tuple[Output, ...] | None = None
        self._viewer: Tab | None = None
        self._shown: tuple[Json, ...] = ()

    def hear(self, output: Output) -> None:
        self._started = self._unwritten = True
        if output["output_type"] == STARTED:
            self.count = output["execution_count"]
        else:
            self._log.add(output)
        self._news.set()

    def end(self, outcome: Ran | BaseException) -> None:
        """A cell whose code never started keeps the outputs that it had."""
        if isinstance(outcome, Ran):
            self._final = outcome.outputs
        elif self._started:
            stopped = isinstance(outcome, asyncio.CancelledError)
            text = "The agent was stopped, and the code interrupted." if stopped else str(outcome)
            error = {"ename": UNFINISHED, "evalue": text, "traceback": [text]}
            self._final = (*self._log.take(), {"output_type": "error", **error})
        self._ended.set()
        self._news.set()

    async def keep(self) -> str | None:
        """Returns what kept the outputs out of the file, if anything did."""
        try:
            await self._follow()
        finally:
            self._document.running.discard(self._id)
        try:
            if self._final is None:
                return None
            applied = await self._document.change(self._change(self._final))
        except WuuError as error:
            return str(error)
        finally:
            if self._viewer:
                await self._ask(self._viewer, 0, None, running=False)
        if applied.verdict == "running":
            return "The user has started the cell again."
        return applied.unsaved if applied.verdict == "done" else "The cell is no longer there."

    async def _follow(self) -> None:
        write_at = time.monotonic() + _WRITE_SECONDS
        while not self._ended.is_set():
            self._news.clear()
            began = time.monotonic()
            with suppress(WuuError):  # What lasts is reported when the run ends.
                if self._tabs.holding(self._document.path):
                    await self._show()
                elif self._unwritten and began >= write_at:
                    self._unwritten = False
                    await self._document.change(self._change(self._log.peek()))
                    write_at = began + max(_WRITE_SECONDS, 10 * _RESTRAINT * _since(began))
            await _at_most(max(_SHOW_SECONDS, _RESTRAINT * _since(began)), self._ended)
            await _at_most(_LOOK_SECONDS, self._news)

    async def _show(self) -> None:
        if self._document.tab not in self._tabs.holding(self._document.path):
            await self._document.outline()
        if (tab := self._document.tab) is None:
            return
        if tab is not self._viewer:
            if self._viewer and not self._viewer.silent:
                await self._ask(self._viewer, 0, None, running=False)
            self._viewer, self._shown = tab, ()
        outputs = self._change(self._log.peek()).outputs
        pairs = enumerate(zip(outputs, self._shown, strict=False))
        keep = next((at for at, (new, old) in pairs if new != old), None)
        keep = min(len(outputs), len(self._shown)) if keep is None else keep
        taken = await self._ask(tab, keep, outputs[keep:] if self._started else None, running=True)
        self._shown = outputs if taken else ()
        if not taken and not keep:
            await self._document.outline()  # The tab has opened the notebook anew.

    async def _ask(
        self, tab: Tab, keep: int, outputs: tuple[Json, ...] | None, *, running: bool
    ) -> bool:
        id = self._document.names.key(self._id)
        request = partial(ShowOutputs, id=id, keep=keep, outputs=outputs, running=running)
        with suppress(Gone, WuuError):
            return not tab.silent and await tab.ask(self._document.path, request)
        return False

    def _change(self, outputs: tuple[Output, ...]) -> SetOutputs:
        return SetOutputs(self._id, self.count, tuple(map(self._valid, outputs)), trusted=True)

    def _valid(self, output: Output) -> Json:
        """With the fields that nbformat requires, and none of the others that kernels send."""
        kind = output["output_type"]
        filled = {"metadata": {}, **output, "execution_count": self.count}
        return {"output_type": kind} | {field: filled[field] for field in _FIELDS[kind]}


def _since(moment: float) -> float:
    return time.monotonic() - moment


async def _at_most(seconds: float, event: asyncio.Event) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
