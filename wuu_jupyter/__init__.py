"""An agent workbench inside Jupyter.

    import wuu_jupyter as wuu

    turn = wuu.session("sales").send("Plot revenue by region")

Each name is imported on first use, so that importing the package costs nothing.
"""

import sys

TYPE_CHECKING = False  # Importing `typing` would take longer than all the rest.
if TYPE_CHECKING:
    from wuu_jupyter.client.calls import ToolCall as ToolCall
    from wuu_jupyter.client.opening import search as search
    from wuu_jupyter.client.opening import session as session
    from wuu_jupyter.client.opening import sessions as sessions
    from wuu_jupyter.client.plugins import plugin as plugin
    from wuu_jupyter.client.plugins import withdraw_plugin as withdraw_plugin
    from wuu_jupyter.client.session import Session as Session
    from wuu_jupyter.client.turn import Turn as Turn
    from wuu_jupyter.client.views import view as view
    from wuu_jupyter.errors import ApprovalWarning as ApprovalWarning
    from wuu_jupyter.errors import TurnFailed as TurnFailed
    from wuu_kernel.errors import Disconnected as Disconnected
    from wuu_kernel.errors import InvalidRequest as InvalidRequest
    from wuu_kernel.errors import NotFound as NotFound
    from wuu_kernel.errors import PluginError as PluginError
    from wuu_kernel.errors import ProviderError as ProviderError
    from wuu_kernel.errors import RequestConflict as RequestConflict
    from wuu_kernel.errors import SessionBusy as SessionBusy
    from wuu_kernel.errors import StoreError as StoreError
    from wuu_kernel.errors import ToolError as ToolError
    from wuu_kernel.errors import WuuError as WuuError
    from wuu_kernel.records.sessions import Presentation as Presentation

_EXPORTS = {
    "wuu_jupyter.client.calls": ("ToolCall",),
    "wuu_jupyter.client.opening": ("search", "session", "sessions"),
    "wuu_jupyter.client.plugins": ("plugin", "withdraw_plugin"),
    "wuu_jupyter.client.session": ("Session",),
    "wuu_jupyter.client.turn": ("Turn",),
    "wuu_jupyter.client.views": ("view",),
    "wuu_jupyter.errors": ("ApprovalWarning", "TurnFailed"),
    "wuu_kernel.errors": (
        "Disconnected",
        "InvalidRequest",
        "NotFound",
        "PluginError",
        "ProviderError",
        "RequestConflict",
        "SessionBusy",
        "StoreError",
        "ToolError",
        "WuuError",
    ),
    "wuu_kernel.records.sessions": ("Presentation",),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(__import__(_MODULES[name], fromlist=[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted(_MODULES)


def _jupyter_server_extension_points() -> list[dict[str, object]]:
    from wuu_jupyter.server.app import WuuApp

    return [{"module": __name__, "app": WuuApp}]


def load_ipython_extension(shell: object) -> None:
    from wuu_jupyter.magic import register

    register(shell)


if (_ipython := sys.modules.get("IPython")) and (_shell := _ipython.get_ipython()):
    load_ipython_extension(_shell)
