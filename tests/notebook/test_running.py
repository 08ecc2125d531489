"""Running cells and inspecting variables in real kernels, with no tab."""

import json
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output

import wuu_jupyter as wuu
from tests.jupyter.conftest import embedded, env  # noqa: F401
from tests.notebook.rig import PLOT, Agent, cells, held_until, printed, sources, write
from tests.support.kernel import Notebook
from tests.support.server import eventually, isolated_environment
from wuu_kernel.testing import call

OLD = new_code_cell(
    "print('new')", outputs=[new_output("stream", text="old\n")], execution_count=90
)


def run(source, **options):
    return call("insert_cell", source=source, run=True, **options)


@pytest.fixture(scope="module")
def user(server):
    """Somebody who runs cells of their own in a notebook's kernel."""
    notebook = Notebook(server, "live.ipynb")
    yield notebook
    notebook.close()


def test_outputs_reach_the_model_and_a_valid_trusted_file(server, agent, path):
    updated = "from IPython.display import HTML\ndisplay('a', display_id=True).update(HTML('<b>b'))"
    _, value, plot, failed, _ = agent.do(
        call("run_cell", cell="load"), run("x + 1"), run(PLOT), run("1 / 0"), run(updated)
    )
    assert value.text.endswith("\n2")
    assert len(plot.images) == 1
    assert not failed.ok
    assert "ZeroDivisionError" in failed.text
    assert "\x1b" not in failed.text
    nbformat.validate(nbformat.read(path, 4))
    load, show, added, drawn, error, html = cells(path)
    assert (show["execution_count"], added["execution_count"]) == (
        None,
        load["execution_count"] + 1,
    )
    assert added["outputs"][0]["execution_count"] == added["execution_count"]
    assert "image/png" in drawn["outputs"][0]["data"]
    assert error["outputs"][0]["ename"] == "ZeroDivisionError"
    assert [output["data"]["text/html"] for output in html["outputs"]] == [["<b>b"]]
    served = server.api("GET", "api/contents/Ventes%20d'%C3%A9t%C3%A9%202024.ipynb")
    assert served["content"]["cells"][-1]["metadata"]["trusted"]


def test_undo_brings_back_the_outputs_that_a_run_replaced(agent, path):
    before = write(path, a=OLD).read_bytes()
    agent.do(
        call("run_cell", cell="a"),
        call("read_notebook"),
        call("edit_cell", cell="a", source="print('newer')", run=True),
    )
    assert printed(cells(path)[0]) == "newer\n"
    agent.undo()
    assert path.read_bytes() == before


def test_a_flood_of_output_is_kept_by_its_ends(agent, path):
    result = agent.one(run("for n in range(30): print('x' * 1_000_000)\nprint('end')"))
    assert result.text.endswith("xx\nend")
    assert "characters left out" in printed(cells(path)[-1])
    assert path.stat().st_size < 1_200_000


def test_a_stopped_cell_keeps_its_output_and_can_be_undone(agent, path, tmp_path):
    flag = tmp_path / "started"
    agent.socket.call("sessions.watch", session=agent.session)
    agent.start(run(held_until(flag)))
    eventually(lambda: agent.finished() or '"before\\n"' in json.dumps(agent.socket.news))
    agent.stop()
    (_, stopped) = eventually(lambda: (found := cells(path)[-1]["outputs"])[1:] and found)
    assert stopped["evalue"].startswith("The agent was stopped")
    assert agent.finished()[0]["preview"]["text"].startswith("+import os")
    agent.undo()
    assert sources(path) == ["x = 1", "print(x)"]
    assert agent.one(run("'free again'")).ok


def test_stop_spares_the_users_cell_and_the_outputs_of_one_that_waited(
    server, script, user, tmp_path
):
    path = write(server.root / user.path, a=OLD)
    theirs = user.start(held_until(tmp_path / "go"))
    user.until(theirs, lambda content: "text" in content)
    agent, other = Agent(server, script, path), Agent(server, script, path)
    agent.start(call("run_cell", cell="a"))

    def heading():
        return json.dumps(other.service("cell", notebook=user.path, cell="a"))

    eventually(lambda: "[running]" in heading())
    agent.stop()
    (tmp_path / "go").touch()
    assert "after\n" in "".join(content.get("text", "") for content in user.finish(theirs))
    assert printed(cells(path)[0]) == "old\n"


def test_a_death_and_a_restart_are_told_as_lost_state(server, script):
    path = write(server.root / "fragile.ipynb")
    _, died, after = Agent(server, script, path).do(
        run("a = 1"), run("import os\nos._exit(1)"), run("'a' in dir()")
    )
    assert "variables and imports are gone" in died.text
    assert "was restarted" in after.text
    assert after.text.endswith("False")


