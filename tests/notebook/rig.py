"""A session on a real server whose model makes the calls that a test gives it."""

import json
import re

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from tests.support.kernel import Socket
from tests.support.server import eventually
from wuu_kernel.records.content import Image, text_of
from wuu_kernel.testing import call

PYTHON = {"name": "python3", "display_name": "Python 3", "language": "python"}
PLOT = "import matplotlib.pyplot as plt\nplt.figure(figsize=(30, 10))\nplt.bar(['a', 'b'], [3, 4]);"


def write(path, **cells):
    """A notebook whose cells have these ids. A plain string is a code cell."""
    made = [new_code_cell(each) if isinstance(each, str) else each for each in cells.values()]
    for id, cell in zip(cells, made, strict=True):
        cell.id = id
    nbformat.write(new_notebook(cells=made, metadata={"kernelspec": PYTHON}), path)
    return path


def drop_ids(path):
    """As notebooks were saved before nbformat 4.5."""
    notebook = nbformat.read(path, 4)
    notebook.nbformat_minor = 4
    for cell in notebook.cells:
        del cell["id"]
    nbformat.write(notebook, path)
    return path


def cells(path):
    """The file's cells. A file that is being replaced is read again."""

    def read():
        try:
            return json.loads(path.read_bytes())
        except (OSError, ValueError):
            return None

    return eventually(read)["cells"]


def sources(path):
    return ["".join(cell["source"]) for cell in cells(path)]


def printed(cell):
    return "".join("".join(output.get("text", "")) for output in cell["outputs"])


def held_until(flag):
    """Code that prints `before`, waits for a file, and prints `after`. It counts its runs."""
    return (
        "import os, time\nruns = globals().get('runs', []) + [1]\nprint('before', flush=True)\n"
        f"while not os.path.exists({str(flag)!r}): time.sleep(0.02)\nprint('after')"
    )


class Result:
    def __init__(self, result):
        self.ok = result.outcome == "ok"
        self.text = text_of(result.content)
        self.images = [part for part in result.content if isinstance(part, Image)]

    @property
    def id(self):
        return re.match(r"Inserted cell (\w+)", self.text)[1]

    def __repr__(self):
        return f"<Result {self.text[:2000]!r}>"


class Agent:
    def __init__(self, server, script, notebook=None, mode="all", **options):
        self.socket = Socket(server)
        self.script = script
        self.binding = {"notebook": str(notebook)} if notebook else {}
        self.session = self.socket.call("sessions.create", mode=mode, **options)["id"]

    def start(self, *steps):
        """Each step is a line of the script, such as a call."""
        self.script.add(*steps, "Done.")
        request = {"session": self.session, "text": "Go", "binding": self.binding}
        self.turn = self.socket.call("sessions.send", **request)["id"]

    def finish(self):
        """The results of the turn's calls, as the model got them."""
        turn = self.socket.call("sessions.wait", turn=self.turn)
        assert turn["state"] == "completed", turn
        count = len(self.finished())
        return self.results()[-count:]

    def do(self, *steps):
        self.start(*steps)
        return self.finish()

    def one(self, step):
        (result,) = self.do(step)
        return result

    def listed(self):
        """The ids that the model reads."""
        return re.findall(r"^--- (\S+)", self.one(call("read_notebook")).text, re.MULTILINE)

    def results(self):
        messages = self.script.requests[-1].messages
        return [Result(each) for message in messages for each in getattr(message, "results", ())]

    def finished(self):
        events = self.socket.call("sessions.events", session=self.session, turn=self.turn)
        return [event["body"] for event in events if event["body"]["type"] == "tool.finished"]

    def question(self):
        return eventually(lambda: self.socket.call("approvals.list", session=self.session))[0]

    def allow(self, question, decision="once"):
        self.socket.call("approvals.answer", approval=question["id"], decision=decision)

    def stop(self):
        self.socket.call("sessions.cancel", turn=self.turn)
        self.socket.call("sessions.wait", turn=self.turn)
        self.script.script.clear()

    def undo(self):
        return self.socket.call("sessions.undo", turn=self.turn)

    def service(self, name, **params):
        request = {"service": "notebook.context", "name": name, "params": params}
        return self.socket.answer("registry.call", **request)
