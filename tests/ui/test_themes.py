"""Themes dress the host and every plugin alike, and all of it stays accessible."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import serious_findings
from tests.browser.lab import button, part
from tests.support.server import eventually
from tests.ui.packages import theme
from wuu_kernel.testing import call

PURPLE, LIME = "rgb(128, 0, 128)", "rgb(0, 255, 0)"
ANSWER = """**North** leads. See [the notes](https://example.org).

| Region | Revenue in the first quarter | Revenue in the second quarter | Share |
|---|---|---|---|
| North | 165 | 170 | 67% |

```python
@cached
def total(rows=120, exact=True):
    return rows.sum("revenue") ** 2  # Not rounded
```"""
COUNTER = """
    const clicks = api.signal(0);
    const render = () => html`<${ui.Card} title=${api.id}>
        <${ui.Button} variant="primary" onClick=${() => clicks.value++}>${`${clicks}`}<//><//>`;
    api.registerViewType({ id: "view", render });
    api.registerCommand({ id: "show", title: "Show", run: () => api.openView("view") });
"""


def lab_theme(lab, name):
    lab.command("apputils:change-theme", theme=f"JupyterLab {name}")
    expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {name}")
    expect(lab.page.locator("#jupyterlab-splash")).to_have_count(0)


@pytest.fixture
def light_again(lab):
    yield
    lab_theme(lab, "Light")


def test_plugins_that_know_nothing_of_each_other_all_take_the_theme(lab, plugins):
    areas = {"tool": "workspaceTools", "page": "navigation"}
    for id, area in areas.items():
        plugins.install(id, js=COUNTER, **{area: [{"id": "entry", "view": "view", "title": id}]})
    plugins.install("form", settings={"word": {"type": "string", "title": "A word"}})
    paint = theme(color_accent="purple", control_field_background="lime", radius_panel="13px")
    plugins.install("paint", themes=[paint])

    def each_view():
        for id in areas:
            name = f"wuu:command:{id}/show"
            lab.page.wait_for_function("(name) => jupyterapp.commands.hasCommand(name)", arg=name)
            lab.command(name)
            card = part(lab.page, "plugin-ui-card").filter(has_text=id)
            expect(card).to_be_visible()
            yield card, card.get_by_role("button")

    lab.command("wuu:set-theme", id="plain")
    for card, counter in each_view():
        expect(counter).to_have_css("background-color", PURPLE)
        expect(card).to_have_css("border-radius", "13px")
    boxes = [card.bounding_box() for card, _ in each_view()]

    lab.command("wuu:settings", page="plugin:form")
    field = lab.page.get_by_label("A word")
    expect(field).to_have_css("background-color", LIME)

    plugins.disable("paint")
    expect(field).not_to_have_css("background-color", LIME)
    for (card, counter), box in zip(each_view(), boxes, strict=True):
        expect(counter).not_to_have_css("background-color", PURPLE)
        assert card.bounding_box() == box
        counter.press("Enter")
        expect(counter).to_contain_text("1")
    expect(lab.page.locator('style[data-wuu-plugin="paint"]')).to_have_count(0)


def test_a_theme_follows_light_and_dark_and_can_reach_all_of_jupyterlab(lab, plugins, light_again):
    both = theme("both", css="a.css", color_canvas={"light": "lime", "dark": "purple"})
    night = theme("night", "dark", color_accent="blurple")
    sheet = '[data-wuu-component="app-shell"] { outline-width: 7px; outline-style: solid }'
    plugins.install("paint", themes=[both, night], files={"a.css": sheet})
    shell, menus = part(lab.panel, "app-shell"), lab.page.locator("#jp-top-panel")

    lab.command("wuu:set-theme", id="both")
    expect(shell).to_have_css("background-color", LIME)
    expect(shell).to_have_css("outline-width", "7px")
    expect(menus).not_to_have_css("background-color", LIME)
    lab.command("wuu:set-theme", extend=True)
    expect(menus).to_have_css("background-color", LIME)
    lab_theme(lab, "Dark")
    expect(menus).to_have_css("background-color", PURPLE)
    lab_theme(lab, "Light")
    lab.reload()
    expect(menus).to_have_css("background-color", LIME)

    lab.command("wuu:set-theme", id="paint/night")
    lab.open_panel()
    expect(shell).to_have_css("outline-style", "none")
    expect(part(shell, "composer-box")).to_have_css("background-color", "rgb(27, 27, 31)")
    eventually(lambda: "cannot be blurple" in plugins.diagnostics("paint"))
    lab.command("wuu:set-theme", id=None)
    expect(shell).to_have_css("background-color", "rgb(255, 255, 255)")


def converse(lab, script):
    script.add(
        "1. Count the `rows`\n2. Write a note",
        call("run_shell", command="printf 'North 165\\nSouth 80\\n'"),
        ANSWER,
        call("write_file", path="summary.md", content="North leads.\n"),
    )
    lab.choose(part(lab.panel, "driver-picker"), "Plan and execute")
    lab.send("Which region leads?")
    button(lab.panel, "Allow once").click()
    expect(part(lab.panel, "approval")).to_contain_text("summary.md")


def test_the_examples_are_accessible_in_every_theme(lab, script, plugins, light_again):
    for name in ("manga-studio", "tool-card-skin", "deep-ui", "developer-loop"):
        plugins.example(name)
    panel = lab.panel
    converse(lab, script)
    assert round(panel.bounding_box()["width"]) == 250
    lab.choose(button(panel, "More actions"), "Open in a Tab")
    expect(part(lab.page, "approval")).to_have_count(2)

    for mode in ("Light", "Dark"):
        lab_theme(lab, mode)
        for id in (None, "deep-sea", "manga-paper"):
            lab.command("wuu:set-theme", id=id)
            assert serious_findings(lab.page) == [], (mode, id)

    controls = panel.locator(":is(button, a, textarea, [tabindex='0']):not(:disabled):visible")
    controls.first.focus()
    for control in controls.all()[1:]:
        lab.page.keyboard.press("Tab")
        expect(control).to_be_focused(timeout=1000)
    button(panel, "Stop").click()
    expect(part(panel, "turn", state="interrupted")).to_be_visible()
