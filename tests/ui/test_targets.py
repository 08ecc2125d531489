"""Slots, Presenters and Surfaces, in the panel and in cells."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.lab import button, part
from tests.support.server import eventually
from wuu_kernel.records.ui import NativeTarget, SlotTarget
from wuu_kernel.testing import Gate, call

ASK = 'import wuu_jupyter as wuu\nturn = wuu.session().send("Say hello")'
TOOL = "conversation.tool-activity"
ELSEWHERE = {"settings", "catalog"}


def draws(id, target, markup, **options):
    """JavaScript that registers a contribution. `markup` may use its props."""
    render = f"({{ snapshot, actions, fallback }}) => html`{markup}`"
    register = "registerSlot" if target in SlotTarget.__args__ else "registerPresenter"
    given = json.dumps({"id": id, "target": target, **options})
    return f"api.{register}({{ ...{given}, render: {render} }});"


def echo(lab, script):
    script.add(call("run_shell", command="echo hello"), "Said it.")
    lab.send("Say hello")


def test_every_target_is_drawn_with_a_frozen_versioned_snapshot(lab, script, plugins):
    targets = {*SlotTarget.__args__, *NativeTarget.__args__} - ELSEWHERE
    probe = """
        const isFrozen = (value) =>
            Object(value) !== value ||
            (Object.isFrozen(value) && Object.values(value).every(isFrozen));
        const mark = (target, snapshot) =>
            html`<b>${target} ${snapshot.version} ${String(isFrozen(snapshot))}</b>`;
        api.registerStatusItem({ id: "item", title: "Status" });
        api.registerViewType({ id: "tool", title: "Tool", area: "tool", render: () => "A tool" });
    """
    for target in targets:
        mode = "append" if target in SlotTarget.__args__ else "wrap"
        probe += draws(target, target, f'${{mark("{target}", snapshot)}}${{fallback}}', mode=mode)
    plugins.install("probe", js=probe)
    script.add(call("write_file", path="note.txt", content="a\n"), "Written.")
    panel = lab.panel
    lab.send("Write a note")
    button(panel, "Allow once").click()
    expect(part(panel, "turn", state="completed")).to_be_visible()
    button(panel, "Sessions").click()
    lab.page.get_by_role("tab", name=re.compile("plugins", re.I)).click()
    lab.command("wuu:view:probe/tool")

    for target in targets:
        expect(lab.page.get_by_text(f"{target} 1 true", exact=True).first).to_be_attached()
    assert plugins.diagnostics("probe") == ""


def test_slots_append_and_wrappers_nest_in_a_stable_order(lab, script, plugins):
    def plugin(id, order):
        slot = draws("slot", "conversation.message.after", f"[{id}]", order=order, key="agent")
        markup = f"({id} ${{fallback}})"
        wrapper = draws(
            "wrap", "conversation.message", markup, mode="wrap", order=order, key="agent"
        )
        plugins.install(id, js=slot + wrapper)

    plugin("c", 0)
    plugin("a", 5)
    script.add("Hi")
    turn = lab.ask("Hello")
    plugin("b", 0)
    expect(turn).to_contain_text(re.compile(r"\(a \(c \(b Hi\s*\)\)\)\[b\]\[c\]\[a\]"))


def test_the_highest_replacement_wins_until_the_user_picks_another(lab, script, plugins):
    for id, priority in (("low", 1), ("high", 2)):
        card = draws(
            "card", TOOL, id + " ${snapshot.result}", key="command.bash", priority=priority
        )
        plugins.install(id, js=card)
    plugins.install("other", js=draws("card", TOOL, "other", key="todo", priority=9))
    panel = lab.panel
    echo(lab, script)
    button(panel, "Allow once").click()
    process = part(panel, "process")
    expect(process).to_have_text("high hello")

    place = f"{TOOL}:command.bash"
    plugins.socket.call("ui.choose", picks={place: "native"})
    expect(part(process, "tool-activity", state="ok")).to_be_visible()
    plugins.socket.call("ui.choose", picks={place: "low/card"})
    expect(process).to_have_text("low hello")
    plugins.disable("low")
    expect(process).to_have_text("high hello")


def test_a_presenter_that_throws_gives_way_to_the_native_ui(lab, script, plugins):
    meddling = draws("card", TOOL, "${snapshot.arguments.command = 'other'}")
    plugins.install("faulty", js=meddling + draws("mark", "composer.above", "Still here"))
    plugins.install("sound", js=draws("frame", TOOL, "Framed ${fallback}", mode="wrap"))
    panel = lab.panel
    echo(lab, script)
    button(panel, "Allow once").click()
    expect(part(panel, "tool-activity", state="ok")).to_contain_text("echo hello")
    expect(panel).to_contain_text(re.compile("Framed.*Said it.*Still here", re.S))
    eventually(lambda: f'"card" failed at {TOOL}. TypeError' in plugins.diagnostics("faulty"))
    assert plugins.diagnostics("sound") == ""


@pytest.mark.parametrize(
    "js",
    [
        draws("all", TOOL, "Mine") + draws("preview", "content.preview", "Harmless"),
        draws("all", "conversation.process", "Mine"),
        draws("all", "conversation.timeline", "Mine"),
        draws("all", "conversation.timeline", "Mine<div hidden>${fallback}</div>", mode="wrap"),
        draws("all", "conversation.timeline", '<p style="min-height: 300vh">Mine</p>'),
        draws("all", TOOL, "Mine")
        + """api.registerStyle('[data-wuu-component="process"] { opacity: 0 }');""",
    ],
    ids=["card", "process", "timeline", "hiding wrapper", "tall", "css"],
)
def test_no_plugin_takes_an_approval_away(lab, script, plugins, js):
    plugins.install("greedy", js=js)
    panel = lab.panel
    echo(lab, script)
    approval = part(panel, "approval")
    expect(approval).to_contain_text("echo hello")
    expect(approval).to_be_in_viewport()
    seen = "(card) => card.checkVisibility({ opacityProperty: true })"
    eventually(lambda: approval.evaluate(seen))
    button(approval, "Allow once").click()
    expect(approval).to_have_count(0)
    expect(panel).to_contain_text("Mine")
    eventually(lambda: len(script.requests) == 2)


def test_the_default_ui_can_be_restored_whatever_was_replaced(lab, plugins):
    targets = ("header.conversation", "conversation.composer", "sidebar")
    js = "".join(draws(target, target, "Mine") for target in targets)
    plugins.install("greedy", js=js + "api.registerStyle('.wuu button { display: none }');")
    plugins.example("manga-studio")
    lab.command("wuu:set-theme", id="manga-paper")
    panel = lab.open_panel()
    expect(lab.composer).to_have_count(0)

    lab.choose(button(panel, "More actions"), "Restore Default UI")
    expect(lab.composer).to_be_visible()
    expect(lab.page.locator("[data-wuu-plugin]")).to_have_count(0)
    lab.choose(button(panel, "More actions"), "Use Plugins' UI Again")
    expect(lab.composer).to_have_count(0)
    lab.command("wuu:restore-default-ui")
    assert plugins.socket.call("ui.describe")["appearance"] == {"default_ui": True}
    expect(lab.composer).to_be_visible()


def test_plugins_can_be_managed_under_any_settings_or_catalog(lab, plugins):
    count = "Mine: ${snapshot.plugins.length > 0 && 'some plugins'}"
    plugins.install("shop", js=draws("all", "catalog", count))
    plugins.install("greedy", js=draws("all", "settings", "All mine"))
    lab.command("wuu:settings", page="plugins")
    tab = lab.page.locator("#jp-main-dock-panel")
    expect(tab).to_contain_text("All mine")
    button(tab, "Show wuu's own settings").click()
    expect(part(tab, "essential").filter(has_text="greedy")).to_be_visible()

    plugins.disable("greedy")
    expect(tab).to_contain_text("Mine: some plugins")
    expect(part(tab, "essential").filter(has_text="shop")).to_be_visible()
    plugins.install("shop", js=draws("all", "catalog", "Around ${fallback}", mode="wrap"))
    expect(part(part(tab, "contribution"), "essential").filter(has_text="shop")).to_be_visible()
    expect(part(tab, "essential").filter(has_text="shop")).to_have_count(1)


def test_a_replaced_composer_works_through_its_actions(lab, script, plugins):
    markup = """<${ui.Button} onClick=${() => actions["set-draft"]("Canned")}>Fill<//>
        <${ui.Button} onClick=${actions.submit}>Send ${snapshot.draft}<//>"""
    plugins.install("canned", js=draws("box", "conversation.composer", markup))
    script.add("Got it.")
    panel = lab.panel
    button(panel, "Fill").click()
    button(panel, "Send Canned").click()
    expect(part(panel, "message")).to_have_text(["Canned", "Got it."])