def test_a_cell_that_waits_in_send_lends_its_kernel_and_undoes(server, script, user):
    path = write(server.root / user.path, ask="session.send(...)")
    script.add(
        run("total = sum(sales)\ntotal"), call("inspect_variables", names=["total"]), "Done."
    )
    shown = user.run(
        "import wuu_jupyter as wuu\nsales = [3, 4]\n"
        "turn = wuu.session(approve='all').send('Go')\nprint(turn.tool_calls[1].output)"
    )
    assert shown == "total: int 7"
    (output,) = cells(path)[1]["outputs"]
    assert output["data"]["text/plain"] == ["7"]
    assert user.run(f"print(In[{output['execution_count']}])") == sources(path)[1]
    assert user.run("print(turn.undo()[0].text, total)") == "Cell 2 of live.ipynb was removed. 7"
    assert len(cells(path)) == 1


def test_a_session_with_no_notebook_makes_one_in_another_language(server, script):
    spec = server.folder / "data/kernels/shout"
    spec.mkdir(parents=True)
    argv = [sys.executable, str(Path(__file__).with_name("shout.py")), "-f", "{connection_file}"]
    (spec / "kernel.json").write_text(
        json.dumps({"argv": argv, "display_name": "Shout", "language": "shout"})
    )
    agent, path = Agent(server, script), server.root / "loud.ipynb"
    none, _, ran, inspected = agent.do(
        run("hello"),
        call("create_notebook", path=path.name, kernel="shout"),
        run("hello"),
        call("inspect_variables", notebook=path.name),
    )
    assert "create_notebook" in none.text
    assert ran.text.endswith("HELLO")
    assert "runs shout" in inspected.text
    assert [(printed(cell), cell["execution_count"]) for cell in cells(path)] == [("HELLO", 1)]
    agent.undo()
    assert not path.exists()
    assert path.name not in [each["path"] for each in server.api("GET", "api/sessions")]


def test_looking_at_variables_asks_nobody_and_leaves_no_trace(server, script, user):
    user.run("import pandas as pd\nsales = pd.DataFrame({'sold': [3, None]})\n'last value'")
    state = "print(sorted(n for n in dir() if n[:2] != '_i'), _, len(In) - 1 - int({}))"
    before = user.run(state.format(0))
    agent = Agent(server, script, server.root / user.path, mode="read_only")
    listed, one, refused = agent.do(
        call("inspect_variables"),
        call("inspect_variables", names=["sales", "absent"]),
        call("inspect_variables", names=["sales.pop('sold')"]),
    )
    assert "sales: pandas.DataFrame 2 rows, 1 column ['sold']" in listed.text.splitlines()
    assert "'sold' float64, 1 of 2 missing" in one.text
    assert one.text.endswith("absent is not defined.")
    assert "not a variable's name" in refused.text
    assert user.run(state.format(1)) == before


def test_people_can_attach_variables_and_cells(server, script, user):
    user.run("rate = 0.25")
    path = write(server.root / user.path, a="x = 1\n" * 2500)
    agent = Agent(server, script, path)
    rate = {"name": "rate", "type": "float", "summary": "0.25"}
    assert rate in agent.service("variables", notebook=user.path)["result"]
    assert agent.service("variables", notebook="no kernel.ipynb")["result"] == []
    attached = agent.socket.call(
        "registry.call",
        service="notebook.context",
        name="variable",
        params={"notebook": user.path, "name": "rate"},
    )
    assert attached["content"] == [{"type": "text", "text": "rate: float 0.25"}]
    cell = agent.service("cell", notebook=user.path, cell="a", session=agent.session)["result"]
    assert cell["label"] == "Cell 1 of live.ipynb"
    assert agent.one(call("delete_cell", cell="a")).ok


@pytest.mark.usefixtures("embedded")
def test_an_embedded_host_runs_cells_in_a_file(script, tmp_path):
    path = write(tmp_path / "report.ipynb", load="x = 20")
    script.add(call("run_cell", cell="load"), run("print(x + 1)"), "Done.")
    turn = wuu.session(approve="all", notebook=path).send("Go")
    assert printed(cells(path)[1]) == "21\n"
    turn.undo()
    assert sources(path) == ["x = 20"]


@pytest.mark.usefixtures("embedded")
def test_an_embedded_host_never_writes_what_a_server_has_open(script, server, user, monkeypatch):
    runtime = isolated_environment(server.folder)["JUPYTER_RUNTIME_DIR"]
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", runtime)
    open_, closed = (write(server.root / name, a="1") for name in (user.path, "closed.ipynb"))
    script.add(
        call("read_notebook"),
        call("insert_cell", source="2"),
        call("insert_cell", source="2", notebook=closed.name),
        "Done.",
    )
    read, refused, _ = wuu.session(approve="all", notebook=open_).send("Go").tool_calls
    assert "--- a code" in read.output
    assert "is open in the Jupyter server" in refused.output
    assert (sources(open_), sources(closed)) == (["1"], ["1", "2"])
