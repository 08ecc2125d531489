"""Carries the Jupyter comms of a View's widgets to the browser, with no notebook kernel.

Widgets get their comms from `comm.create_comm`. That is diverted only for code that runs on behalf
of a View, so every other widget in the process still gets the comm that it would have had.
"""

import base64
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import comm
from comm.base_comm import BaseComm

from wuu_kernel.errors import PluginError
from wuu_kernel.sdk import Mount

_owner: ContextVar[tuple["Comms", list["ViewComm"]] | None] = ContextVar("owner", default=None)


@dataclass(frozen=True)
class _Diversion:
    usual: Callable[..., BaseComm]

    def __call__(self, *args: Any, **keywords: Any) -> BaseComm:
        owner = _owner.get()
        if owner is None:
            return self.usual(*args, **keywords)
        comms, made = owner
        made.append(created := ViewComm(comms, *args, **keywords))
        return created


class ViewComm(BaseComm):
    """Unlike its base class, it stays out of the process's comm manager and IPython's events."""

    def __init__(self, comms: "Comms", *args: Any, **keywords: Any) -> None:
        self._comms = comms
        self._parent: str | None = None
        super().__init__(*args, **keywords)

    @property
    def widget(self) -> Any:
        return getattr(self._msg_callback, "__self__", None)

    def open(self, data: Any = None, metadata: Any = None, buffers: Any = None) -> None:
        self.publish_msg("comm_open", data, metadata, buffers)
        self._closed = False
        self._comms.open[self.comm_id] = self

    def close(self, *args: Any, **keywords: Any) -> None:
        self._comms.open.pop(self.comm_id, None)
        super().close(deleting=True)

    def publish_msg(
        self, msg_type: str, data: Any = None, metadata: Any = None, buffers: Any = None, **_: Any
    ) -> None:
        if self._comms.closed:
            return
        message = {
            "type": msg_type,
            "comm": self.comm_id,
            "parent": self._parent,
            "data": data,
            "buffers": [memoryview(buffer).tobytes() for buffer in buffers or ()],
        }
        self._comms.mount.send(message, _as_a_notebook_kernel_would)

    def receive(self, id: str, data: Any, buffers: list[str]) -> None:
        """The browser tells the echo of its latest change from older ones by the parent's id."""
        views = [memoryview(base64.b64decode(buffer)) for buffer in buffers]
        self._parent = id
        try:
            if self._msg_callback:
                self._msg_callback({"content": {"data": data}, "buffers": views})
        finally:
            self._parent = None


class Comms:
    """The comms of one mount."""

    def __init__(self, mount: Mount) -> None:
        self.mount = mount
        self.open: dict[str, ViewComm] = {}
        self.closed = False

    @contextmanager
    def collecting(self) -> Iterator[list[ViewComm]]:
        """Widgets that are made within this, or in tasks begun within it, belong to the mount."""
        if not isinstance(comm.create_comm, _Diversion):
            comm.create_comm = _Diversion(comm.create_comm)
        made: list[ViewComm] = []
        token = _owner.set((self, made))
        try:
            yield made
        finally:
            _owner.reset(token)
            _hide_from_notebook(made)
            if self.closed:
                close_widgets(made)

    def id_of(self, widget: Any) -> str:
        if widget.comm is None or self.open.get(widget.model_id) is not widget.comm:
            raise PluginError(
                f"This {type(widget).__name__} is closed, or was made outside the View. Make it in "
                "the View's function, with view.keep(...) if it must outlast one drawing."
            )
        return str(widget.model_id)

    def close(self) -> None:
        self.closed = True
        close_widgets(list(self.open.values()))


def close_widgets(comms: Iterable[ViewComm]) -> None:
    for each in comms:
        getattr(each.widget, "close", each.close)()


def _hide_from_notebook(comms: list[ViewComm]) -> None:
    """ipywidgets lists its instances to a notebook's tab, which would save them in the file."""
    for each in comms:
        if hasattr(each.widget, "model_id"):
            from ipywidgets.widgets.widget import _instances

            _instances.pop(each.comm_id, None)


def _as_a_notebook_kernel_would(value: Any) -> Any:
    from jupyter_client.jsonutil import json_default

    return json_default(value)
