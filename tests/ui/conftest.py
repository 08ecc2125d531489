"""One JupyterLab for all the tests here, and one page for each file.

Each test takes its plugins away with it, and leaves the panel on a new session.
"""

import pytest

from tests.browser.conftest import browser
from tests.browser.lab import Lab
from tests.ui.packages import Plugins

__all__ = ["browser"]


@pytest.fixture(scope="session")
def server(start_jupyter):
    with start_jupyter(lab=True, base_url="/user/name/") as server:
        yield server


@pytest.fixture(scope="module")
def shared_lab(browser, server):
    with browser.new_context(viewport={"width": 1280, "height": 1500}) as context:
        yield Lab(context.new_page(), server).visit()


@pytest.fixture
def lab(shared_lab, script):
    errors = []

    def note(error):
        errors.append(error.stack or "")

    shared_lab.page.on("pageerror", note)
    shared_lab.command("application:close-all")
    shared_lab.open_panel(session="")
    yield shared_lab
    shared_lab.page.remove_listener("pageerror", note)
    assert [stack for stack in errors if "wuu-jupyter" in stack] == []


@pytest.fixture
def plugins(lab, tmp_path):
    plugins = Plugins(lab, tmp_path)
    yield plugins
    for name in ("appearance.json", "settings.json"):
        (lab.server.home / name).unlink(missing_ok=True)
    plugins.close()
