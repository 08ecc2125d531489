"""A browser tab with a notebook open in JupyterLab."""

from playwright.sync_api import expect

from tests.browser.lab import Lab
from tests.support.server import eventually

_MODEL = "jupyterapp.shell.currentWidget.content.model"


class Tab(Lab):
    def open(self, path):
        self.command("docmanager:open", path=path.name)
        self.page.wait_for_function("jupyterapp.shell.currentWidget?.sessionContext?.session")
        eventually(lambda: {"path": path.name} in self.server.api("GET", "wuu/notebooks"))
        return self

    def cell(self, at):
        return self.notebook.locator(f'.jp-Cell[data-windowed-list-index="{at}"]')

    def output(self, at):
        return self.cell(at).locator(".jp-OutputArea-output")

    def type(self, at, text):
        """At the end of a cell."""
        self.cell(at).locator(".cm-content").click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.type(text)

    def tag(self, at, tag):
        self.page.evaluate(f"{_MODEL}.cells.get({at}).setMetadata('tags', [{tag!r}])")

    def shows(self, sources):
        read = f"{_MODEL}.sharedModel.cells.map((cell) => cell.getSource())"
        try:
            eventually(lambda: self.page.evaluate(read) == sources, 20)
        finally:
            assert self.page.evaluate(read) == sources

    def save(self):
        """It must go through without a dialog."""
        self.page.evaluate("""() => {
            window.saved = false;
            jupyterapp.shell.currentWidget.context.save().then(() => { window.saved = true });
        }""")
        self.page.wait_for_function("window.saved || document.querySelector('.jp-Dialog')")
        expect(self.page.locator(".jp-Dialog")).to_have_count(0, timeout=1)

    def freeze(self):
        """As a laptop's sleep does: the socket stays, and nothing answers. Returns the way back."""
        debugger = self.page.context.new_cdp_session(self.page)
        debugger.send("Debugger.enable")
        with self.page.expect_console_message():
            self.page.evaluate("() => { setTimeout(() => { console.log('paused'); debugger }) }")
        return debugger.detach
