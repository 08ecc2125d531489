"""Budgets and replaceable drivers, as the panel shows them."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.lab import button, part
from wuu_kernel.testing import call


def configure(server, **settings):
    server.home.mkdir(mode=0o700, exist_ok=True)
    (server.home / "settings.json").write_text(json.dumps(settings))


@pytest.fixture(scope="module")
def server(start_jupyter):
    server = start_jupyter(lab=True)
    configure(server, budgets={"steps_per_turn": 3})
    with server:
        yield server


def test_a_turn_that_runs_out_of_steps_pauses_until_a_person_continues(lab, script):
    (lab.server.root / "a.txt").write_text("a")
    script.add(*[call("read_file", path="a.txt")] * 3, "Read it.")
    panel = lab.visit().open_panel()
    lab.send("Read on")
    expect(part(panel, "paused")).to_contain_text("This session is paused.")
    expect(part(panel, "turn", state="interrupted")).to_contain_text("3 steps")
    button(part(panel, "paused"), "Continue").click()
    expect(part(panel, "turn", state="completed")).to_contain_text("Read it.")
    expect(part(panel, "paused")).to_have_count(0)
    expect(part(panel, "message", state="generated")).to_have_count(1)
    lab.composer.press("ArrowUp")
    expect(lab.composer).to_have_value("Read on")


def test_a_session_whose_driver_is_gone_is_read_only_and_forks_onto_another(lab, script):
    script.add("1. Look", "Looked.", "Finished.", "Hello again.")
    panel = lab.visit().open_panel()
    lab.choose(part(panel, "driver-picker"), "Plan and execute")
    lab.ask("Make a plan")

    lab.server.stop()
    configure(lab.server, plugins={"plan_execute": {"enabled": False}})
    lab.server.start()
    expect(part(panel, "read-only")).to_be_visible()
    expect(lab.composer).to_have_count(0)
    expect(part(panel, "event-row").last).to_have_text("Step 1 of 1: Look")
    lab.page.keyboard.press("Escape")  # JupyterLab's own dialog about the lost server, if any.
    lab.choose(button(panel, "Fork onto another driver"), "Chat")
    expect(lab.ask("Still there?")).to_contain_text("Hello again.")
