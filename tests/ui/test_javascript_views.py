"""Views that a plugin's module draws."""

from playwright.sync_api import expect

from tests.browser.lab import button
from tests.support.server import eventually

PICKER = """
    const refuse = () => { throw "Not that one" };
    const render = () =>
        html`<${ui.Select} label="Axis" options=${["y", "x"]} onChange=${refuse} />`;
    api.registerViewType({ id: "view", render });
"""


def test_keys_stay_in_a_cells_view_and_it_comes_back_after_the_default_ui(lab, plugins):
    plugins.install("picker", js=PICKER)
    lab.open_notebook("keys.ipynb", 'import wuu_jupyter as wuu\nwuu.view("picker", "view")', "2")
    lab.run_all()
    lab.wait_for_cells(2)
    axis = lab.notebook.get_by_label("Axis")
    axis.press("x")
    expect(lab.notebook.get_by_role("alert")).to_have_text("Not that one")
    expect(lab.notebook.locator(".jp-Cell")).to_have_count(2)

    lab.command("wuu:restore-default-ui")
    button(lab.notebook, "Use plugins' UI again").click()
    expect(axis).to_be_visible()
    lab.command("docmanager:save")


def test_an_async_render_function_is_refused(lab, plugins):
    js = 'api.registerPresenter({ id: "a", target: "sidebar", render: async () => "Late" });'
    plugins.install("late", js=js)
    eventually(lambda: '"a" cannot be async' in plugins.diagnostics("late"))