def test_a_message_offers_the_actions_that_make_sense(lab, script, plugins):
    markup = """<${ui.Button} onClick=${actions.edit}>${Object.keys(actions).join(" ")}<//>"""
    plugins.install("acts", js=draws("acts", "conversation.message.after", markup))
    script.add("Hi")
    turn = lab.ask("Hello")
    expect(part(turn, "plugin-ui-button")).to_have_text(["copy edit retry", "copy"])
    button(turn, "copy edit retry").click()
    expect(lab.composer).to_have_value("Hello")


def test_a_preview_opens_its_file(lab, script, plugins):
    markup = "<${ui.Button} onClick=${actions.open}>Open ${snapshot.path}<//>"
    plugins.install("opener", js=draws("open", "content.preview", markup, key="diff"))
    script.add(call("write_file", path="opened.txt", content="The text\n"), "Written.")
    panel = lab.panel
    lab.send("Write")
    button(panel, "Allow once").click()
    expect(part(panel, "turn", state="completed")).to_be_visible()
    button(panel, "Open opened.txt").click()
    expect(lab.page.locator(".jp-FileEditor")).to_contain_text("The text")


PYTHON_PRESENTER = """
from wuu_widgets import ui

def setup(ctx):
    @ui.view(ctx, target="conversation.message", mode="wrap", key="agent")
    def counted(view):
        return ui.Stack(ui.Fallback(), ui.Badge(f"{len(view.context['text'])} characters"))
"""


