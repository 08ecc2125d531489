"""Where JupyterLab puts what plugins contribute, in Chromium."""

from playwright.sync_api import expect

from tests.browser.axe import serious_findings
from tests.browser.lab import button, part
from tests.views.support import open_view


def tab(lab, title):
    return lab.page.locator(f'.jp-SideBar .lm-TabBar-tab[title="{title}"]')


def tools(lab):
    return lab.page.locator('.jp-SideBar.jp-mod-right .lm-TabBar-tab[title^="Tool "]')


def expect_tools(lab, *letters):
    expect(tools(lab)).to_have_count(len(letters))
    for i, letter in enumerate(letters):
        expect(tools(lab).nth(i)).to_have_attribute("title", f"Tool {letter}")


def navigation(lab):
    found = lab.page.get_by_role("navigation", name="wuu plugins")
    if not found.is_visible():
        tab(lab, "wuu Plugins").click()
    return found


def test_entries_appear_live_and_leave_nothing_when_disabled(lab, plugins):
    page = lab.visit().page
    plugins.install("tasks.py")
    plugins.install("shelf")
    button(navigation(lab), "Books").click()
    page.get_by_label("Title").fill("Emma")
    button(page, "Shelve").click()
    expect(part(page, "status-item")).to_have_text("1 books")
    button(navigation(lab), "Tasks").click()
    expect(button(navigation(lab), "Tasks")).to_have_attribute("aria-current", "page")
    button(page, "Log").click()
    expect(page.locator("#jp-down-stack")).to_contain_text("context: {'level': 'all'}")
    tab(lab, "Tool A").click()
    expect(part(page, "workspace-panel")).to_contain_text("No tools")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Tasks idle")
    button(page, "Rename").click()
    expect(page.get_by_label("New name")).to_be_visible()
    heard = "() => { window.heard = 0; dispatchEvent(new Event('shelf')); return window.heard }"
    assert page.evaluate(heard) == 1

    plugins.enable("tasks", False)
    plugins.enable("shelf", False)
    expect(page.locator("[data-wuu-plugin=tasks], [data-wuu-plugin=shelf]")).to_have_count(0)
    expect(page.locator("[id*=tasks], [id*=shelf], .jp-Dialog")).to_have_count(0)
    expect(part(page, "status-item")).to_have_count(0)
    expect_tools(lab)
    commands = page.evaluate("jupyterapp.commands.listCommands()")
    assert [id for id in commands if "tasks/" in id or "shelf/" in id] == []
    assert page.evaluate(heard) == 0


def test_nothing_is_added_or_loaded_while_no_plugin_contributes(lab, plugins):
    described = plugins.call("ui.describe")["plugins"]
    with_views = [each["id"] for each in described if each["declaration"].get("views")]
    for id in with_views:
        plugins.enable(id, False)
    try:
        lab.visit().open_panel()
        expect(lab.page.locator(".wuu-area, .wuu-status")).to_have_count(0)
        plugins.install("shelf")
        expect(tab(lab, "wuu Plugins")).to_be_visible()
        plugins.enable("shelf", False)
        expect(lab.page.locator(".wuu-area, .wuu-status")).to_have_count(0)
    finally:
        for id in with_views:
            plugins.enable(id)


def test_pins_order_and_open_tabs_outlive_a_reload(lab, plugins):
    plugins.install("shelf")
    lab.visit()
    expect_tools(lab, "A", "B", "C")
    entries = navigation(lab)
    lab.choose(button(entries, "More tools"), "Pin Tool D")
    lab.choose(button(entries, "Arrange Tool D"), "Move Up")
    lab.choose(button(entries, "Arrange Tool A"), "Unpin")
    expect_tools(lab, "B", "D", "C")
    button(entries, "Tool D").click()
    with lab.layout_saved('"current":"wuu-areas:wuu:main'):
        button(entries, "Books").click()

    lab.reload()
    expect(button(entries, "Books")).to_be_visible()
    expect_tools(lab, "B", "D", "C")
    expect(part(lab.page, "workspace-panel").get_by_role("heading").first).to_have_text("Tool D")
    expect(lab.page.get_by_label("Title")).to_be_visible()

    button(navigation(lab), "More tools").press("Enter")
    lab.page.keyboard.press("ArrowDown")
    lab.page.keyboard.press("Enter")
    expect_tools(lab, "A", "B", "D", "C")
    button(part(lab.page, "workspace-panel"), "Close").click()
    expect_tools(lab, "B", "D", "C")

    plugins.enable("shelf", False)
    expect_tools(lab)
    plugins.enable("shelf")
    expect_tools(lab, "B", "D", "C")


def test_commands_are_in_the_palette_and_a_broken_view_harms_no_other(lab, plugins):
    plugins.install("shelf")
    page = lab.visit().page
    tab(lab, "Tool C").click()
    expect(part(page, "workspace-panel").get_by_role("alert")).to_contain_text("The shelf fell.")

    lab.command("apputils:activate-command-palette")
    page.locator(".lm-CommandPalette-input").fill("Dust the Shelf")
    page.locator(".lm-CommandPalette-item", has_text="Dust the Shelf").click()
    part(page, "status-item").filter(has_text="Dusted").press("Enter")
    expect(page.get_by_label("Title")).to_be_visible()
    lab.command("wuu:command:shelf/blurb")
    expect(lab.composer).to_have_value("A blurb")


def test_an_overlay_is_a_dialog_that_its_view_can_close(lab, plugins):
    plugins.install("tasks.py")
    opener = button(open_view(lab.visit(), "tasks/tasks"), "Rename")
    opener.press("Enter")
    name = lab.page.get_by_label("New name")
    expect(name).to_be_focused()
    name.fill("taken")
    name.press("Enter")
    expect(lab.page.get_by_role("dialog")).to_contain_text("That name is taken.")
    assert serious_findings(lab.page, ".wuu-overlay") == []
    name.fill("free")
    name.press("Enter")
    expect(lab.page.get_by_role("dialog")).to_have_count(0)
    expect(opener).to_be_focused()


def test_every_area_is_accessible_and_fits_250_pixels(lab, plugins, script):
    plugins.install("tasks.py")
    page = lab.visit().page
    script.add("Hello.")
    lab.open_panel()
    lab.ask("Hi")
    inspector = part(lab.panel, "inspector")
    expect(inspector.locator("summary:visible")).to_have_text(["This session"])

    tasks = open_view(lab, "tasks/tasks")
    tasks.get_by_label("Name").fill("Rerun the weekly sales report")
    button(tasks, "Add").click()
    button(tasks, "Log").click()
    open_view(lab, "tasks/summary")
    tool = part(page, "workspace-panel")
    expect(tool).to_contain_text("Rerun the weekly")
    button(tool, "Pause").press("Space")
    expect(button(tool, "Pause")).to_have_attribute("aria-pressed", "true")
    assert serious_findings(page, ".wuu-inspector") == []

    navigation(lab)
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        lab.command("apputils:change-theme", theme=theme)
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        assert serious_findings(page, ".wuu-area, .wuu-status") == []
    for frame in page.locator(".wuu-frame:visible").all():
        frame.evaluate("frame => frame.style.width = '250px'")
    too_wide = "bodies => bodies.filter((body) => body.scrollWidth > body.clientWidth).length"
    assert page.locator(".wuu-frame-body:visible").evaluate_all(too_wide) == 0

    delete = button(tasks, "Delete Rerun the weekly sales report")
    delete.click()
    delete.click()
    expect(tasks).to_contain_text("No tasks yet.")
