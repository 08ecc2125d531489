"""Ask from a cell or the panel, and the agent works on the notebook's live data."""

import nbformat
from playwright.sync_api import expect

from tests.browser.lab import button, part
from wuu_kernel.records.content import Image, text_of
from wuu_kernel.testing import Gate, call
from wuu_widgets import turn_reference

LOAD = """import pandas as pd
sales = pd.DataFrame({"region": ["North", "South", "North"], "revenue": [120, 80, 45]})"""
PLOT = """totals = sales.groupby("region").revenue.sum()
totals.plot.bar()
print("North:", totals["North"])"""
ASK = 'import wuu_jupyter as wuu\nturn = wuu.session().send("Plot revenue by region")'


def assert_model_saw_the_plot(script):
    [result] = [r for m in script.requests[1].messages for r in getattr(m, "results", ())]
    assert "North: 165" in text_of(result.content)
    assert [p.data[:4] for p in result.content if isinstance(p, Image)] == [b"\x89PNG"]


def assert_shows_the_conversation(scope):
    turn = part(scope, "turn", state="completed")
    expect(part(turn, "message")).to_contain_text(
        ["Plot revenue by region", "North leads with 165."]
    )
    expect(part(turn, "tool-activity", state="ok").locator("img")).to_be_visible()


def test_a_cell_asks_and_the_conversation_outlives_a_reload_and_a_restart(lab, script):
    midway = Gate()
    script.add(call("run_python", code=PLOT), ["North leads", midway, " with 165."])
    lab.visit().open_notebook("cell.ipynb", LOAD, ASK)
    lab.run_all()

    approval = part(lab.notebook, "approval")
    expect(approval).to_contain_text("totals.plot.bar()")
    expect(lab.notebook.locator(".jp-InputPrompt").nth(1)).to_have_text("[*]:")
    button(approval, "Allow once").click()
    expect(part(lab.notebook, "message", state="streaming")).to_have_text("North leads")
    assert_model_saw_the_plot(script)

    lab.command("docmanager:save")
    with lab.layout_saved("wuu:sidebar-session"):
        lab.open_panel()
    lab.reload()
    for scope in (lab.notebook, lab.open_panel()):
        expect(part(scope, "message", state="streaming")).to_have_text("North leads")
    midway.open()
    for scope in (lab.notebook, lab.panel):
        assert_shows_the_conversation(scope)

    lab.server.restart()
    lab.reload()
    for scope in (lab.notebook, lab.open_panel()):
        assert_shows_the_conversation(scope)
    assert len(script.requests) == 2


def test_the_panel_asks_and_the_code_runs_in_the_notebook_in_front(lab, script):
    script.add(call("run_python", code=PLOT), "North leads with 165.")
    lab.visit().open_notebook("panel.ipynb", LOAD)
    lab.run_all()
    lab.wait_for_cells(1)
    expect(part(lab.open_panel(), "composer-notebook")).to_have_text("panel.ipynb")
    lab.send("Plot revenue by region")
    button(part(lab.panel, "approval"), "Allow once").press("Enter")

    assert_shows_the_conversation(lab.panel)
    assert_model_saw_the_plot(script)
    button(lab.panel, "What the model saw").click()
    receipt = part(lab.panel, "receipt")
    expect(receipt.get_by_alt_text("Image sent to the model")).to_be_visible()
    receipt.get_by_label("Step").select_option(label="Step 1")
    expect(receipt.locator("pre").first).to_be_visible()
    expect(receipt).not_to_contain_text("North: 165")


def test_a_notebook_from_elsewhere_shows_its_plain_form(lab):
    data = turn_reference("s_elsewhere", "t_elsewhere") | {"text/markdown": "North **leads**."}
    cell = nbformat.v4.new_code_cell(ASK, outputs=[nbformat.v4.new_output("display_data", data)])
    lab.visit().open_notebook("shared.ipynb", cell)
    expect(lab.notebook.locator(".jp-OutputArea strong")).to_have_text("leads")


def test_the_anywidget_works_where_the_extension_does_not_draw_it(lab, script):
    script.add("Hello from the loader.")
    show = """import wuu_jupyter as wuu, wuu_widgets
from IPython.utils.capture import capture_output
with capture_output():
    session = wuu.session()
    turn = session.send("Greet me")
widget = wuu_widgets.TurnWidget(session.id, turn.id)
display(widget, exclude=[wuu_widgets.TURN_MIME_TYPE])"""
    lab.visit().open_notebook("loader.ipynb", show)
    with lab.page.expect_response("**/wuu/static/turn.js"):
        lab.run_all()
    expect(part(lab.notebook, "message", variant="agent").last).to_have_text(
        "Hello from the loader."
    )
