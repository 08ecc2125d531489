"""What the caller runs in: a notebook kernel, an IPython terminal or a plain script."""

import sys
from pathlib import Path
from types import FrameType
from typing import Any

_PLUMBING = ("wuu_jupyter", "asyncio", "concurrent", "threading", "functools")


def ipython() -> Any:
    """The running IPython shell, or None. This never imports IPython."""
    module = sys.modules.get("IPython")
    return module.get_ipython() if module else None


def notebook_kernel() -> Any:
    return getattr(ipython(), "kernel", None)


def kernel_id() -> str | None:
    """The id that a Jupyter server gave this notebook kernel, if one started it."""
    name = Path(getattr(getattr(notebook_kernel(), "parent", None), "connection_file", "")).stem
    return name.removeprefix("kernel-") if name.startswith("kernel-") else None


def current_request() -> dict[str, Any]:
    """The message that the notebook kernel is working on."""
    kernel = notebook_kernel()
    return dict(kernel.get_parent("shell")) if kernel else {}


def can_prompt() -> bool:
    if notebook_kernel():
        return bool(current_request().get("content", {}).get("allow_stdin"))
    # The question goes to stderr, and must not be answered unseen.
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def caller_variables() -> dict[str, Any]:
    """IPython's namespace, or else the globals of the code that called wuu."""
    if shell := ipython():
        namespace: dict[str, Any] = shell.user_ns
        return namespace
    frame = _caller()[0]
    return frame.f_globals if frame else vars(sys.modules["__main__"])


def caller_level() -> int:
    """The `stacklevel` at which a warning points at the code that called wuu."""
    return _caller()[1]


def _caller() -> tuple[FrameType | None, int]:
    frame: FrameType | None = sys._getframe(2)
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _PLUMBING:
        frame, level = frame.f_back, level + 1
    return frame, level