def test_javascript_and_python_draw_in_a_cell_too(lab, script, plugins):
    plugins.example("tool-card-skin")
    plugins.install("counter", py=PYTHON_PRESENTER)
    midway = Gate()
    script.add(call("run_shell", command="echo hello"), ["Said", midway, " it."])
    lab.open_notebook("skinned.ipynb", ASK)
    lab.run_all()
    button(lab.notebook, "Allow once").click()
    expect(lab.notebook.locator(".terminal-card pre")).to_have_text("hello")
    expect(lab.notebook).to_contain_text(re.compile(r"Said\s*4 characters"))
    midway.open()
    expect(lab.notebook).to_contain_text(re.compile(r"Said it.\s*8 characters"))

    plugins.disable("tool-card-skin")
    expect(part(lab.notebook, "tool-activity", state="ok")).to_contain_text("echo hello")
    lab.command("docmanager:save")


def test_the_plan_fills_in_as_the_driver_works(lab, script, plugins):
    second = Gate()
    script.add("1. **Load** the data\n2. Plot it", "Loaded.", [second, "Plotted."], "Finished.")
    panel = lab.panel
    lab.choose(part(panel, "driver-picker"), "Plan and execute")
    lab.send("Make a plan")
    plan = part(panel, "plugin-ui-card")
    expect(plan).to_contain_text("1 of 2 done")
    expect(plan.locator('[aria-current="step"]')).to_contain_text("Plot it")
    expect(panel.locator(".plan-step").first).to_have_text("Step 1 of 2: Load the data")
    second.open()
    expect(plan).to_contain_text("2 of 2 done")
