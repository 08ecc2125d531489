"""The live view of one turn in a cell."""

from typing import Any

import anywidget
import traitlets

from wuu_widgets.assets import STATIC
from wuu_widgets.reference import turn_reference


class TurnWidget(anywidget.AnyWidget):
    """Streams a turn, and takes its approvals.

    A blocked cell hears no clicks, so the browser talks straight to the server. The widget's
    state, which notebooks may save, is two ids and a loader.
    """

    _esm = (STATIC / "loader.js").read_text(encoding="utf-8")

    session = traitlets.Unicode().tag(sync=True)
    turn = traitlets.Unicode().tag(sync=True)

    def __init__(self, session: str, turn: str) -> None:
        super().__init__(session=session, turn=turn)

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        plain = {"text/plain": f"wuu is working on this. Its session is {self.session}."}
        return data | plain | turn_reference(self.session, self.turn), metadata
