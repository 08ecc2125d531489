"""A turn in a cell's output."""

import asyncio
import contextvars
from typing import Any

from wuu_jupyter.client.plain import plain_form
from wuu_jupyter.client.transcript import Transcript
from wuu_kernel.records.events import Event
from wuu_kernel.records.models import Delta
from wuu_kernel.records.sessions import Turn
from wuu_widgets import turn_reference

_REDRAW_SECONDS = 0.25


class View(Transcript):
    """Shows a turn as it goes. It is made on the caller's thread, and told on the client's."""

    def finish(self) -> None:
        """No more is coming."""


class CellView(View):
    """On a server a widget draws the turn. With none, the plain form is redrawn as it grows."""

    def __init__(self, turn: Turn, on_server: bool) -> None:
        from IPython.display import DisplayHandle

        super().__init__(turn)
        # The context tells the notebook kernel which cell an update from another thread is for.
        self._context = contextvars.copy_context()
        self._reference: dict[str, Any] = turn_reference(turn.session, turn.id) if on_server else {}
        self._redraw: asyncio.TimerHandle | None = None
        handle: Any = DisplayHandle
        self._display = handle()
        self._widget: Any = None
        if on_server:
            from wuu_widgets import TurnWidget

            self._widget = TurnWidget(turn.session, turn.id)
            self._display.display(self._widget)
        else:
            self._display.display(plain_form(self), raw=True)

    def take_event(self, event: Event) -> None:
        super().take_event(event)
        self._changed()

    def take_delta(self, delta: Delta) -> None:
        super().take_delta(delta)
        self._changed()

    def finish(self) -> None:
        if self._redraw:
            self._redraw.cancel()
        self._draw()
        if self._widget:
            self._context.run(self._widget.close)

    def _changed(self) -> None:
        if not self._widget and not self._redraw:
            self._redraw = asyncio.get_running_loop().call_later(_REDRAW_SECONDS, self._draw)

    def _draw(self) -> None:
        self._redraw = None
        self._context.run(self._display.update, self._reference | plain_form(self), raw=True)
