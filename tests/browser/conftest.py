"""A real Chromium in front of a real JupyterLab. Only the model is scripted."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.lab import Lab

# The headless shell is Chromium without its own windows, and starts each page much faster.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

expect.set_options(timeout=30_000)


# Playwright keeps an event loop running on this thread, so it must end before async tests begin.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        found = map(shutil.which, BROWSERS)
        path = next(filter(None, found), playwright.chromium.executable_path)
        if not Path(path).exists():
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("NO BROWSER TESTS: install Chromium, or run `playwright install chromium`.")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def server(start_jupyter):
    with start_jupyter(lab=True, base_url="/user/name/") as server:
        yield server


@pytest.fixture
def page(browser):
    """A page that fails its test if wuu's code throws."""
    with browser.new_context(viewport={"width": 1280, "height": 860}) as context:
        page = context.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error.stack or ""))
        yield page
        assert [stack for stack in errors if "wuu-jupyter" in stack] == []


@pytest.fixture
def lab(page, server, script):
    return Lab(page, server)
