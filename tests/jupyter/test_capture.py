"""What the agent's code may do in the caller's process, and what the model sees of it."""

import sys

import nbformat
import pytest
from nbclient import NotebookClient

import wuu_jupyter as wuu
from tests.support.server import eventually
from wuu_kernel.testing import call

FORK = """child = multiprocessing.get_context("fork").Process(target=print, args=["forked"])
child.start()
child.join()"""


def run(script, code):
    script.add(call("run_python", code=f"import multiprocessing, os, subprocess, sys\n{code}"), ".")
    (ran,) = wuu.session(approve="all").send("Go").tool_calls
    return ran.output.strip()


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("print(1)\nsubprocess.run(['echo', 'é'])\nprint(3)", "1\né\n3"),
        ("os.system('echo out; echo err >&2; exit 3')", "out\nerr\n768"),
        ("subprocess.call(['echo', 'passed'], stdout=sys.stdout)", "passed\n0"),
        ("subprocess.check_output(['echo', 'kept'])", "b'kept\\n'"),
        ("subprocess.call('head -c 3000 /dev/zero | tr -c x x', shell=True);", "x" * 3000),
        ("subprocess.call('cat')", "0"),
        (FORK, "forked"),
        ("sys.stdout.buffer.write('é'.encode());", "é"),
    ],
    ids=["in order", "system", "stdout", "own pipe", "no newline", "no input", "fork", "bytes"],
)
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_the_model_sees_what_child_processes_write(embedded, script, code, output):
    assert run(script, code) == output


def test_a_child_may_write_more_than_a_pipe_holds(embedded, script):
    assert run(script, "os.system('seq 100000');").endswith("99999\n100000")


def test_a_child_that_outlives_the_code_writes_to_the_caller(embedded, script, tmp_path, capfd):
    run(script, "os.mkfifo('go')\nos.system('cat go &')")
    (tmp_path / "go").write_text("late")
    eventually(lambda: "late" in capfd.readouterr().out)


def test_the_callers_streams_stay_open(embedded, script, monkeypatch, tmp_path):
    with (tmp_path / "typed").open("w+") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert "SystemExit" in run(script, "sys.stdout.close()\nexit()")
        assert (stdin.closed, sys.stdout.closed) == (False, False)


def test_exit_ends_the_code_and_spares_the_notebook_kernel(env, script):
    script.add(call("run_python", code="exit()\nkept = False"), "Done.")
    ask = "import wuu_jupyter as wuu\nkept = True\nwuu.session(approve='all').send('Go');"
    cells = [nbformat.v4.new_code_cell(source) for source in (ask, "assert kept")]
    NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute(env=env)
