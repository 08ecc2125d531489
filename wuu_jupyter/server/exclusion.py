"""Keeping readers out of a notebook's file while it is being saved.

Jupyter saves in place, beside a backup. A read that meets the half-written file takes it for a
crash and puts the backup in its place, so the save is silently lost. People seldom open a notebook
just as they save it, but an agent saves often, and whenever it likes.
"""

import asyncio
import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any

# Saving reads the file itself, and so may its hooks.
_held: ContextVar[bool] = ContextVar("held", default=False)


def exclude_readers(contents: Any, lock_of: Callable[[str], asyncio.Lock | None]) -> None:
    """Make `get` and `save` take turns on each path that has a lock."""

    def in_turn(method: Callable[..., Any], path_at: int) -> Callable[..., Any]:
        @wraps(method)
        async def locked(*args: Any, **keywords: Any) -> Any:
            path = args[path_at] if len(args) > path_at else keywords.get("path", "")
            if _held.get() or (lock := lock_of(path.strip("/"))) is None:
                return await method(*args, **keywords)
            async with lock:
                token = _held.set(True)
                try:
                    return await method(*args, **keywords)
                finally:
                    _held.reset(token)

        return locked

    # A contents manager that blocks does one thing at a time anyway.
    if inspect.iscoroutinefunction(contents.get) and inspect.iscoroutinefunction(contents.save):
        contents.get, contents.save = in_turn(contents.get, 0), in_turn(contents.save, 1)
