"""The composer, the commands on cells and notifications, on one page with one live notebook."""

import base64
import io
import re

import pytest
from PIL import Image as pillow
from playwright.sync_api import expect

from tests.browser.axe import serious_findings
from tests.browser.lab import Lab, button, part
from wuu_kernel.records.content import Image, text_of
from wuu_kernel.testing import Gate, call

CELLS = [
    "import pandas as pd\nsales = pd.DataFrame({'region': ['north', 'south'], 'revenue': [3, 4]})",
    "rate = 0.2\nsales.revenue.sum()",
    "sales.revenu.max()",
]
PLUGIN = """
def setup(ctx):
    @ctx.command
    def review(invocation):
        \"\"\"Review something.\"\"\"
        return CommandResult("Reviewing.", prompt=f"Please review {invocation.text}")

from wuu_kernel.sdk import CommandResult
"""
TRANSFER = """(field, [kind, name, data]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
    const options = { bubbles: true, cancelable: true };
    field.dispatchEvent(kind === "paste"
        ? new ClipboardEvent(kind, { ...options, clipboardData: transfer })
        : new DragEvent(kind, { ...options, dataTransfer: transfer }));
}"""


@pytest.fixture(scope="module")
def opened(browser, server):
    (server.root / "data").mkdir()
    (server.root / "data/Q1 Sales.csv").write_text("region,revenue\nwest,9\n")
    (server.root / ".env").write_text("PASSWORD=1")
    permissions = ["clipboard-read", "clipboard-write"]
    size = {"width": 1280, "height": 860}
    with browser.new_context(viewport=size, permissions=permissions) as context:
        lab = Lab(context.new_page(), server).visit()
        errors = []
        lab.page.on("pageerror", lambda error: errors.append(error.stack or ""))
        lab.open_notebook("sales.ipynb", *CELLS)
        lab.run_all()
        lab.wait_for_cells(3)
        yield lab
        assert [stack for stack in errors if "wuu-jupyter" in stack] == []


@pytest.fixture
def lab(opened, script):
    opened.open_panel(session="")
    opened.composer.fill("")
    while chips(opened).count():
        chips(opened).first.get_by_role("button").click()
    return opened


def cell(lab, number):
    return lab.notebook.locator(".jp-Cell").nth(number - 1)


def said(script):
    """The parts of the latest message, less the note that names the notebook."""
    parts = script.requests[-1].messages[-1].content
    return [each for each in parts if "user's notebook is" not in text_of([each])]


def choose(lab, typed, label, *keys):
    lab.composer.press_sequentially(typed)
    expect(lab.panel.get_by_role("option").filter(has_text=label).first).to_be_visible()
    for key in keys or ["Enter"]:
        lab.composer.press(key)


def chips(lab):
    return part(lab.panel, "composer-attachment")


def test_mentions_send_a_variable_a_cell_and_a_file(lab, script):
    script.add("Seen.")
    choose(lab, "Compare @", "sales", "ArrowDown", "ArrowUp", "Escape")
    expect(part(lab.panel, "composer-menu")).to_have_count(0)
    choose(lab, "sal", "data/Q1 Sales.csv")
    choose(lab, "@cell2", "rate = 0.2", "Tab")
    lab.composer.press_sequentially("@dat")
    expect(lab.panel.get_by_role("option", selected=True)).to_have_text("data/")
    lab.composer.press("Enter")
    expect(lab.panel.get_by_role("option", selected=True)).to_have_text("data/Q1 Sales.csv")
    assert serious_findings(lab.page) == []
    lab.composer.press("Enter")
    choose(lab, "@rate", "rate0.2", "Space")
    expect(chips(lab)).to_have_text(["sales", "Cell 2", "data/Q1 Sales.csv", "rate"])
    button(lab.panel, "Remove rate").click()
    lab.composer.press("Enter")
    expect(part(lab.panel, "turn", state="completed")).to_be_visible()
    text = text_of(said(script))
    assert all(each in text for each in ("south", "rate = 0.2", "np.int64(7)", "west,9"))
    assert "[Attached: rate]" not in text
    assert text.endswith('Compare @sales @cell2 @"data/Q1 Sales.csv" @rate ')
    expect(chips(lab)).to_have_count(0)


