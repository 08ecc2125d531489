"""JupyterLab as a person uses it."""

import secrets

import nbformat
from playwright.sync_api import expect


def part(scope, component, **attributes):
    """The elements with these `data-wuu-*` anchors."""
    rest = "".join(f'[data-wuu-{name}="{value}"]' for name, value in attributes.items())
    return scope.locator(f'[data-wuu-component="{component}"]{rest}')


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


class Lab:
    """Each has a layout of its own, so tests can share a server."""

    def __init__(self, page, server):
        self.page = page
        self.server = server
        self.panel = page.locator("#wuu-panel")
        self.notebook = page.locator(".jp-NotebookPanel")
        self.composer = part(self.panel, "composer-input")

    def visit(self):
        no_news = {"raw": '{"fetchNews": "false"}'}
        self.server.api(
            "PUT", "lab/api/settings/@jupyterlab/apputils-extension:notification", no_news
        )
        layout = secrets.token_hex(4)
        self.page.goto(f"{self.server.url}lab/workspaces/{layout}?token={self.server.token}")
        self._restored()
        return self

    def reload(self):
        self.page.reload()
        self._restored()

    def command(self, name, **args):
        run = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(run, [name, args])

    def open_panel(self, **args):
        self.command("wuu:open", **args)
        expect(part(self.panel, "conversation-pane")).to_be_visible()
        return self.panel

    def open_notebook(self, path, *cells):
        cells = [nbformat.v4.new_code_cell(c) if isinstance(c, str) else c for c in cells]
        spec = {"name": "python3", "display_name": "Python 3"}
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": spec})
        nbformat.write(notebook, self.server.root / path)
        self.command("docmanager:open", path=path)
        self.page.wait_for_function(
            "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def run_all(self):
        """Starts the cells, and does not wait for them."""
        self.page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")

    def wait_for_cells(self, count):
        expect(self.notebook.locator(".jp-InputPrompt", has_text=f"[{count}]")).to_be_visible()

    def layout_saved(self, holding):
        """JupyterLab saves its layout a moment after a change."""
        return self.page.expect_response(
            lambda answer: (
                "/workspaces/" in answer.url and holding in (answer.request.post_data or "")
            )
        )

    def send(self, text):
        self.composer.fill(text)
        self.composer.press("Enter")

    def ask(self, text):
        self.send(text)
        turn = part(self.panel, "turn", state="completed").filter(has_text=text)
        expect(turn).to_be_visible()
        return turn

    def choose(self, opener, item):
        opener.click()
        self.page.locator(".lm-Menu-itemLabel", has_text=item).click()

    def _restored(self):
        self.page.wait_for_function("window.jupyterapp")
        self.page.evaluate("async () => { await jupyterapp.restored }")
        # An empty main area gets a Launcher a little later, which then takes the focus.
        self.page.wait_for_function("!jupyterapp.shell.isEmpty('main')")
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
