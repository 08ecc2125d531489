"""The widgets that show wuu in a notebook. anywidget is imported only when one is used."""

from typing import TYPE_CHECKING, Any

from wuu_widgets.assets import STATIC
from wuu_widgets.reference import TURN_MIME_TYPE, turn_reference

if TYPE_CHECKING:
    from wuu_widgets.cell_view import ViewWidget
    from wuu_widgets.turn import TurnWidget

__all__ = ["STATIC", "TURN_MIME_TYPE", "TurnWidget", "ViewWidget", "turn_reference"]


def __getattr__(name: str) -> Any:
    if name == "TurnWidget":
        from wuu_widgets.turn import TurnWidget

        return TurnWidget
    if name == "ViewWidget":
        from wuu_widgets.cell_view import ViewWidget

        return ViewWidget
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
