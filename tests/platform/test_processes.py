"""A plugin's process harms only itself, and does not outlive the host."""

import asyncio
import json
import os
import subprocess
import sys
import textwrap

import pytest

from tests.platform.packages import PROCESS, is_running, log_of, said, saying, states
from tests.support.server import eventually
from wuu_kernel import limits
from wuu_kernel.api import management as api
from wuu_kernel.errors import PluginError
from wuu_kernel.plugins import slot, supervisor
from wuu_kernel.records.content import text_of
from wuu_kernel.records.events import ToolFinished
from wuu_kernel.testing import FakeClock, TestHost, call

CRASHING = """
ctx.add_tool(lambda: os.getpid(), name="pid")

@ctx.tool
def crash():
    print("last words")
    os._exit(7)
"""

# The least that speaks the wire. ACTION is what its one tool does before it answers.
RAW = """
import json, sys, time
for line in sys.stdin:
    request, result = json.loads(line), None
    if request.get("method") == "guest.initialize":
        result = {"tools": [{"schema": {"name": "act", "description": "", "parameters": {}}}]}
    if request.get("method") == "guest.run_tool":
        ACTION
        result = {"content": [{"type": "text", "text": "acted"}]}
    if "id" in request and "method" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def raw(packages, action="pass", script=RAW, **runtime):
    runtime = {"command": "${WUU_PYTHON}", "args": ["-S", "raw.py"], **runtime}
    files = {"raw.py": script.replace("ACTION", action)}
    return packages.write("raw", None, files=files, runtime=runtime)


async def test_it_sees_only_the_listed_variables(host, packages, monkeypatch):
    for name in ("OPENAI_API_KEY", "UNRELATED", "WANTED"):
        monkeypatch.setenv(name, "value")
    runtime = {"env": {"GIVEN": "${WUU_WORKSPACE}"}, "passEnv": ["WANTED"]}
    body = "ctx.add_tool(lambda: dict(os.environ), name='say')"
    await host.install(packages.write("x", body, runtime=runtime))
    seen = json.loads(await said(host))
    assert (seen["WANTED"], seen["GIVEN"]) == ("value", str(host.root))
    assert "PATH" in seen
    assert not seen.keys() & {"OPENAI_API_KEY", "UNRELATED"}


async def test_a_crash_is_shown_and_restarted_with_back_off(tmp_path, packages, model):
    clock = FakeClock()
    async with TestHost(tmp_path, model, clock=clock, lease_seconds=1e6) as host:
        await host.install(packages.write("x", CRASHING, runtime=PROCESS))
        for delay in (0.25, 0.5):
            assert (await host.use("crash")).outcome == "unknown"
            info = await host.plugin("x")
            assert (info.state, info.generation) == ("failed", None)
            assert "no tool named 'pid'" in await said(host, "pid")
            assert await clock.wake_next() == pytest.approx(delay)
            await host.until_plugin("x", lambda info: info.state == "active")

        assert is_running(await said(host, "pid"))
        [diagnostic] = (await host.plugin("x")).diagnostics
        assert diagnostic == api.Diagnostic('The process of plugin "x" exited with code 7.', 2)
        assert await log_of(host, "x") == "last words\nlast words\n"


async def test_a_crashed_guard_stays_closed_until_the_user_acts(host, packages, monkeypatch):
    monkeypatch.setattr(slot, "RESTARTS", 0)
    await host.activate("kit", lambda ctx: ctx.add_tool(lambda: "ran", name="say"))
    guard = CRASHING + "ctx.hook(hooks.BEFORE_TOOL)(lambda call: None)"
    await host.install(packages.write("x", guard, runtime=PROCESS))
    await host.use("crash")
    assert "wuu plugin disable x" in await said(host)
    assert "wuu plugin enable x" in (await host.plugin("x")).reason

    await host.call(api.EnablePlugin("x"))
    assert await said(host) == "ran"


async def test_prints_and_floods_go_to_a_bounded_log(host, packages):
    body = """
    @ctx.tool
    def say():
        os.write(1, b"flood\\n" * 100_000)
        os.system("echo from a child")
        print('{"jsonrpc": "2.0", "id": 1, "result": "printed"}')
        return repr(sys.stdin.read())
    ctx.add_tool(lambda: "x" * 5_000_000, name="huge")
    """
    info = await host.install(packages.write("x", body, runtime=PROCESS))
    assert await said(host) == "''"
    assert "the limit is 4,194,304" in await said(host, "huge")
    while "printed" not in (log := await log_of(host, "x")):
        await asyncio.sleep(0.01)
    assert "flood\nfrom a child\n" in log
    assert len(log) <= 64 * limits.KIB
    assert (await host.plugin("x")).generation == info.generation


async def test_stray_output_on_the_wire_is_a_diagnostic(host, packages):
    await host.install(raw(packages, "print('debugging\\n{ a: 1 }')"))
    assert await said(host, "act") == "acted"
    assert await log_of(host, "raw") == "debugging\n{ a: 1 }\n"
    assert "printed to stdout" in (await host.plugin("raw")).diagnostics[0].message


async def test_an_endless_flood_leaves_the_host_working(host, packages, model):
    flood = "[print('spam' * 9) for _ in iter(int, 1)]"
    await host.install(
        raw(
            packages,
            f"import threading; threading.Thread(target=lambda: {flood}).start(); continue",
        )
    )
    await host.activate("kit", lambda ctx: ctx.add_tool(lambda: "fine", name="say"))
    flooding = asyncio.create_task(host.use("act"))
    while "spam" not in await log_of(host, "raw"):
        await asyncio.sleep(0.01)
    model.script.clear()
    model.otherwise = "Done."
    assert await said(host) == "fine"
    await host.call(api.EnablePlugin("raw", False))
    assert (await flooding).outcome == "unknown"


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ("time.sleep(600)", "answered nothing for 1.5 s"),
        (
            "print('x' * 5_000_000, end='', flush=True); time.sleep(600)",
            "more than 4,194,304 bytes",
        ),
    ],
    ids=["hang", "long line"],
)
async def test_a_process_that_breaks_the_wire_is_replaced(host, packages, action, cause):
    first = await host.install(raw(packages, action, timeout=1.5))
    result = await host.use("act")
    assert (result.outcome, cause in text_of(result.content)) == ("unknown", True)
    await host.until_plugin("raw", lambda info: info.generation not in (None, first.generation))


async def test_a_candidate_that_cannot_start_says_why_and_is_not_kept(host, packages):
    refusal = (
        'print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "error": ERROR}), flush=True)'
    )
    refusing = RAW.replace('"guest.run_tool"', '"guest.start"').replace("ACTION", refusal)
    old = await host.install(raw(packages))
    for cause, options in {
        "exited with code 1.\nno database": {"script": "raise SystemExit('no database')"},
        "took over 0.3 s to set up": {"script": "import time; time.sleep(600)", "timeout": 0.3},
        "not on the PATH": {"command": "no-such-program"},
        "Not now": {"script": refusing.replace("ERROR", '{"code": 1, "message": "Not now"}')},
    }.items():
        with pytest.raises(PluginError, match=cause):
            await host.install(raw(packages, **options))
    assert (await host.plugin("raw")).generation == old.generation


async def test_a_slow_plugin_holds_up_no_other(tmp_path, packages, model, monkeypatch):
    go = tmp_path / "go"
    go.touch()
    slow = f"import os, time\nwhile not os.path.exists({str(go)!r}): time.sleep(0.01)\n{RAW}"
    async with TestHost(tmp_path, model) as host:
        await host.install(raw(packages, script=slow))
        await host.install(packages.write("quick", saying("quick")))
    go.unlink()

    monkeypatch.setattr(supervisor, "PATIENCE_SECONDS", 0.5)
    async with TestHost(tmp_path, model) as host:
        await host.until_plugin("quick", lambda info: info.state == "active")
        assert (await said(host), (await states(host))["raw"]) == ("quick", "starting")
        go.touch()
        await host.until_plugin("raw", lambda info: info.state == "active")


@pytest.mark.parametrize("ending", ["close", "SIGKILL"])
def test_no_process_outlives_the_host(tmp_path, packages, ending):
    stubborn = f"""
