"""The socket, and the agent's code in the kernels of a real server."""

import sys
from contextlib import closing, suppress

import nbformat
import pexpect
import pytest
from websocket import WebSocketBadStatusException

from tests.support.kernel import Notebook, Socket
from tests.support.server import eventually
from wuu_kernel.records.content import Image, text_of
from wuu_kernel.testing import Gate, call

AUTHORIZER = """
from jupyter_server.auth import Authorizer

class ByHeader(Authorizer):
    def is_authorized(self, handler, user, action, resource):
        return action == "read" or "X-Reader" not in handler.request.headers

c.ServerApp.authorizer_class = ByHeader
"""
HOLD = "print('held', flush=True)\nwhile not os.path.exists({0!r}): time.sleep(0.01)\n"


@pytest.fixture(scope="module")
def server(start_jupyter, tmp_path_factory):
    config = tmp_path_factory.mktemp("config") / "authorizer.py"
    config.write_text(AUTHORIZER)
    with start_jupyter(base_url="/user/a/", argv=[f"--config={config}"]) as server:
        yield server


@pytest.fixture(scope="module")
def notebook(server):
    notebook = Notebook(server, "my café.ipynb")
    notebook.run("import os, time, wuu_jupyter as wuu")
    yield notebook
    notebook.close()


@pytest.fixture
def panel(server):
    socket = Socket(server)
    yield socket
    socket.close()


def send(panel, notebook=None, session=None):
    session = session or panel.call("sessions.create", mode="all")["id"]
    binding = {"notebook": notebook.path} if notebook else {}
    return panel.call("sessions.send", session=session, text="Go", binding=binding)


def wait(panel, turn):
    return panel.call("sessions.wait", turn=turn["id"])["state"]


def until_tool_starts(panel, turn):
    def events():
        return panel.call("sessions.events", session=turn["session"])

    eventually(lambda: any(event["body"]["type"] == "tool.started" for event in events()))


def result(script):
    return script.requests[-1].messages[-1].results[0]


def hold(notebook, flag, then=""):
    cell = notebook.start(HOLD.format(str(flag)) + then)
    notebook.until(cell, lambda content: "held" in content.get("text", ""))
    return cell


@pytest.mark.parametrize("options", [{"header": []}, {"header": ["Authorization: token wrong"]}])
def test_a_caller_without_the_token_is_refused(server, options):
    with pytest.raises(WebSocketBadStatusException, match="403"):
        Socket(server, **options)


def test_another_origin_cannot_use_the_users_cookie(server):
    login = Socket(server)
    cookie = login._socket.getheaders()["set-cookie"].partition(";")[0]
    login.close()
    Socket(server, header=[], cookie=cookie, origin=f"http://127.0.0.1:{server.port}").close()
    with pytest.raises(WebSocketBadStatusException, match="403"):
        Socket(server, header=[], cookie=cookie, origin="http://other.invalid")


def test_a_user_who_may_not_execute_can_only_read(server, panel):
    session = panel.call("sessions.create")["id"]
    reader = Socket(server, header=[f"Authorization: token {server.token}", "X-Reader: 1"])
    assert reader.call("sessions.get", session=session)["id"] == session
    assert reader.answer("sessions.send", session=session, text="Go")["error"]["code"] == -32004
    assert reader.answer("jupyter.waiting", kernel="k", waiting=True)["error"]["code"] == -32004


def test_a_closed_tab_cancels_nothing_and_resumes_with_no_gap(server, panel, script):
    script.add(["Half ", gate := Gate(), "done."])
    tab = Socket(server)
    turn = send(tab)
    gate.wait_until_reached()
    tab.call("sessions.watch", session=turn["session"])
    tab.close()
    gate.open()
    assert wait(panel, turn) == "completed"

    def seen(socket):
        return [e["seq"] for news in socket.news for e in news["params"].get("events", ())]

    last = panel.call("sessions.watch", session=turn["session"], after=seen(tab)[-1])["last_seq"]
    assert seen(tab) + seen(panel) == list(range(1, last + 1))


def test_a_blocked_cell_runs_approved_code_on_its_main_thread(notebook, panel, script):
    code = (
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nn = db.execute('select 42').fetchone()"
    )
    script.add(call("run_python", code=code), "It is **42**.")
    notebook.run("import sqlite3; db = sqlite3.connect(':memory:'); s = wuu.session('blocked')")
    session = notebook.run("print(s.id)")
    cell = notebook.start("s.send('Plot')")
    (approval,) = eventually(lambda: panel.call("approvals.list", session=session))
    panel.call("approvals.answer", approval=approval["id"], decision="once")
    shown = [each["data"] for each in notebook.finish(cell) if "transient" in each]
    assert "(42,)" in text_of(result(script).content)
    assert isinstance(result(script).content[-1], Image)
    assert "application/vnd.wuu.turn+json" in shown[0]
    assert "<strong>42</strong>" in shown[-1]["text/html"]
    assert "data:image/png" in shown[-1]["text/html"]


