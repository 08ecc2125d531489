"""How a plugin declares a View."""

import asyncio
from collections.abc import Callable
from typing import Literal

from wuu_kernel.errors import PluginError
from wuu_kernel.sdk import Area, Context, Mount, ViewSpec
from wuu_widgets.ui.instance import View
from wuu_widgets.ui.tree import Callback


class ViewType:
    """A declared View, with all its mounted instances."""

    def __init__(
        self, ctx: Context, function: Callback, every: float | None, follow_sessions: bool
    ) -> None:
        self._ctx = ctx
        self._function = function
        self._every = every
        self._follow_sessions = follow_sessions
        self._instances: set[View] = set()

    def refresh(self, *_: object) -> None:
        """Draw every instance again. It works from any thread, and as a hook."""
        for instance in list(self._instances):
            instance.refresh()

    async def _serve(self, mount: Mount) -> None:
        instance = View(self._ctx, mount, self._function)
        self._instances.add(instance)
        try:
            mount.send({"type": "mounted", "follow_sessions": self._follow_sessions})
            while True:
                instance.refresh()
                await (self._ctx.clock.sleep(self._every) if self._every else asyncio.Future())
        finally:
            self._instances.remove(instance)
            instance._release()


def view(
    ctx: Context,
    id: str | None = None,
    *,
    title: str = "",
    description: str = "",
    icon: str = "",
    order: int = 0,
    area: Area | None = None,
    target: str | None = None,
    mode: Literal["append", "wrap", "replace"] | None = None,
    key: str | None = None,
    every: float | None = None,
    follow_sessions: bool = False,
) -> Callable[[Callback], ViewType]:
    """Declare a function, sync or async, as a View. It may take the `View` as its argument.

    It returns what to show: kit components, widgets, or None. It runs at each mount, after each
    of its callbacks, on `refresh`, `every` so many seconds, and with `follow_sessions` whenever a
    session changes state or its own logs an event. The View goes in an `area`, or at the `target`
    of a Slot or Presenter.
    """
    if not isinstance(ctx, Context):
        raise PluginError("Give ui.view the plugin's context: @ui.view(ctx).")

    def declare(function: Callback) -> ViewType:
        spec = ViewSpec(
            id or function.__name__, title, description, icon, order, area, target, mode, key
        )
        declared = ViewType(ctx, function, every, follow_sessions)
        ctx.add_view(spec, declared._serve)
        return declared

    return declare
