"""Plugin packages for tests of the UI, and a server's plugins as a user manages them."""

import json
from pathlib import Path

from tests.support.kernel import Socket

EXAMPLES = Path(__file__).parents[2] / "plugins/examples"


def package(folder, id, *, js=None, py=None, files=None, services=None, **contributes):
    """`js` is the body of `activate(api)`, where `html` and `ui` are at hand."""
    folder = folder / id
    folder.mkdir(exist_ok=True)
    manifest, files = {"id": id, "contributes": contributes}, dict(files or {})
    if js is not None:
        manifest["desktop"] = {"entry": "ui.js", "services": services or {}}
        start = "export async function activate(api) { const { html, ui } = api;"
        files.setdefault("ui.js", f"{start}\n{js}\n}}")
    if py is not None:
        manifest["runtime"] = {"kind": "inline"}
        files["__init__.py"] = py
    for name, content in {"plugin.json": json.dumps(manifest), **files}.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def theme(id="plain", base="light", css=None, **tokens):
    tokens = {"--wuu-" + name.replace("_", "-"): value for name, value in tokens.items()}
    return {"id": id, "name": id.title(), "base": base, "css": css, "tokens": tokens}


class Plugins:
    def __init__(self, lab, folder):
        self.lab = lab
        self.socket = Socket(lab.server)
        self.folder = folder

    def try_source(self, source):
        offer = self.socket.call("plugins.preview", source=str(source))
        install = {"source": offer["source"], "hash": offer["hash"], "trust": "full"}
        answer = self.socket.answer("plugins.install", **install)
        self.catch_up()
        return answer

    def catch_up(self):
        """Any choice of appearance returns once the page is in step with the host."""
        self.lab.command("wuu:set-theme", extend=False)

    def try_install(self, id, **parts):
        return self.try_source(package(self.folder, id, **parts))

    def install(self, id, **parts):
        answer = self.try_install(id, **parts)
        assert "error" not in answer, answer

    def example(self, name):
        answer = self.try_source(EXAMPLES / name)
        assert "error" not in answer, answer

    def disable(self, id):
        self.socket.call("plugins.enable", plugin=id, enabled=False)

    def diagnostics(self, id):
        found = self.socket.call("plugins.inspect", plugin=id)["info"]["diagnostics"]
        return "\n".join(each["message"] for each in found)

    def close(self):
        for plugin in self.socket.call("plugins.list")["plugins"]:
            if plugin["kind"] == "installed":
                self.socket.call("plugins.uninstall", plugin=plugin["id"])
        self.socket.close()
        self.catch_up()
