import asyncio
import os
import shutil
import subprocess
import sys
import tracemalloc
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from wuu_kernel.api import client, management, sessions, turns
from wuu_kernel.testing import TestHost

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The commands are for bash")

SANDBOX = Path(__file__).parents[3] / "plugins" / "examples" / "sandbox"

# One child ignores SIGTERM, and the other leaves the process group.
FAMILY = "(trap '' TERM; exec sleep 600) & a=$!; set -m; sleep 600 & echo $$ $a $! ready; wait"


async def assert_gone(text):
    def is_alive(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE

    pids = [int(word) for word in text.splitlines()[0].split() if word.isdigit()]
    assert pids
    async with asyncio.timeout(10):
        while any(map(is_alive, pids)):
            await asyncio.sleep(0.01)


async def start_family(agent):
    def streamed():
        heard = (each for each in agent.host.client.heard if isinstance(each, client.Streamed))
        return "".join(part.text for each in heard for part in each.deltas if part.kind == "output")

    await agent.host.call(sessions.Watch(agent.session.id))
    await agent.start("run_shell", command=FAMILY)
    await agent.host.client.until(lambda: "ready" in streamed())
    return streamed()


async def test_a_command_asks_even_where_edits_do_not(host, agent_on):
    agent = await agent_on(host, "edit")
    approval = await agent.ask("run_shell", command="pwd; echo no >&2; exit 3")
    assert (approval.preview.text, approval.preview.language) == (
        "pwd; echo no >&2; exit 3",
        "bash",
    )
    assert await agent.answer() == ("error", f"{agent.root}\nno\n[Exit status 3]")


async def test_there_is_no_input_and_output_is_as_a_terminal_leaves_it(agent):
    command = r"cat; printf '\033[31m10%%\r100%%\033[0m\r\n\377'"
    assert await agent.ok("run_shell", command=command) == "100%\n\ufffd"


async def test_bad_commands_are_refused_before_anyone_is_asked(asking):
    assert "NUL" in await asking.fails("run_shell", command="a\0")
    assert "seconds" in await asking.fails("run_shell", command="true", timeout=0)
    assert "100,000 bytes" in await asking.fails("run_shell", command="#" * 100_001)


async def test_keys_and_tokens_are_not_inherited(tmp_path, monkeypatch, agent_on):
    withheld = """OPENAI_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_CUSTOM_HEADERS OLLAMA_API_KEY
        JUPYTER_TOKEN JUPYTER_TOKEN_FILE JUPYTERHUB_API_TOKEN JPY_API_TOKEN WUU_SERVER_INFO"""
    for name in (*withheld.split(), "GH_TOKEN", "TOKENIZERS_PARALLELISM"):
        monkeypatch.setenv(name, "marker")
    settings = {"plugins": {"processes": {"options": {"pass_env": ["GH_TOKEN"]}}}}
    async with TestHost(tmp_path, settings=settings) as host:
        shown = await (await agent_on(host)).ok("run_shell", command="env | grep =marker$ | sort")
    assert shown == "GH_TOKEN=marker\nTOKENIZERS_PARALLELISM=marker"


async def test_a_time_out_ends_every_process(agent):
    text = await agent.fails("run_shell", command=FAMILY, timeout=1)
    assert "Timed out after 1 s" in text
    await assert_gone(text)


async def test_a_command_that_times_out_can_clean_up(agent):
    command = "trap 'mv lock released' TERM; touch lock; sleep 600 & wait"
    await agent.fails("run_shell", command=command, timeout=1)
    assert (agent.root / "released").exists()


async def test_output_streams_and_stop_ends_every_process(agent):
    streamed = await start_family(agent)
    await agent.host.call(turns.CancelTurn(agent.turn.id))
    outcome, text = await agent.finish()
    assert outcome == "interrupted"
    assert "ready" in text
    await assert_gone(streamed)


async def test_shutting_down_ends_every_process(tmp_path, agent_on):
    async with TestHost(tmp_path) as host:
        streamed = await start_family(await agent_on(host))
    await assert_gone(streamed)


async def test_a_killed_host_takes_its_command_along(tmp_path):
    program = """
import asyncio, pathlib, sys
from wuu_kernel.testing import ScriptedModel, TestHost, call
async def main():
    model = ScriptedModel(call("run_shell", command="sleep 600 & echo $$ $! > ../pids; wait"))
    async with TestHost(pathlib.Path(sys.argv[1]), model) as host:
        await host.ask(await host.create(mode="all"), "Go")
asyncio.run(main())
"""
    os.mkfifo(tmp_path / "pids")
    with subprocess.Popen([sys.executable, "-c", program, tmp_path]) as host:
        try:
            pids = (tmp_path / "pids").read_text()
        finally:
            host.kill()
    await assert_gone(pids)


async def test_a_background_job_ends_with_its_command(agent):
    await assert_gone(await agent.ok("run_shell", command="sleep 600 & echo $!"))


async def test_a_flood_of_output_takes_little_memory(agent):
    tracemalloc.start()
    try:
        command = "echo first; head -c 100000000 /dev/zero | tr '\\0' x; echo; echo last"
        text = await agent.ok("run_shell", command=command)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (text[:6], text[-5:]) == ("first\n", "\nlast")
    assert peak < 20_000_000


async def test_the_loop_is_not_asked_to_start_processes(agent, monkeypatch):
    # As on the selector loop that Jupyter uses on Windows.
    for name in ("subprocess_exec", "subprocess_shell", "add_reader"):
        monkeypatch.setattr(asyncio.get_running_loop(), name, None)
    assert await agent.ok("run_shell", command="echo hi") == "hi"
    monkeypatch.undo()


def can_sandbox():
    probe = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return shutil.which("bwrap") and not subprocess.run(probe, capture_output=True).returncode


@pytest.mark.skipif(not can_sandbox(), reason="bwrap is missing, or namespaces are refused")
async def test_the_example_sandbox_replaces_the_shell(tmp_path, agent_on):
    (tmp_path / "outside.txt").write_text("private")
    async with TestHost(tmp_path) as host:
        preview = await host.call(management.PreviewSource(str(SANDBOX)))
        await host.call(management.InstallPlugin(str(SANDBOX), preview.hash, "full"))
        agent = await agent_on(host)
        await agent.ok("run_shell", command=f"{sys.executable} -c 'print(6 * 7)' > made.txt")
        assert (host.root / "made.txt").read_text() == "42\n"
        for path in ("../outside.txt", host.home / "settings.json"):
            assert "No such file" in await agent.fails("run_shell", command=f"cat {path}")
        assert "Read-only" in await agent.fails("run_shell", command="touch .wuu/plugin.py")
        network = await agent.ok("run_shell", command="readlink /proc/self/ns/net")
        assert network != str(Path("/proc/self/ns/net").readlink())
        assert "Timed out" in await agent.fails("run_shell", command="sleep 600", timeout=0.2)