def test_secrets_are_not_offered_and_a_refused_message_comes_back_whole(lab, script):
    choose(lab, "@.", "", "Escape")
    lab.composer.press_sequentially("env")
    expect(part(lab.panel, "composer-menu")).to_have_text("No variable, cell or file matches.")
    notes = lab.server.root / "notes.txt"
    notes.write_text("Notes.")
    lab.composer.fill("")
    choose(lab, "Read @notes", "notes.txt")
    notes.unlink()
    notes.symlink_to(".env")
    lab.composer.press("Enter")
    expect(lab.panel.get_by_role("alert")).to_contain_text("may hold secrets")
    expect(lab.composer).to_have_value("Read @notes.txt ")
    expect(chips(lab)).to_have_text(["notes.txt"])
    assert script.requests == []


def test_pasted_and_dropped_images_arrive_scaled_on_white(lab, script):
    script.add("Seen.")
    pillow.new("RGBA", (3136, 200)).save(png := io.BytesIO(), "PNG")
    for kind, name, data in [
        ("paste", "a.png", png.getvalue()),
        ("drop", "b.png", png.getvalue()),
        ("drop", "c.csv", b"a,b"),
    ]:
        lab.composer.evaluate(TRANSFER, [kind, name, base64.b64encode(data).decode()])
    expect(lab.panel.get_by_role("alert")).to_contain_text("c.csv cannot be read as an image")
    expect(chips(lab)).to_have_text(["a.png", "b.png"])
    lab.composer.press("Enter")
    expect(part(lab.panel, "turn", state="completed")).to_be_visible()
    images = [pillow.open(io.BytesIO(p.data)) for p in said(script) if isinstance(p, Image)]
    assert [image.size for image in images] == [(1568, 100)] * 2
    assert images[0].convert("RGBA").getpixel((5, 5)) == (255, 255, 255, 255)


def test_the_selection_goes_along_until_it_is_left_out(lab, script):
    script.add("One.", "Two.", "Three.")
    selection = part(lab.panel, "composer-selection")
    cell(lab, 2).locator(".cm-line").first.click()
    expect(selection).to_have_text("Cell 2")
    lab.page.keyboard.press("Shift+Home")
    expect(selection).to_have_text("Selection in cell 2")
    lab.ask("Why this?")
    assert re.search(r"selected this in cell 2 .*\nrate = 0.2\n", text_of(said(script)))
    selection.click()
    lab.ask("And now?")
    assert text_of(said(script)) == "And now?"
    selection.click()
    cell(lab, 1).locator(".jp-InputPrompt").click()
    lab.page.keyboard.press("Shift+ArrowDown")
    expect(selection).to_have_text("Cells 1\N{EN DASH}2")
    lab.ask("And these?")
    assert all(each in text_of(said(script)) for each in ("import pandas", "np.int64(7)"))


def test_editing_and_retrying_fork_and_keep_the_draft(lab, script):
    script.add("One.", "Two.", "Edited.", "Retried.")
    lab.ask("First")
    choose(lab, "@rate", "rate")
    second = lab.ask("Second")
    lab.composer.fill("Half a thought")
    button(second, "Edit and resend").click()
    expect(lab.composer).to_have_value("Second")
    lab.composer.press("Escape")
    expect(lab.composer).to_have_value("Half a thought")
    button(second, "Edit and resend").click()
    button(lab.ask("Better"), "Retry").click()
    expect(part(lab.panel, "turn").last).to_contain_text("Retried.")
    expect(part(lab.panel, "turn")).to_have_count(2)
    assert script.requests[3].messages == script.requests[2].messages
    assert "[Attached: rate]" in text_of(said(script))
    button(lab.panel, "Sessions").click()
    sessions = part(lab.panel, "session").filter(has_text="First")
    expect(sessions).to_have_count(3)
    sessions.filter(has_not_text="fork").click()
    expect(part(lab.panel, "turn").last).to_contain_text("Two.")
    expect(lab.composer).to_have_value("Half a thought")


