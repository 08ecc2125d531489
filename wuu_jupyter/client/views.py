"""A plugin's View in a cell."""

from typing import Any

from wuu_jupyter.client.connection import connection
from wuu_jupyter.client.session import Session
from wuu_widgets import ViewWidget


def view(
    plugin: str, id: str, *, session: Session | None = None, context: Any = None
) -> ViewWidget:
    """A widget that shows a View of a plugin of this workspace, or of one defined in a cell."""
    host = connection()
    return ViewWidget(
        plugin=plugin,
        view=id,
        path=host.path,
        binding={"kernel": host.kernel},
        session=session.id if session else None,
        context=context,
    )
