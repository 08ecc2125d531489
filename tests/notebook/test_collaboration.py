"""The same promises on a server with jupyter-collaboration.

It would change every other test's JupyterLab, so it is installed into a folder of its own.
"""

import os
import shutil
import subprocess
import sys

import pytest

from tests.notebook.test_tabs import (  # noqa: F401
    browser,
    page,
    path,
    tab,
    test_closing_the_tab_during_a_long_cell_and_opening_another,
    test_two_tabs_get_one_copy_and_keep_their_typing,
    test_typing_in_a_cell_while_the_agent_edits_it,
)

# Its other dependencies are those of JupyterLab, which must not be shadowed.
PACKAGES = [
    "jupyter-docprovider==3.0.4",
    "jupyter-server-fileid==0.10.0",
    "jupyter-server-ydoc==3.0.4",
    "jupyter-ydoc==4.2.1",
    "pycrdt==0.14.13",
    "pycrdt-store==0.1.5",
    "pycrdt-websocket==0.16.9",
    "sqlite-anyio==0.3.2",
]


@pytest.fixture(scope="module")
def server(start_jupyter, tmp_path_factory):
    if not (uv := os.environ.get("UV") or shutil.which("uv")):
        pytest.skip("uv is needed to install jupyter-collaboration.")
    folder = tmp_path_factory.mktemp("collaboration")
    options = ["--quiet", "--no-deps", "--python", sys.executable, "--target", folder]
    subprocess.run([uv, "pip", "install", *options, *PACKAGES], check=True)
    env = {
        "PYTHONPATH": str(folder),
        "JUPYTER_PATH": str(folder / "share/jupyter"),
        "JUPYTER_CONFIG_PATH": str(folder / "etc/jupyter"),
    }
    with start_jupyter(lab=True, env=env) as server:
        yield server


@pytest.fixture(autouse=True)
def collaborative(tab):  # noqa: F811
    assert tab.page.evaluate("jupyterapp.shell.currentWidget.context.model.collaborative")
