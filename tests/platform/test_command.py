"""`wuu plugin` and `@wuu.plugin`, beside a real Jupyter server."""

import json
import subprocess
import sys

import pytest

from tests.platform.packages import saying
from tests.support.kernel import Notebook
from tests.support.server import eventually, isolated_environment
from wuu_kernel.testing import call

WUU = [sys.executable, "-m", "wuu_jupyter", "plugin"]


def run(cwd, env, *arguments, code=0):
    done = subprocess.run(
        [*WUU, *arguments], cwd=cwd, env=env, input="", capture_output=True, text=True
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def server(start_jupyter):
    with start_jupyter() as server:
        yield server


def test_with_no_server_a_plugin_is_made_packed_tried_and_kept(tmp_path):
    def wuu(*arguments, code=0):
        env = isolated_environment(tmp_path) | {"WUU_MODEL": "paid:model"}
        return run(tmp_path, env, *arguments, code=code)

    wuu("create", "words")
    assert "1 passed" in wuu("test", "words")
    assert "is valid" in wuu("validate", "words")
    hash = wuu("pack", "words").split()[-1].rstrip(".")
    prompt = wuu("install", "words-0.1.0.zip", code=1)
    assert hash in prompt
    assert "in its own process" in prompt
    assert "words is active" in wuu("install", "words", "--yes")
    (tmp_path / "words/__init__.py").write_text("1 / 0")
    assert "ZeroDivisionError" in wuu("update", "words", code=1)
    [listed] = [each for each in json.loads(wuu("list", "--json")) if each["id"] == "words"]
    assert (listed["state"], listed["hash"]) == ("active", hash)


def test_dev_swaps_in_the_running_server_and_keeps_the_last_good(server, packages):
    def tools():
        details = json.loads(run(server.root, server.env, "inspect", "live", "--json"))
        return [tool["schema"]["name"] for tool in details["declaration"]["tools"]]

    def read_until(text):
        assert any(text in line for line in dev.stdout)

    marking = "open(ctx.workspace / 'pid', 'w').write(str(os.getpid()))\n"
    folder = packages.write("live", marking + saying("hi", "one"))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(
        [*WUU, "dev", folder, "-y"], cwd=server.root, env=server.env, **pipes
    ) as dev:
        try:
            read_until("Watching")
            assert (server.root / "pid").read_text() == str(server.process.pid)
            packages.write("live", saying("hi", "two"))
            read_until("live is active")
            packages.write("live", "1 / 0")
            read_until("The last good version runs on")
        finally:
            dev.kill()
    assert tools() == ["two"]
    assert "live is disabled" in run(server.root, server.env, "disable", "live")
    assert "uninstalled" in run(server.root, server.env, "uninstall", "live")


CELL = """
import wuu_jupyter as wuu
word = {word!r}

@wuu.plugin
def words(ctx):
    ctx.add_tool(lambda: word + {suffix!r}, name="say", read_only=True)
    {more}
"""
ASK = "import wuu_jupyter as wuu; print('<' + wuu.session().send('Go.').tool_calls[0].output)"


def test_a_cell_plugin_is_swapped_kept_to_its_notebook_and_goes_with_it(server, script):
    def said(notebook):
        script.add(call("say"), "Done.")
        return notebook.run(ASK).partition("<")[2]

    def defined():
        listed = json.loads(run(server.root, server.env, "list", "--json"))
        return [each["id"] for each in listed if each["kind"] == "cell"]

    mine, other = Notebook(server, "mine.ipynb"), Notebook(server, "other.ipynb")
    mine.run(CELL.format(word="one", suffix=".", more=""))
    assert said(mine) == "one."
    mine.run(CELL.format(word="two", suffix="!", more=""))
    failed = mine.finish(mine.start(CELL.format(word="two", suffix="?", more="1 / 0")))
    assert any("ZeroDivisionError" in content.get("evalue", "") for content in failed)
    assert said(mine) == "two!"
    assert "no tool named 'say'" in said(other)

    assert defined() == ["words"]
    mine.control("restart")
    eventually(lambda: defined() == [])
    mine.close()
    other.close()
