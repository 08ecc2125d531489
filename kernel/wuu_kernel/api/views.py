"""Views. The host pairs a client's mount with a plugin, and relays text that it does not read.

A message is JSON, cut into frames so that it fits any wire. `more` is set on all but the last.
"""

from typing import Annotated, Any

from msgspec import Meta

from wuu_kernel.records.sessions import Binding, Origin, Session
from wuu_kernel.rpc.calls import Call

MountId = Annotated[str, Meta(min_length=1, max_length=128)]


class MountView(Call[None], frozen=True):
    """Build one instance of a View. The client chooses the id `mount`.

    The call lasts as long as the instance does, so cancelling it, or closing the connection,
    releases the instance. It fails with `StaleGeneration` when the plugin is replaced.
    A plugin that was defined in a cell is found by its `binding`.
    """

    method = "views.mount"
    only_for = "user"
    mount: MountId
    plugin: str
    view: str
    path: str = ""
    binding: Binding = {}
    session: str | None = None
    context: Any = None


class SendToView(Call[None], frozen=True):
    """A frame for a mount of this connection. It is answered when the View has taken it in."""

    method = "views.send"
    only_for = "user"
    mount: MountId
    text: str
    more: bool = False


class ViewFrame(Call[None], frozen=True):
    """A frame from a View, for the client that mounted it."""

    method = "client.view"
    mount: str
    text: str
    more: bool = False


class RunView(Call[None], frozen=True):
    """Serve one mount until this call is cancelled. The host has verified `caller`."""

    method = "guest.run_view"
    mount: str
    view: str
    caller: Origin
    session: Session | None = None
    context: Any = None


class FeedView(Call[None], frozen=True):
    """A frame from the client."""

    method = "guest.feed_view"
    mount: str
    text: str
    more: bool = False


class EmitFromView(Call[None], frozen=True):
    """A frame for the client."""

    method = "plugin.view"
    only_for = "plugin"
    mount: str
    text: str
    more: bool = False
