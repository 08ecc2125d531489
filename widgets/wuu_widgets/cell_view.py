"""A plugin's View in a cell."""

from typing import Any

import anywidget
import traitlets

from wuu_widgets.assets import STATIC

VIEW_MIME_TYPE = "application/vnd.wuu.view+json"


class ViewWidget(anywidget.AnyWidget):
    """Shows a View of a plugin in the workspace of `path`. `session` is a session's id.

    The View runs in its plugin's runtime and talks straight to the browser, so it works while a
    cell is busy. A notebook saves only which View it is.
    """

    _esm = (STATIC / "loader.js").read_text(encoding="utf-8")

    plugin = traitlets.Unicode().tag(sync=True)
    view = traitlets.Unicode().tag(sync=True)
    path = traitlets.Unicode().tag(sync=True)
    binding = traitlets.Dict().tag(sync=True)
    session = traitlets.Unicode(None, allow_none=True).tag(sync=True)
    context = traitlets.Any().tag(sync=True)

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        plain = f'The View "{self.view}" of the wuu plugin "{self.plugin}".'
        reference = self.get_state(["plugin", "view", "path", "binding", "session", "context"])
        return data | {"text/plain": plain, VIEW_MIME_TYPE: reference}, metadata