def test_slash_commands_run_and_a_path_is_only_text(lab, script):
    script.add("A path.", "Reviewed.")
    choose(lab, "/mod", "/mode", "Enter")
    lab.composer.press_sequentially("all")
    lab.composer.press("Enter")
    expect(part(lab.panel, "permission-mode-picker")).to_have_text("Allow all")
    lab.send("/nothing here")
    expect(lab.panel.get_by_role("alert")).to_contain_text("no command /nothing")
    expect(lab.composer).to_have_value("/nothing here")
    lab.ask("/data/sales.csv is big")
    lab.page.evaluate(
        "async (code) => { await jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({ code }).done }",
        f"{PLUGIN}\nimport wuu_jupyter as wuu; wuu.plugin(setup)",
    )
    choose(lab, "/rev", "Review something")
    lab.composer.press_sequentially("the plot")
    lab.composer.press("Enter")
    expect(part(lab.panel, "turn", state="completed").last).to_contain_text("review the plot")
    expect(part(lab.panel, "command-reply")).to_have_text("Reviewing.")
    lab.composer.press_sequentially("/new")
    lab.composer.press("Enter")
    expect(part(lab.panel, "turn")).to_have_count(0)
    expect(part(lab.panel, "permission-mode-picker")).to_have_text("Ask")


def test_a_cell_is_fixed_explained_and_asked_about(lab, script):
    script.add("A typo.", "It sums.")
    lab.composer.fill("My draft")
    expect(part(lab.notebook, "fix-error")).to_have_count(1)
    part(cell(lab, 3), "fix-error").click()
    expect(part(lab.panel, "turn", state="completed")).to_contain_text("Fix this error")
    assert "AttributeError" in text_of(said(script))
    assert "\x1b" not in text_of(said(script))

    def from_menu(item):
        cell(lab, 2).locator(".jp-InputPrompt").click(button="right")
        items = lab.page.locator(".lm-Menu-itemLabel:visible")
        expect(items.filter(has_text="Fix this error")).to_have_count(0)
        items.filter(has_text=item).click()

    from_menu("Explain")
    expect(part(lab.panel, "turn", state="completed").last).to_contain_text("It sums.")
    assert "np.int64(7)" in text_of(said(script))
    from_menu("Ask about this cell")
    expect(chips(lab)).to_have_text(["Cell 2"])
    expect(lab.composer).to_be_focused()
    expect(lab.composer).to_have_value("My draft")
    cell(lab, 3).locator(".cm-content").fill("sales.revenue.max()")
    lab.page.keyboard.press("Control+Enter")
    expect(part(lab.notebook, "fix-error")).to_have_count(0)


def test_code_in_an_answer_is_copied_and_inserted_but_not_run(lab, script):
    script.add("```python\nprint('<b>')\n```\n\n```json\n{}\n```")
    cell(lab, 1).locator(".jp-InputPrompt").click()
    turn = lab.ask("Show me")
    expect(button(turn, "Insert as cell")).to_have_count(1)
    button(turn, "Copy code").first.click()
    assert lab.page.evaluate("navigator.clipboard.readText()") == "print('<b>')"
    button(turn, "Insert as cell").click()
    expect(cell(lab, 2).locator(".cm-content")).to_have_text("print('<b>')")
    expect(cell(lab, 2).locator(".jp-InputPrompt")).to_have_text("[ ]:")
    lab.command("notebook:delete-cell")


def test_a_question_out_of_sight_raises_a_notification_that_opens_it(lab, script):
    script.add([gate := Gate(), call("run_python", code="1")], "Done.")
    lab.send("Work <b>alone</b>")
    expect(part(lab.panel, "turn", state="running")).to_be_visible()
    button(lab.panel, "New session").click()
    gate.open()
    toast = lab.page.locator(".Toastify__toast")
    expect(toast).to_contain_text("“Work <b>alone</b>” asks to use run_python.")
    button(toast, "Open session").click()
    expect(part(lab.panel, "approval")).to_be_visible()
    expect(toast).to_have_count(0)
    lab.command("filebrowser:toggle-main")
    expect(toast).to_have_count(1)
    lab.reload()
    lab.page.evaluate("jupyterapp.shell.collapseLeft()")
    expect(toast).to_have_count(1)
    lab.open_panel()
    expect(toast).to_have_count(0)
    button(lab.panel, "Allow once").click()
    expect(part(lab.panel, "turn", state="completed")).to_be_visible()
