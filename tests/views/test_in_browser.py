"""Views of every kind, in Chromium."""

import re

from playwright.sync_api import expect

from tests.browser.lab import button, part
from tests.ui.packages import EXAMPLES
from tests.views.support import open_view
from wuu_kernel.testing import Gate

CELL_PLUGIN = """import ipywidgets
import wuu_jupyter as wuu
from wuu_widgets import ui

size = {"value": 0}

@wuu.plugin
def mine(ctx):
    @ui.view(ctx)
    def sizer():
        slider = ipywidgets.IntText(description="In the View")
        slider.observe(lambda change: size.update(value=change.new), "value")
        return [ui.Text("Version 1"), slider]
"""
WAIT = """import time
display(wuu.view("mine", "sizer"))
while not size["value"]:
    time.sleep(0.02)
plain = ipywidgets.IntText(size["value"] + 1, description="In the notebook")
plain"""
# A front end without the JupyterLab extension sees only the anywidget.
ELSEWHERE = """bundle, _ = wuu.view("mine", "sizer")._repr_mimebundle_()
del bundle["application/vnd.wuu.view+json"]
display(bundle, raw=True)"""


def test_a_form_keeps_what_was_refused_and_a_table_asks_before_deleting(lab, plugins):
    plugins.install("tasks.py")
    page = open_view(lab.visit(), "tasks/tasks")
    name, title = page.get_by_label("Name"), "<b>Café</b> 📈"
    name.fill(title)
    page.get_by_label("When").select_option("Weekly")
    name.press("Enter")
    expect(page.get_by_role("cell")).to_have_text([title, "Weekly", "Scheduled", ""])
    expect(name).to_have_value("")

    name.fill(title)
    name.press("Enter")
    expect(page.get_by_role("alert")).to_have_text(f"There is already a task called {title}.")
    expect(name).to_have_value(title)

    button(page, f"Delete {title}").press("Enter")
    expect(page.get_by_role("table")).to_contain_text("Delete it?")
    lab.page.keyboard.press("Enter")
    expect(page).to_contain_text("No tasks yet.")
    expect(name).to_have_value(title)


def test_drawdata_works_unchanged_and_leaves_no_style(lab, plugins):
    plugins.install("gadgets.py")
    fetched = []
    lab.page.on("request", lambda request: fetched.append(request.url))
    expect(open_view(lab.visit(), "gadgets/process")).to_contain_text("Process")
    assert not any("static/widgets.js" in url for url in fetched)

    page = open_view(lab, "gadgets/draw")
    canvas = part(page, "plugin-widget").locator("svg, canvas").last
    expect(canvas).to_be_visible()
    box = canvas.bounding_box()
    for y in (box["y"] + 100, box["y"] + 200):
        lab.page.mouse.move(box["x"] + 100, y)
        lab.page.mouse.down()
        lab.page.mouse.move(box["x"] + 300, y, steps=10)
        lab.page.mouse.up()
    expect(canvas.locator("circle.drawn")).to_have_count(20)
    expect(page).to_contain_text("Python has 20 points")
    assert any("static/widgets.js" in url for url in fetched)

    styles = lab.page.locator("style[id*=drawdata]")
    expect(styles).to_have_count(1)
    plugins.enable("gadgets", False)
    expect(page).to_have_count(0)
    expect(styles).to_have_count(0)


def test_ipywidgets_controls_buffers_and_custom_messages_reach_a_process(lab, plugins):
    plugins.install("gadgets.py")
    page = open_view(lab.visit(), "gadgets/controls")
    for _ in range(3):
        page.get_by_role("slider").press("ArrowRight")
    page.get_by_label("Colour").select_option("green")
    button(page, "Describe").click()
    expect(page).to_contain_text("green 3")
    plugins.install(EXAMPLES / "deep-ui")
    lab.command("wuu:set-theme", id="deep-sea")
    expect(page.get_by_text("Colour")).to_have_css("color", "rgb(223, 244, 250)")
    lab.command("wuu:set-theme", id=None)

    page = open_view(lab, "gadgets/binary")
    expect(page.locator("output")).to_have_text("2 bytes, sum 255")
    button(page, "Reverse").click()
    expect(page.locator("output")).to_have_text("cba 255,2,1")
    button(page, "Send bytes").click()
    expect(page.locator("output")).to_have_text("5000000 bytes, sum 10000000")


def test_a_view_is_rebuilt_after_a_crash_and_after_a_server_restart(lab, plugins):
    plugins.install("gadgets.py")
    page = open_view(lab.visit(), "gadgets/process")
    for interrupt in (button(page, "Crash").click, lab.server.restart):
        expect(page).to_have_text(re.compile(r"^Process \d+Crash"))
        before = re.search(r"Process \d+", page.inner_text())[0]
        interrupt()
        expect(page).not_to_contain_text(before)
    expect(page).to_have_text(re.compile(r"^Process \d+Crash"))


def test_a_cells_plugin_shows_a_view_while_the_cell_is_busy(lab):
    errors = []
    lab.page.on("pageerror", lambda error: errors.append(error.stack))
    lab.visit().open_notebook("view.ipynb", CELL_PLUGIN, WAIT, ELSEWHERE)
    lab.run_all()
    lab.notebook.get_by_label("In the View").fill("41")
    lab.page.keyboard.press("Enter")
    expect(lab.notebook.get_by_label("In the notebook")).to_have_value("42")
    views = part(lab.notebook, "plugin-view")
    expect(views).to_contain_text(["Version 1", "Version 1"])

    redefine = "code => jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({code}).done"  # noqa: E501
    lab.page.evaluate(redefine, CELL_PLUGIN.replace("Version 1", "Version 2"))
    expect(views).to_contain_text(["Version 2", "Version 2"])
    assert [stack for stack in errors if "blob:" in stack] == []


def test_python_views_fill_a_slot_and_wrap_a_streaming_message(lab, plugins, script):
    midway = Gate()
    script.add(["Half", midway, " and the rest."])
    plugins.install("stamp.py")
    panel = lab.visit().open_panel()
    button(panel, "Suggest").click()
    expect(lab.composer).to_have_value("Suggested")
    lab.composer.press("Enter")
    expect(part(panel, "plugin-ui-stack")).to_have_text("Half4 characters")
    midway.open()
    expect(part(panel, "plugin-ui-stack")).to_have_text("Half and the rest.18 characters")