def test_stop_interrupts_the_agents_code(server, notebook, panel, script):
    script.add(call("run_python", code="open('began', 'w').close(); time.sleep(600)"))
    turn = send(panel, notebook)
    eventually((server.root / "began").exists)
    panel.call("sessions.cancel", turn=turn["id"])
    assert wait(panel, turn) == "interrupted"
    assert notebook.run("print('free')") == "free"


@pytest.mark.parametrize("cells", [1, 2])
def test_stop_spares_the_users_cell_and_queued_code_never_runs(
    notebook, panel, script, tmp_path, cells
):
    script.add(call("run_python", code="late = True"))
    cell = hold(notebook, tmp_path / "1")
    turn = send(panel, notebook)
    until_tool_starts(panel, turn)
    if cells == 2:
        cell = notebook.start(HOLD.format(str(tmp_path / "2")))
        (tmp_path / "1").touch()
        notebook.until(cell, lambda content: "held" in content.get("text", ""))
    panel.call("sessions.cancel", turn=turn["id"])
    assert wait(panel, turn) == "interrupted"
    (tmp_path / str(cells)).touch()
    assert not any("traceback" in content for content in notebook.finish(cell))
    assert notebook.run("print('late' in dir())") == "False"


def test_a_cell_that_starts_to_wait_runs_the_queued_code_once(notebook, panel, script, tmp_path):
    script.add(call("run_python", code="runs += 1"), "First.", "Second.")
    session = notebook.run("runs = 0; s = wuu.session(); print(s.id)")
    panel.call("sessions.update", session=session, mode="all")
    cell = hold(notebook, tmp_path / "go", "turn = s.send('Next')")
    until_tool_starts(panel, send(panel, notebook, session))
    (tmp_path / "go").touch()
    notebook.finish(cell)
    assert notebook.run("print(runs, turn.text)") == "1 Second."


def test_interrupting_the_cell_cancels_the_turn(server, notebook, script):
    script.add(call("run_python", code="open('asleep', 'w').close(); time.sleep(600)"))
    cell = notebook.start("s = wuu.session(approve='all'); s.send('Go')")
    eventually((server.root / "asleep").exists)
    notebook.control("interrupt")
    assert any(each.get("ename") == "KeyboardInterrupt" for each in notebook.finish(cell))
    assert notebook.run("print(s.turns()[0].state)") == "interrupted"


def test_a_panel_turn_cannot_wait_for_its_own_session(notebook, panel, script):
    script.add(call("run_python", code="wuu.session('own').send('Again')"), "I see.")
    session = panel.call("sessions.create", name="own", mode="all")["id"]
    assert wait(panel, send(panel, notebook, session)) == "completed"
    assert "would never end" in text_of(result(script).content)
    assert "\x1b" not in text_of(result(script).content)


def test_the_client_goes_on_after_its_socket_drops(notebook, script):
    drop = "c.loop.call_soon_threadsafe(c.transport._socket.close)"
    script.add(["Half ", gate := Gate(), "done."])
    notebook.run("s = wuu.session(); c = s._connection; turn = s.send('Go', wait=False)")
    gate.wait_until_reached()
    notebook.run(drop)
    gate.open()
    assert notebook.run("print(turn.wait().text)") == "Half done."


def test_the_magic_shows_its_turn_once_and_outlives_its_session(server, notebook, panel, script):
    script.add("One.", "Two.")
    (server.root / "notes.txt").write_text("Apricots.")
    notebook.run("from pathlib import Path; notes = Path('notes.txt')")
    shown = [
        each["data"]
        for each in notebook.finish(notebook.start("%%wuu -c notes\nRead"))
        if "transient" in each
    ]
    assert all("application/vnd.wuu.turn+json" in each for each in shown)
    assert shown[-1]["text/plain"] == "One."
    assert "Apricots." in text_of(script.requests[0].messages[0].content)
    panel.call("sessions.delete", session=notebook.run("print(_.session.id)"))
    notebook.run("%%wuu\nAgain")
    assert notebook.run("print(_.text)") == "Two."


def test_with_no_page_connected_a_cell_asks_on_stdin(notebook, script):
    script.add(call("run_python", code="6 * 7"), "Done.")
    cell = notebook.start("turn = wuu.session().send('Go')", stdin=True)
    notebook.until(cell, lambda content: "Allow run_python?" in content.get("prompt", ""))
    notebook.type("y")
    notebook.finish(cell)
    assert notebook.run("print(turn.tool_calls[0].output)") == "42"


