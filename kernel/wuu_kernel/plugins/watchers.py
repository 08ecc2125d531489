"""The clients that want to hear of changes to plugins, and of the events that plugins publish."""

import asyncio

from wuu_kernel.api.management import PluginsChanged
from wuu_kernel.rpc.calls import Call, Link


class Watchers:
    def __init__(self) -> None:
        self.links: set[Link] = set()
        self._changed: set[str] = set()

    def tell(self, notification: Call[None]) -> None:
        for link in list(self.links):
            link.notify(notification)

    def changed(self, workspace: str) -> None:
        """All the changes of one turn of the event loop make one notification."""
        if self.links and workspace not in self._changed:
            self._changed.add(workspace)
            asyncio.get_running_loop().call_soon(self._flush, workspace)

    def _flush(self, workspace: str) -> None:
        self._changed.discard(workspace)
        self.tell(PluginsChanged(workspace))
