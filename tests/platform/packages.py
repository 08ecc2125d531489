"""Writes plugin packages for tests, and reads what they answer."""

import json
import textwrap
from pathlib import Path

import psutil

from wuu_kernel.api.management import InspectPlugin, ListPlugins
from wuu_kernel.records.content import text_of

EXAMPLES = Path(__file__).parents[2] / "plugins/examples"
INLINE = {"kind": "inline"}
PROCESS = {"kind": "process"}


def code(body):
    """A module whose `setup` has this body."""
    lines = textwrap.indent(textwrap.dedent(body).strip() or "pass", "    ")
    return f"import asyncio, os, sys\nfrom wuu_kernel.sdk import *\n\ndef setup(ctx):\n{lines}\n"


def saying(text, tool="say"):
    """The body of a `setup` with one tool that returns a fixed text."""
    return f"ctx.tool(name={tool!r}, read_only=True)(lambda: {text!r})"


class Packages:
    def __init__(self, folder):
        self.folder = folder

    def write(self, id, body="", *, at=None, files=None, runtime=INLINE, **manifest):
        """With `body=None` it has no Python."""
        folder = at or self.folder / id
        folder.mkdir(parents=True, exist_ok=True)
        files = dict(files or {})
        if body is not None:
            files["__init__.py"] = code(body)
        if body is not None or "command" in runtime:
            manifest["runtime"] = runtime
        for name, text in (files | {"plugin.json": json.dumps({"id": id, **manifest})}).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(textwrap.dedent(text))
        return folder


async def said(host, tool="say", **arguments):
    return text_of((await host.use(tool, arguments)).content)


async def states(host):
    listing = await host.call(ListPlugins())
    return {each.id: each.state for each in listing.plugins if each.kind != "bundled"}


async def log_of(host, id):
    return (await host.call(InspectPlugin(id))).log


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