@pytest.mark.parametrize("tool", ["run_python", "count"])
def test_a_tools_output_is_live_while_a_cell_waits(notebook, panel, script, tmp_path, tool):
    code = HOLD.format(str(tmp_path / "go"))
    script.add(call(tool, code=code), "Done.")
    session = notebook.run("""
from wuu_kernel.sdk import Execution
def count(execution: Execution, code: str) -> None:
    exec(code, globals() | {"print": lambda text, flush: execution.progress(text)})
s = wuu.session(tools=[count], approve="all"); print(s.id)""")
    panel.call("sessions.watch", session=session)
    cell = notebook.start("s.send('Go')")

    def live():
        panel.call("sessions.get", session=session)
        deltas = [delta for news in panel.news for delta in news["params"].get("deltas", ())]
        return [delta["text"].strip() for delta in deltas if delta["kind"] == "output"]

    try:
        assert eventually(live, 20) == ["held"]
    finally:
        (tmp_path / "go").touch()
    notebook.finish(cell)
    assert result(script).outcome == "ok"


def test_another_notebook_that_is_closed_gets_its_own_kernel(server, notebook, script):
    (server.root / "sub").mkdir()
    nbformat.write(nbformat.v4.new_notebook(), server.root / "sub/closed.ipynb")
    script.add(call("run_python", code="import os; os.getcwd(), 'wuu' in dir()"), "Done.")
    notebook.run("wuu.session(notebook='sub/closed.ipynb', approve='all').send('Go')")
    assert text_of(result(script).content) == repr((str(server.root / "sub"), False))
    assert "sub/closed.ipynb" in [each["path"] for each in server.api("GET", "api/sessions")]


def test_after_a_restart_the_session_goes_on_and_the_model_hears_of_it(server, script):
    script.add(call("run_python", code="n = 1"), "Set.", call("run_python", code="n"), "Gone.")
    cell = "import wuu_jupyter as wuu; turn = wuu.session('restarted', approve='all').send('Go')"
    with closing(Notebook(server, "restarted.ipynb")) as notebook:
        notebook.run(cell)
        notebook.control("restart")
        assert notebook.run(f"{cell}; print(len(turn.session.turns()), turn.text)") == "2 Gone."
    assert "are gone" in text_of(result(script).content)
    assert "NameError" in text_of(result(script).content)


def test_a_session_with_no_notebook_gets_a_kernel_and_hears_of_its_death(server, panel, script):
    codes = ["import os; here = os.getcwd()", "os._exit(1)", "print('x' * 100_000_000, 'end')"]
    texts = []
    session = panel.call("sessions.create", mode="all")["id"]
    for code in codes:
        script.add(call("run_python", code=code), "Done.")
        assert wait(panel, send(panel, None, session)) == "completed"
        texts.append(text_of(result(script).content))
    assert texts[0] == repr(str(server.root))
    assert "died or was restarted while the code ran" in texts[1]
    assert "are gone" in texts[2]
    assert "xx end" in texts[2]


def test_a_broken_store_is_explained_and_sessions_outlive_a_restart(start_jupyter, script):
    server = start_jupyter()
    server.home.write_text("in the way")
    script.add("Hello.")
    with server:
        assert str(server.home) in Socket(server).answer("sessions.list")["error"]["message"]
        server.home.unlink()
        panel = Socket(server)
        turn = send(panel)
        wait(panel, turn)
        server.restart()
        assert Socket(server).call("sessions.turn", turn=turn["id"])["text"] == "Hello."
    assert "Traceback" not in server.log


def test_an_idle_kernel_is_shut_down_and_a_slow_client_is_dropped(start_jupyter, script):
    script.add(call("run_python", code="print('x' * 15_000)"), "Done.")
    argv = ["--WuuApp.kernel_idle_timeout=0.1", "--WuuApp.max_backlog=100000"]
    with start_jupyter(argv=argv) as server:
        panel, slow = Socket(server), Socket(server)
        turn = send(panel)
        assert wait(panel, turn) == "completed"
        assert result(script).outcome == "ok"
        eventually(lambda: not server.api("GET", "api/kernels"))
        with suppress(OSError):
            for _ in range(1500):
                slow.request("sessions.events", session=turn["session"])
        eventually(lambda: "bytes behind" in server.log)
        assert wait(panel, turn) == "completed"


def test_code_runs_through_a_kernel_gateway(server, start_jupyter, script):
    script.add(call("run_python", code="import os; here = os.environ['WUU_HOME']"), "Done.")
    argv = [f"--gateway-url={server.url}", f"--GatewayClient.auth_token={server.token}"]
    with start_jupyter(argv=argv) as front:
        panel = Socket(front)
        assert wait(panel, send(panel)) == "completed"
    assert text_of(result(script).content) == repr(str(server.home))


def test_a_terminals_question_is_withdrawn_when_the_panel_answers(server, panel, script):
    script.add(call("run_python", code="6 * 7"), "Done.")
    source = (
        "import wuu_jupyter as wuu; print(wuu.session('asked').send('Go').tool_calls[0].output)"
    )
    terminal = pexpect.spawn(sys.executable, ["-c", source], env=server.env, cwd=server.root)
    with closing(terminal):
        terminal.expect_exact("Allow run_python?")
        session = panel.call("sessions.create", name="asked")["id"]
        (approval,) = panel.call("approvals.list", session=session)
        panel.call("approvals.answer", approval=approval["id"], decision="once")
        terminal.expect_exact("no longer open")
        terminal.expect_exact("42")
