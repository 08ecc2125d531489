"""The client and the command with no server: in this process, in scripts and under nbclient."""

import asyncio
import json
import subprocess
import sys
import threading

import nbformat
import pexpect
import pytest
from click.testing import CliRunner

import wuu_jupyter as wuu
from tests.support.server import eventually, isolated_environment
from wuu_jupyter.cli import main
from wuu_kernel.records.content import text_of
from wuu_kernel.testing import Gate, call

SALES = {"north": 3, "south": 4}
PLOT = "import matplotlib.pyplot as plt\nplt.bar(list(SALES), list(SALES.values()))\nplt.show()\n"


def command(env, *arguments):
    argv = [sys.executable, "-m", "wuu_jupyter", *arguments]
    return subprocess.run(argv, env=env, input="", capture_output=True, text=True)


@pytest.mark.parametrize(
    ("code", "output", "images"),
    [
        (PLOT + "total = sum(SALES.values())", "[Image 1]\n7", 1),
        ("import asyncio\nawait asyncio.sleep(0, 'woke')", "'woke'", 0),
        ("print('before')\n1 / 0", "ZeroDivisionError: division by zero", 0),
        ("import pandas as pd\npd.DataFrame({'sold': SALES})", "sold\nnorth     3", 0),
        ("raise SystemExit(3)", "SystemExit: 3", 0),
        ("for _ in range(100): print('x' * 1_000_000)\nprint('end')", "xx\nend", 0),
    ],
)
def test_code_runs_on_the_callers_globals(embedded, script, code, output, images):
    script.add(call("run_python", code=code), "Done.")
    (ran,) = wuu.session(approve="all").send("Go").tool_calls
    assert output in ran.output
    assert len(ran.images) == images


async def test_tools_run_on_the_waiting_thread_and_cannot_wait_for_their_session(embedded, script):
    async def where() -> str:
        return threading.current_thread().name

    def again() -> None:
        session.send("Again")

    session = wuu.session(tools=[where, again])
    for send in (session.send, session.asend):
        script.add([call("where"), call("again")], "Done.")
        turn = send("Go")
        calls = (await turn if asyncio.iscoroutine(turn) else turn).tool_calls
        assert calls[0].output == "MainThread"
        assert "would never end" in calls[1].output


def test_a_function_decides_and_gives_its_reason(embedded, script):
    script.add([call("run_python", code="1"), call("run_python", code="2")], "Done.")
    session = wuu.session(approve=lambda asked: asked.arguments["code"] == "1" or "Only one.")
    allowed, denied = session.send("Go").tool_calls
    assert (allowed.output, denied.outcome) == ("1", "denied")
    assert "Only one." in denied.output


def test_a_session_is_busy_stopped_forked_found_and_erased(embedded, script):
    script.add("Apricots.", [gate := Gate(), "Never."], wuu.ProviderError("No."))
    session = wuu.session("fruit")
    first = session.send("Name one", request_id="a")
    assert session.send("Name one", request_id="a") == first
    assert first.receipt().request.messages[0].content[0].text == "Name one"
    with pytest.raises(wuu.RequestConflict):
        session.send("Other", request_id="a")
    slow = session.send("Slowly", wait=False)
    gate.wait_until_reached()
    with pytest.raises(wuu.SessionBusy):
        session.send("Now", if_running="reject")
    with pytest.raises(TimeoutError):
        slow.wait(0.01)
    assert slow.cancel().state == "interrupted"
    assert session.resume() is None
    with pytest.raises(wuu.TurnFailed):
        session.send("Fail")
    assert [match.session for match in wuu.search("apricots")] == [session]
    fork = session.fork(first).rename("copy")
    assert session.archive() in wuu.sessions(archived=True)
    session.delete()
    assert wuu.sessions() == [fork]
    assert "Apricots." in fork.export()


def test_undo_reverts_a_turns_files_and_spares_later_edits(embedded, script, tmp_path):
    script.add([call("write_file", path=name, content="agent") for name in "ab"], "Done.")
    turn = wuu.session(approve="all").send("Write")
    (tmp_path / "b").write_text("mine")
    assert sorted(change.reverted for change in turn.undo()) == [False, True]
    assert not (tmp_path / "a").exists()
    assert (tmp_path / "b").read_text() == "mine"


def test_resume_after_a_budget_keeps_the_callers_tools_and_rule(embedded, env, script, tmp_path):
    def where() -> str:
        return threading.current_thread().name

    (tmp_path / "home").mkdir()
    (tmp_path / "home/settings.json").write_text('{"budgets": {"steps_per_turn": 2}}')
    script.add(
        call("where"), call("where"), [call("where"), call("run_python", code="SALES")], "Ok"
    )
    session = wuu.session(tools=[where], approve="all")
    assert session.send("Go").state == "interrupted"
    assert session.info().pause.reason == "steps"
    turn = session.resume()
    assert [each.output for each in turn.tool_calls] == ["MainThread", str(SALES)]
    assert (turn.text, session.info().pause) == ("Ok", None)


def test_steering_joins_the_running_turn_and_ends_with_it(embedded, script):
    script.add([gate := Gate(), call("run_python", code="1")], "In euros.")
    session = wuu.session(approve="all")
    first = session.send("Add up", wait=False)
    gate.wait_until_reached()
    steering = session.send("Use euros", if_running="steer", wait=False)
    gate.open()
    assert steering.wait().text == first.wait().text == "In euros."
    assert [each.output for each in steering.tool_calls] == ["1"]
    assert "Use euros" in text_of(script.requests[1].messages[-1].content)