import os, signal, subprocess
signal.signal(signal.SIGTERM, signal.SIG_IGN)
child = subprocess.Popen(["sleep", "600"])
open({str(tmp_path / "pids")!r}, "w").write(f"{{os.getpid()}} {{child.pid}}")
{RAW}
time.sleep(600)
"""
    script = """
    import asyncio, pathlib, sys
    from wuu_kernel.testing import TestHost

    async def main():
        async with TestHost(pathlib.Path(sys.argv[1]), bundled=None) as host:
            await host.install(sys.argv[2])
            print("ready", flush=True)
            await asyncio.to_thread(input)
        print("closed", flush=True)
        input()

    asyncio.run(main())
    """
    argv = [sys.executable, "-c", textwrap.dedent(script), tmp_path, raw(packages, script=stubborn)]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as host:
        try:
            assert host.stdout.readline() == b"ready\n"
            pids = (tmp_path / "pids").read_text().split()
            assert all(map(is_running, pids))
            if ending == "close":
                host.stdin.write(b"\n")
                assert host.stdout.readline() == b"closed\n"
            else:
                host.kill()
            eventually(lambda: not any(map(is_running, pids)), timeout=10)
        finally:
            host.kill()


STUCK = """
import threading
free = threading.Event()
ctx.on_close(free.set)

@ctx.tool(read_only=True)
def hang() -> None:
    free.wait()

ctx.add_tool(lambda: "hi", name="say", read_only=True)
ctx.add_tool(lambda: next(iter(())), name="first", read_only=True)
"""


@pytest.mark.parametrize("kind", ["process", "inline"])
async def test_blocking_tools_that_hang_time_out_and_hold_up_no_other(host, packages, model, kind):
    await host.install(packages.write("x", STUCK, runtime={"kind": kind, "timeout": 2}))
    session = await host.create()
    model.add([call("hang")] * 8, "Done.")
    assert (await host.ask(session, "Go.")).state == "completed"
    results = [each.result for each in await host.logged(session, ToolFinished)]
    assert [each.outcome for each in results] == ["unknown"] * 8
    assert "hang answered nothing for 2 s" in text_of(results[0].content)
    assert await said(host) == "hi"
    assert "StopIteration" in await said(host, "first")


async def test_it_imports_what_the_host_can_but_not_the_workspace(host, packages, monkeypatch):
    library = packages.write("library", None, files={"shared.py": ""})
    (host.root / "cloned.py").write_text("")
    path = [os.environ.get("PYTHONPATH", ""), str(library), ".", ""]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(path))
    body = """
    from importlib.util import find_spec
    ctx.add_tool(lambda: [bool(find_spec(name)) for name in ("shared", "cloned")], name="say")
    """
    await host.install(packages.write("x", body, runtime=PROCESS))
    assert json.loads(await said(host)) == [True, False]


async def test_the_exit_code_is_told_though_a_child_keeps_the_log_open(host, packages):
    body = """
    import subprocess
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    ctx.add_tool(lambda: os._exit(7), name="say")
    """
    await host.install(packages.write("x", body, runtime=PROCESS))
    assert "exited with code 7" in await said(host)
