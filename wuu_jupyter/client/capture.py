"""Catching what the agent's code prints, displays and plots in the caller's own process."""

import base64
import builtins
import importlib
import inspect
import io
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from wuu_jupyter.client.children import ChildPipe, system
from wuu_jupyter.client.shell import ipython
from wuu_jupyter.kernels.outputs import OutputLog
from wuu_jupyter.kernels.protocol import Output

_capturing: ContextVar["Capture | None"] = ContextVar("capturing", default=None)
_POPEN = inspect.signature(subprocess.Popen.__init__)


class Capture:
    """Takes the output of the code, of the threads and processes that it starts, and no more."""

    def __init__(self) -> None:
        self._all = OutputLog()
        self._live = OutputLog(head=2000, tail=2000)
        self._lock = threading.RLock()
        self._active = False
        self._children: ChildPipe | None = None
        self._others: set[threading.Thread] = set()
        self._figures_before: set[Any] = set()

    def take_all(self) -> tuple[Output, ...]:
        with self._lock:
            return self._all.take()

    def take_live(self) -> tuple[Output, ...]:
        with self._lock:
            return self._live.take()

    def add(self, output: Output) -> None:
        if self._children and not self._children.in_fork:
            self._children.catch_up()
        with self._lock:
            self._all.add(output)
            self._live.add(output)

    def write(self, name: str, text: str) -> None:
        if children := self._children:
            if children.in_fork:
                return children.send(text)
            children.catch_up()
        return self._record(name, text)

    def show(self, kind: str, data: Output, **fields: Any) -> None:
        encoded = {
            media_type: base64.b64encode(value).decode() if isinstance(value, bytes) else value
            for media_type, value in data.items()
        }
        self.add({"output_type": kind, "data": encoded, "metadata": {}, **fields})

    def show_figure(self, figure: Any) -> None:
        figure.savefig(png := io.BytesIO(), format="png", bbox_inches="tight")
        self.show("display_data", {"image/png": png.getvalue(), "text/plain": repr(figure)})
        figure.stale = False

    def show_figures(self, *_: object, **__: object) -> None:
        """Show and close the new figures. Of the caller's, show those that were drawn on."""
        for figure in _open_figures():
            own = figure not in self._figures_before
            try:
                if own or figure.stale:
                    self.show_figure(figure)
            finally:
                if own:
                    sys.modules["matplotlib.pyplot"].close(figure)

    def owns_caller(self) -> bool:
        current = _capturing.get()
        started_here = current is None and threading.current_thread() not in self._others
        return self._active and (current is self or started_here)

    @contextmanager
    def capturing(self, code: str) -> Iterator[None]:
        self._others = set(threading.enumerate())
        with ExitStack() as stack:
            stack.callback(_capturing.reset, _capturing.set(self))
            stack.callback(setattr, self, "_active", False)
            self._active = True
            for name in ("stdout", "stderr"):
                stack.enter_context(_replaced(sys, name, _Stream(self, name, getattr(sys, name))))
            # Nobody sees the code's prompts, so reading must fail rather than wait for ever.
            self._divert(stack, builtins, "input", _no_input)
            # These would close the caller's stdin, or end the notebook kernel.
            for name in vars(builtins).keys() & {"exit", "quit"}:
                self._divert(stack, builtins, name, sys.exit)
            if os.name == "posix":
                self._take_children(stack)
            if shell := ipython():
                if hasattr(shell, "ask_exit"):
                    self._divert(stack, shell, "ask_exit", sys.exit)
                self._divert(stack, shell.display_pub, "publish", self._publish)
                self._divert(stack, shell.display_pub, "clear_output", self._clear)
            if "matplotlib" in code:
                with suppress(ImportError):
                    importlib.import_module("matplotlib.pyplot")
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                self._divert(stack, pyplot, "show", self.show_figures)
            self._figures_before = set(_open_figures())
            for figure in self._figures_before:
                figure.stale = False
            yield

    def _record(self, name: str, text: str) -> None:
        with self._lock:
            self._all.write(name, text)
            self._live.write(name, text)

    def _take_children(self, stack: ExitStack) -> None:
        pipe = self._children = ChildPipe(lambda text: self._record("stdout", text))
        stack.callback(pipe.close)
        start = subprocess.Popen.__init__

        def start_piped(*args: Any, **keywords: Any) -> None:
            given = _POPEN.bind(*args, **keywords)
            for name in ("stdout", "stderr"):
                if isinstance(given.arguments.get(name), _Stream | None):
                    given.arguments[name] = pipe.descriptor
            if given.arguments.get("stdin") is None:
                given.arguments["stdin"] = subprocess.DEVNULL
            start(*given.args, **given.kwargs)

        self._divert(stack, subprocess.Popen, "__init__", start_piped)
        self._divert(stack, os, "system", system)

    def _divert(self, stack: ExitStack, owner: Any, name: str, ours: Callable[..., Any]) -> None:
        original = getattr(owner, name)

        def diverted(*args: Any, **keywords: Any) -> Any:
            return (ours if self.owns_caller() else original)(*args, **keywords)

        stack.enter_context(_replaced(owner, name, diverted))

    def _publish(self, data: Output, *_: object, **options: Any) -> None:
        kind = "update_display_data" if options.get("update") else "display_data"
        self.show(kind, data, transient=options.get("transient"))

    def _clear(self, wait: bool = False) -> None:
        self.add({"output_type": "clear_output", "wait": wait})


class _Stream:
    """It passes everything on once the capture is over, since a log handler may keep it."""

    def __init__(self, capture: Capture, name: str, original: Any) -> None:
        self._capture = capture
        self._name = name
        self._original = original

    def write(self, text: str) -> int:
        if not isinstance(text, str) or not self._capture.owns_caller():
            return int(self._original.write(text))
        self._capture.write(self._name, text)
        return len(text)

    @property
    def buffer(self) -> Any:
        return _Bytes(self) if self._capture.owns_caller() else self._original.buffer

    def writelines(self, lines: list[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        if not self._capture.owns_caller():
            self._original.flush()

    def close(self) -> None:
        if not self._capture.owns_caller():
            self._original.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)


class _Bytes(io.RawIOBase):
    """The binary side of a captured stream."""

    def __init__(self, stream: _Stream) -> None:
        self._stream = stream

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._stream.write(bytes(data).decode(errors="replace"))
        return len(data)


@contextmanager
def _replaced(owner: Any, name: str, replacement: Any) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, replacement)
    try:
        yield
    finally:
        setattr(owner, name, original)


def _no_input(prompt: object = "") -> str:
    raise EOFError("There is no input to read here. Ask the user in your answer.")


def _open_figures() -> list[Any]:
    registry = sys.modules.get("matplotlib._pylab_helpers")
    managers = registry.Gcf.get_all_fig_managers() if registry else []
    return [manager.canvas.figure for manager in sorted(managers, key=lambda each: each.num)]
