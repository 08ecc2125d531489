"""What the browser tests of Views and areas share."""

from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support.kernel import Socket

PLUGINS = Path(__file__).parent / "plugins"


class Plugins:
    """Manages a server's plugins from outside the page."""

    def __init__(self, server):
        self.server = server
        self.installed = set()

    def call(self, method, **params):
        socket = Socket(self.server)
        try:
            return socket.call(method, **params)
        finally:
            socket.close()

    def install(self, name):
        offer = self.call("plugins.preview", source=str(PLUGINS / name))
        info = self.call(
            "plugins.install", source=offer["source"], hash=offer["hash"], trust="full"
        )
        self.installed.add(info["id"])

    def enable(self, id, enabled=True):
        self.call("plugins.enable", plugin=id, enabled=enabled)


@pytest.fixture
def plugins(server):
    plugins = Plugins(server)
    yield plugins
    for id in plugins.installed:
        plugins.enable(id)
        plugins.call("plugins.uninstall", plugin=id)


def open_view(lab, name):
    """Opens a View by its command, and returns what its tab holds."""
    command = f"wuu:view:{name}"
    lab.page.wait_for_function("id => jupyterapp.commands.hasCommand(id)", arg=command)
    lab.command(command)
    return lab.page.locator(f'.wuu-area[id*="{quote(name, safe="")}"]')
