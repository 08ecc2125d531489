"""Plugins defined in a cell. They run in this process, beside the notebook's variables."""

from collections.abc import Callable
from typing import TypeVar, overload

from wuu_jupyter.client.connection import connection
from wuu_kernel.api.management import WithdrawPlugin
from wuu_kernel.errors import InvalidRequest
from wuu_kernel.guest.guest import Setup

S = TypeVar("S", bound=Setup)


@overload
def plugin(setup: S, /) -> S: ...
@overload
def plugin(id: str, /) -> Callable[[S], S]: ...
def plugin(target: S | str, /) -> S | Callable[[S], S]:
    """Activate a `setup(ctx)` function as a plugin, for this notebook's sessions.

    Its id is the function's name, or the one given: `@wuu.plugin("words")`. Defining that id again
    swaps it in one step; if that raises, the earlier definition runs on. It is withdrawn when this
    process ends.
    """

    def define(setup: S, id: str) -> S:
        if not callable(setup):
            raise InvalidRequest(f"wuu.plugin takes a setup(ctx) function, not {setup!r}.")
        host = connection()
        host.submit(
            host.plugins.define(host, id, setup, {"kernel": host.kernel}, host.path)
        ).result()
        return setup

    if isinstance(target, str):
        return lambda setup: define(setup, target)
    return define(target, getattr(target, "__name__", ""))


def withdraw_plugin(id: str) -> None:
    """Withdraw a plugin that `wuu.plugin` defined."""
    host = connection()
    host.plugins.forget(id)
    host.ask(WithdrawPlugin(id))