@pytest.mark.parametrize("approve", ["all", "ask"])
def test_a_notebook_runs_under_nbclient_and_converts(env, script, tmp_path, approve):
    from nbclient import NotebookClient
    from nbconvert import HTMLExporter

    answer = "**Done** <script>boo()</script> ![x](http://other.invalid/x.png)"
    script.add(call("run_python", code=PLOT + "import asyncio; await asyncio.sleep(0)"), answer)
    cell = f"import wuu_jupyter as wuu\nSALES = {SALES}\nwuu.session({approve=}).send('Plot')"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)])
    NotebookClient(notebook, kernel_name="python3").execute(env=env, cwd=str(tmp_path))
    page = HTMLExporter(template_name="basic").from_notebook_node(notebook)[0]
    assert page.count("<strong>Done</strong>") == 1
    assert "<script>boo" not in page
    assert 'src="http://other.invalid' not in page
    assert page.count("data:image/png") == (approve == "all")
    assert ("ApprovalWarning" in page) == (approve == "ask")


def test_a_terminal_shows_all_that_will_run_and_ctrl_c_stops_it(env, script, tmp_path):
    code = "import time; open('began', 'w').close(); time.sleep(600)  # \x1b[2K\u202e"
    script.add(call("run_python", code=code))
    arguments = ["-m", "wuu_jupyter", "ask", "Go", "--session", "t"]
    terminal = pexpect.spawn(sys.executable, arguments, env=env, encoding="utf-8", timeout=60)
    terminal.expect_exact(r"# \x1b[2K\u202e")
    terminal.expect_exact("Allow run_python?")
    terminal.sendline("y")
    eventually((tmp_path / "began").exists)
    terminal.sendintr()
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert terminal.exitstatus == 130
    assert "Traceback" not in terminal.before
    assert '"interrupted"' in command(env, "sessions", "export", "t", "--format=jsonl").stdout


def test_a_script_killed_in_a_tool_does_not_repeat_it(env, script, tmp_path):
    source = """
import os, wuu_jupyter as wuu
def charge() -> None:
    with open("charges", "a") as file: file.write("x")
    os.kill(os.getpid(), 9)
turn = wuu.session("pay", tools=[charge]).send("Pay", request_id="once")
print(turn.state, turn.tool_calls[0].outcome)
"""
    script.add(call("charge"), "I will check.")
    runs = [
        subprocess.run([sys.executable, "-c", source], env=env, capture_output=True, text=True)
        for _ in range(2)
    ]
    assert (runs[1].stdout, runs[1].stderr) == ("completed unknown\n", "")
    assert (tmp_path / "charges").read_text() == "x"


def test_the_command_answers_warns_and_lists(env, script):
    script.add(call("run_python", code="1"), "I may not.")
    asked = command(env, "ask", "Go", "--session", "one")
    assert asked.stdout == "I may not.\n"
    assert "--approve all" in asked.stderr
    assert [each["name"] for each in json.loads(command(env, "sessions", "--json").stdout)] == [
        "one"
    ]


def test_with_no_model_the_command_says_what_to_set(env, tmp_path):
    asked = command(isolated_environment(tmp_path), "ask", "Hi")
    assert asked.returncode == 1
    assert "ANTHROPIC_API_KEY" in asked.stderr
    assert "Traceback" not in asked.stderr


def test_the_command_manages_sessions_and_overwrites_no_file(embedded, script, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, ["sessions", *arguments])

    script.add("Apricots.")
    wuu.session("old").send("Name a fruit")
    run("rename", "old", "new")
    assert "new" in run("search", "apricots").output
    assert run("export", "new", "-o", "talk.md").exit_code == 0
    assert "File exists" in run("export", "new", "--format=jsonl", "-o", "talk.md").output
    assert (tmp_path / "talk.md").read_text() == run("export", "new").output
    run("archive", "new")
    assert "new" in run("--archived").output
    assert run("delete", "new").exit_code == 1
    assert run("delete", "new", "--yes").exit_code == 0
    assert 'no session "new"' in run("export", "new").output


def test_an_embedded_notebook_asks_on_stdin_and_runs_code_between_cells(env, script, tmp_path):
    from jupyter_client.manager import run_kernel

    def run(code):
        reply = kernel.execute_interactive(
            code, allow_stdin=True, stdin_hook=lambda _: kernel.input("a"), timeout=60
        )
        assert reply["content"]["status"] == "ok"

    script.add(call("run_python", code="n = await asyncio.sleep(0, n + 1)"), "Done.")
    script.add([gate := Gate(), call("run_python", code="n += 1; open('ran', 'w').close()")], "Ok.")
    with run_kernel(env=env, cwd=str(tmp_path)) as kernel:
        run("import asyncio, wuu_jupyter as wuu; n = 0; s = wuu.session(); await s.asend('Go')")
        run("turn = s.send('Again', wait=False)")
        gate.open()
        eventually((tmp_path / "ran").exists)
        run("assert (turn.wait().text, n) == ('Ok.', 2)")


def test_only_text_is_sent_and_a_name_keeps_its_driver(embedded):
    session = wuu.session("kept", tools=None)
    with pytest.raises(wuu.InvalidRequest, match="must be text, not bytes"):
        session.send(b"hello")
    with pytest.raises(wuu.RequestConflict, match="Fork it"):
        wuu.session("kept", driver="single-turn")
    assert wuu.session("kept", model="anthropic:other").info().model == "anthropic:other"
