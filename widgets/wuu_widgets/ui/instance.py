"""One mounted instance of a View: its state, its drawings, and what the browser asks of it."""

import asyncio
import inspect
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from wuu_kernel.errors import InvalidRequest, WuuError
from wuu_kernel.sdk import Context, Mount, run_function
from wuu_widgets.ui.comms import Comms, ViewComm, close_widgets
from wuu_widgets.ui.tree import Callback, Encoder, text_of

T = TypeVar("T")

# A click belongs to the drawing that the person saw, and newer ones may be on their way.
REMEMBERED_DRAWINGS = 32


class View:
    """What a View's function receives. Its methods work from any thread.

    - `state` is this instance's own, and lasts until it is unmounted.
    - `session` is the one that it is shown beside, as it was when the View was mounted.
    - `context` is what its place gives it, such as a Presenter's snapshot.
    - `caller` is the person who is looking.
    """

    def __init__(self, ctx: Context, mount: Mount, function: Callback) -> None:
        self.state: dict[str, Any] = {}
        self.session = mount.session
        self.context = mount.context
        self.caller = mount.caller
        self._ctx = ctx
        self._mount = mount
        self._function = partial(function, self) if _takes_view(function) else function
        self._loop = asyncio.get_running_loop()
        self._comms = Comms(mount)
        self._kept: dict[Hashable, Any] = {}
        self._drawn_widgets: list[ViewComm] = []
        self._shown: dict[str, Any] | None = None
        self._number = 0
        self._callbacks: dict[int, list[Callback]] = {}
        self._drawing = asyncio.Lock()
        self._outdated = False
        mount.on_message = self._receive

    def set(self, **state: Any) -> None:
        """Change `state`, and draw again."""
        self.state.update(state)
        self.refresh()

    def refresh(self) -> None:
        """Draw again, soon. Many requests in a row make one drawing."""
        self._loop.call_soon_threadsafe(self._refresh)

    def keep(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something once for this instance. Other widgets last for only one drawing."""
        if key not in self._kept:
            with self._comms.collecting():
                self._kept[key] = make()
        kept: T = self._kept[key]
        return kept

    def spawn(self, work: Callable[[], object]) -> None:
        """Run a function, sync or async, and then draw again. It is for a widget's observers."""
        self._loop.call_soon_threadsafe(self._ctx.spawn, partial(self._act, work))

    def open_session(self, session: str) -> None:
        self._mount.send({"type": "open_session", "session": session})

    def open_view(self, view: str, context: Any = None) -> None:
        """Open another View of this plugin, in its area or else as a page."""
        self._mount.send({"type": "open_view", "view": view, "context": context})

    def invoke(self, action: str, *arguments: Any) -> None:
        """Use an action that this View's place allows: a Presenter's, or an area's `close`."""
        self._mount.send({"type": "invoke", "action": action, "arguments": arguments})

    def _refresh(self) -> None:
        if not self._outdated and not self._comms.closed:
            self._outdated = True
            self._ctx.spawn(self._draw)

    async def _draw(self) -> None:
        async with self._drawing:
            if not self._outdated or self._comms.closed:
                return
            self._outdated = False
            encoder = Encoder(self._comms)
            with self._comms.collecting() as widgets:
                try:
                    tree = encoder.child(await run_function(self._function))
                    self._show({"type": "drawing", "tree": tree}, encoder.callbacks)
                except (Exception, SystemExit) as error:
                    self._show({"type": "failed", "error": self._explain(error)}, [])
            close_widgets(self._drawn_widgets)
            self._drawn_widgets = widgets

    def _show(self, message: dict[str, Any], callbacks: list[Callback]) -> None:
        if message != self._shown:
            self._mount.send(message | {"number": self._number + 1})
            self._shown = message
            self._number += 1
            self._callbacks.pop(self._number - REMEMBERED_DRAWINGS, None)
        self._callbacks[self._number] = callbacks

    async def _receive(self, message: Any) -> None:
        match message:
            case {"type": "refresh"}:
                self._refresh()
            case {"type": "context", "context": context}:
                self.context = context
                self._refresh()
            case {
                "type": "call",
                "id": id,
                "drawing": int(number),
                "index": int(index),
                "arguments": list(arguments),
            }:
                # It belongs to the plugin, so that closing a tab cannot cut a save short.
                self._ctx.spawn(partial(self._answer, id, number, index, arguments))
            case {
                "type": "comm_msg",
                "comm": str(comm),
                "id": id,
                "data": data,
                "buffers": buffers,
            }:
                if target := self._comms.open.get(comm):
                    with self._comms.collecting():
                        await run_function(target.receive, id, data, buffers)
            case _:
                raise InvalidRequest("The View does not understand this message.")

    async def _answer(self, id: object, number: int, index: int, arguments: list[Any]) -> None:
        callbacks = self._callbacks.get(number, [])
        if 0 <= index < len(callbacks):
            error = await self._act(partial(callbacks[index], *arguments))
        else:
            error = "This has changed in the meantime. Try again."
        self._mount.send({"type": "answer", "id": id, "error": error})

    async def _act(self, work: Callable[[], object]) -> str | None:
        """Returns, after the next drawing, why it failed."""
        failure = None
        try:
            with self._comms.collecting():
                await run_function(work)
        except (Exception, SystemExit) as error:
            failure = self._explain(error)
        self._outdated = True
        await self._draw()
        return failure

    def _explain(self, error: BaseException) -> str:
        """A `ValueError` is how a callback refuses what was entered, so it is no fault to log."""
        if isinstance(error, ValueError | WuuError) and str(error):
            return text_of(error)
        self._ctx.log.error("A View failed", exc_info=error)
        return text_of(f"{type(error).__name__}: {error}")

    def _release(self) -> None:
        self._comms.close()


def _takes_view(function: Callback) -> bool:
    return any(
        each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
        for each in inspect.signature(function).parameters.values()
    )
