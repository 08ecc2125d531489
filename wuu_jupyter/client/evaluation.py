"""Running the agent's code on the caller's variables, the way that a cell would run it."""

import ast
import asyncio
import inspect
import itertools
import linecache
import sys
import traceback
import uuid
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any

from wuu_jupyter.client.capture import Capture
from wuu_jupyter.client.shell import ipython, notebook_kernel
from wuu_jupyter.kernels.protocol import Ran

_PROCESS = uuid.uuid4().hex
_serial = itertools.count(1)


class Evaluation:
    """IPython's own `run_cell` is no use inside a cell: it swallows interrupts and leaks output."""

    def __init__(self, code: str, variables: dict[str, Any]) -> None:
        self.capture = Capture()
        self._code = code
        self._variables = variables
        self._shell = ipython()
        self._failed = False

    def run(self) -> Awaitable[None] | None:
        """Code with a top-level `await` gives an awaitable, and has not run until that has."""
        with self._reporting():
            parts = self._compile()
        if self._failed:
            return None
        if any(part.co_flags & inspect.CO_COROUTINE for part in parts):
            return self._run_async(parts)
        with self._running():
            self._show([eval(part, self._variables) for part in parts][-1])
        return None

    def take_count(self) -> int | None:
        """Enter the code in IPython's history as a cell, if the next count is free to take."""
        shell = self._shell
        if not shell or len(shell.history_manager.input_hist_raw) != shell.execution_count:
            return None
        count: int = shell.execution_count
        shell.execution_count += 1
        shell.history_manager.store_inputs(count, self._code)
        return count

    def outcome(self) -> Ran:
        kernel = notebook_kernel()
        instance = kernel.session.session if kernel else _PROCESS
        return Ran(self.capture.take_all(), self._failed, instance)

    async def _run_async(self, parts: list[CodeType]) -> None:
        with self._running():
            for part in parts:
                value = eval(part, self._variables)
                if part.co_flags & inspect.CO_COROUTINE:
                    value = await value
            self._show(value)

    def _compile(self) -> list[CodeType]:
        """The statements, and then the last line if it is an expression whose value shows."""
        source = self._shell.transform_cell(self._code) if self._shell else self._code
        name = f"<run_python {next(_serial)}>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        module = ast.parse(source, name)
        trees: list[tuple[Any, str]] = [(module, "exec")]
        quiet = source.rstrip().endswith(";")
        if module.body and isinstance(last := module.body[-1], ast.Expr) and not quiet:
            module.body.pop()
            trees.append((ast.Expression(last.value), "eval"))
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        return [compile(tree, name, mode, flags, dont_inherit=True) for tree, mode in trees]

    def _show(self, value: Any) -> None:
        if value is None:
            return
        figures = sys.modules.get("matplotlib.figure")
        if figures and isinstance(value, figures.Figure):
            self.capture.show_figure(value)
        elif (
            data := self._shell.display_formatter.format(value)[0] if self._shell else _forms(value)
        ):
            self.capture.show("execute_result", data, execution_count=None)

    @contextmanager
    def _running(self) -> Iterator[None]:
        with self.capture.capturing(self._code):
            with self._reporting():
                yield
            with self._reporting():
                self.capture.show_figures()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._failed = True
            frames = error.__traceback__
            while frames and not frames.tb_frame.f_code.co_filename.startswith("<run_python"):
                frames = frames.tb_next
            self.capture.add(
                {
                    "output_type": "error",
                    "ename": type(error).__name__,
                    "evalue": "".join(traceback.format_exception_only(error)).partition(": ")[2],
                    "traceback": ["".join(traceback.format_exception(None, error, frames))],
                }
            )
            if isinstance(error, asyncio.CancelledError | GeneratorExit):
                raise


def _forms(value: Any) -> dict[str, Any]:
    """A value's text and, as with a Pillow image, its picture, when there is no IPython to ask."""
    data: dict[str, Any] = {"text/plain": repr(value)}
    for media_type, method in (("image/png", "_repr_png_"), ("text/html", "_repr_html_")):
        if hasattr(type(value), method) and isinstance(
            form := getattr(value, method)(), str | bytes
        ):
            data[media_type] = form
    return data
