"""Swapping, draining and the activation plan."""

import asyncio
import gc
import json
import shutil
import sys
import threading
import tracemalloc

import psutil
import pytest

from tests.platform.packages import INLINE, PROCESS, said, saying, states
from wuu_kernel.api import hooks, sessions
from wuu_kernel.api import management as api
from wuu_kernel.errors import PluginError, StaleGeneration
from wuu_kernel.guest.context import Context
from wuu_kernel.plugins import active
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.records.content import ToolMessage, text_of
from wuu_kernel.records.events import ToolFinished
from wuu_kernel.testing import FakeClock, Gate, TestHost, call

BUSY = """
ballast = bytearray(1_000_000)
ctx.require("sessions", 1)
ctx.every(0.01, lambda: len(ballast))
ctx.spawn(asyncio.Event().wait)
ctx.hook(hooks.BEFORE_TOOL)(lambda call: None)
ctx.hook(hooks.TURN_COMPLETED, durable=True)(lambda event: None)
ctx.on("*")(lambda event: None)

@ctx.tool(read_only=True)
async def work():
    await asyncio.sleep(0.005)
    return "version VERSION"
"""


@pytest.mark.parametrize("runtime", [INLINE, PROCESS], ids=["inline", "process"])
async def test_a_failed_update_leaves_the_old_generation_running(host, packages, runtime):
    old = await host.install(packages.write("x", saying("old"), runtime=runtime))
    failures = {
        "1 / 0": r"ZeroDivisionError.*__init__.py, line 5",
        "sys.exit(4)": "SystemExit",
        "ctx.require('absent', 2)": "needs service absent v2",
        saying("new", "read_output"): '"compaction" and "x" both offer the tool "read_output"',
    }
    for body, cause in failures.items():
        with pytest.raises(PluginError, match=cause):
            await host.install(packages.write("x", body, runtime=runtime))
    info = await host.plugin("x")
    assert (info.generation, info.hash, info.reason) == (old.generation, old.hash, "")
    assert await said(host) == "old"


async def test_a_call_in_flight_ends_on_the_generation_that_began_it(host, model):
    gate, contexts, closed = Gate(), [], asyncio.Event()

    def old(ctx):
        contexts.append(ctx)
        ctx.on_close(closed.set)

        @ctx.tool(read_only=True)
        async def say():
            await gate.pass_through()
            await ctx.storage.put("still", "allowed")
            return "old"

    await host.activate("x", old)
    slow = asyncio.create_task(said(host))
    await gate.reached()
    await host.activate("x", lambda ctx: ctx.add_tool(lambda: "new", name="say"))
    assert not closed.is_set()
    gate.open()
    assert (await slow, await said(host)) == ("old", "new")

    await closed.wait()
    with pytest.raises(StaleGeneration):
        await contexts[0].call(sessions.ListSessions())
    with pytest.raises(StaleGeneration):
        contexts[0].prompt("rules", "Too late.")


@pytest.mark.parametrize("how", ["deadline", "disable"])
async def test_a_call_that_will_not_end_is_closed_as_unknown(host, monkeypatch, how):
    monkeypatch.setattr(active, "DRAIN_SECONDS", 0.05)
    gate = Gate()
    await host.activate("x", lambda ctx: ctx.add_tool(gate.pass_through, name="stuck"))
    stuck = asyncio.create_task(host.use("stuck"))
    await gate.reached()
    await (host.disable("x") if how == "disable" else host.activate("x", lambda ctx: None))
    assert (await stuck).outcome == "unknown"


async def test_a_guard_cannot_be_slipped_past_during_its_upgrade(host):
    gate = Gate()

    def slow(ctx):
        ctx.add_tool(lambda: "ran", name="say")
        ctx.hook(hooks.BEFORE_TOOL, priority=-1)(lambda call: gate.pass_through())

    def guard(ctx):
        ctx.hook(hooks.BEFORE_TOOL)(lambda call: hooks.Veto("No."))

    await host.activate("slow", slow)
    await host.activate("guard", guard)
    result = asyncio.create_task(host.use("say"))
    await gate.reached()
    await host.activate("guard", guard)
    gate.open()
    assert (await result).outcome == "denied"


async def census():
    """What is alive once the generations that were replaced have gone."""
    while sum(task.get_name().endswith("retiring x") for task in asyncio.all_tasks()):
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.1)
    gc.collect()
    objects = gc.get_objects()
    return {
        "tasks": sum("x" in task.get_name().split('"') for task in asyncio.all_tasks()),
        "generations": sum(type(each) is Generation and each.plugin == "x" for each in objects),
        "contexts": sum(type(each) is Context and each.id == "x" for each in objects),
        "modules": sum(name.startswith("wuu_generation_") for name in sys.modules),
        "processes": len(psutil.Process().children(recursive=True)),
        "pipe threads": sum("wuu pipe" in thread.name for thread in threading.enumerate()),
    }


async def test_100_swaps_under_load_fail_no_turn_and_leave_nothing(host, packages, model):
    def answer(request):
        model.requests.clear()
        return "Done." if isinstance(request.messages[-1], ToolMessage) else call("work")

    async def keep_asking():
        while swapping:
            session = await host.create()
            turn = await host.ask(session, "Work.")
            [finished] = await host.logged(session, ToolFinished)
            assert (turn.state, finished.result.outcome) == ("completed", "ok"), turn.error
            versions.add(text_of(finished.result.content))

    async def swap(version, runtime=INLINE):
        await host.install(
            packages.write("x", BUSY.replace("VERSION", str(version)), runtime=runtime)
        )

    model.otherwise, versions, swapping = answer, set(), True
    await swap(0, PROCESS)
    await swap(0)
    before, all_tasks = await census(), len(asyncio.all_tasks())
    tracemalloc.start()
    load = asyncio.gather(keep_asking(), keep_asking())
    try:
        for version in range(1, 101):
            await swap(version, PROCESS if version % 10 == 5 else INLINE)
        swapping = False
        await load
        after = await census()
        grown = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()

    assert len(versions) > 10
    assert after == before
    assert len(asyncio.all_tasks()) <= all_tasks + 4
    assert grown < 8_000_000  # Each generation that stayed would hold 1 MB.
    subscribers = "SELECT count(*) FROM subscribers WHERE plugin = 'x'"
    assert await host.host.store.read(lambda tx: tx.value(subscribers)) == 1


async def test_requirements_order_plugins_and_hold_back_their_dependants(host, packages):
    started = []
    await host.activate(
        "watcher",
        lambda ctx: ctx.hook(hooks.PLUGIN_LIFECYCLE)(
            lambda e: started.append((e.plugin, e.change))
        ),
    )
    await host.install(packages.write("a", requires=["b"]))
    info = await host.install(packages.write("b", requires=["c"]))
    assert (info.state, info.reason) == (
        "inactive",
        'Plugin "b" needs plugin "c". Install it first.',
    )

    await host.install(packages.write("c"))
    assert set((await states(host)).values()) == {"active"}
    await host.call(api.EnablePlugin("c", False))
    assert await states(host) == {"a": "inactive", "b": "inactive", "c": "disabled"}
    assert (await host.plugin("b")).reason.endswith("Enable it with: wuu plugin enable c")
    while len(started) < 7:
        await asyncio.sleep(0.01)
    assert started[1:] == [
        *((id, "activated") for id in "cba"),
        *((id, "deactivated") for id in "abc"),
    ]


async def test_breaks_and_cycles_are_refused_and_conflicts_warn(host, packages):
    await host.install(packages.write("a", breaks=["b"], conflicts=["c"]))
    with pytest.raises(PluginError, match='"a" breaks "b"'):
        await host.install(packages.write("b"))
    info = await host.install(packages.write("c", requires=["a"]))
    assert [each.message for each in info.diagnostics] == ['"a" conflicts with "c".']
    with pytest.raises(PluginError, match="require each other"):
        await host.install(packages.write("a", requires=["c"]))
    assert await states(host) == {"a": "active", "c": "active"}


async def test_a_replacement_takes_over_in_one_step_and_gives_back(host, packages):
    old = await host.install(packages.write("plain", saying("plain")))
    with pytest.raises(PluginError):
        await host.install(packages.write("safe", "1 / 0", replaces=["plain"]))
    assert (await host.plugin("plain")).generation == old.generation

    await host.install(packages.write("safe", saying("safe"), replaces=["plain"]))
    assert (await said(host), (await host.plugin("plain")).state) == ("safe", "inactive")
    await host.call(api.UninstallPlugin("safe"))
    assert await said(host) == "plain"


async def test_a_plugin_is_enabled_for_one_workspace_or_for_all(host, packages, tmp_path):
    (tmp_path / "other/.wuu").mkdir(parents=True)

    async def both():
        paths = ("", str(tmp_path / "other"))
        return [(await host.call(api.InspectPlugin("x", path))).info.state for path in paths]

    await host.install(packages.write("x", default_enabled=False))
    assert await both() == ["disabled", "disabled"]
    await host.call(api.EnablePlugin("x", True, "workspace"))
    assert await both() == ["active", "disabled"]
    await host.call(api.EnablePlugin("x", True))
    await host.call(api.EnablePlugin("x", False, "workspace"))
    assert await both() == ["disabled", "active"]
    with pytest.raises(PluginError, match="ZeroDivisionError"):
        await host.install(packages.write("x", "1 / 0"))


async def test_another_host_follows_by_itself(host, packages, tmp_path):
    async with TestHost(tmp_path) as other:
        await host.install(packages.write("x"))
        await other.until_plugin("x", lambda info: info.state == "active")
        await host.call(api.EnablePlugin("x", False))
        await other.until_plugin("x", lambda info: info.state == "disabled")


async def test_timers_run_on_one_host_and_end_with_their_plugin(tmp_path):
    clock, ticks, ticked = FakeClock(), [], asyncio.Event()

    def ticking(name):
        async def tick():
            ticks.append(name)
            ticked.set()
            raise ValueError("A failure must not stop the timer.")

        return lambda ctx: ctx.every(5, tick)

    async with (
        TestHost(tmp_path, clock=clock, plugins={"x": ticking("first")}) as first,
        TestHost(tmp_path, clock=clock, plugins={"x": ticking("second")}),
    ):
        for _ in range(2):
            ticked.clear()
            while not ticked.is_set():
                await clock.wake_next()
                await asyncio.sleep(0)
        await first.disable("x")
        count = len(ticks)
        await clock.wake_next()
        await first.create()
        assert (set(ticks), len(ticks)) == ({"first"}, count)


@pytest.mark.parametrize("kind", ["inline", "process"])
async def test_bundled_plugins_work_as_third_parties(host, model, tmp_path, kind):
    for id in ("loop", "prompt", "compaction"):
        folder = shutil.copytree(host.host.config.bundled / id, tmp_path / id)
        manifest = json.loads((folder / "plugin.json").read_text())
        manifest |= {"id": f"my-{id}", "runtime": {"kind": kind}, "replaces": [id]}
        (folder / "plugin.json").write_text(json.dumps(manifest))
        assert (await host.install(folder)).state == "active"
        assert (await host.plugin(id)).state == "inactive"

    result = await host.use("read_output", {"call": "none"})
    assert result.outcome == "error"
    assert "no tool named" not in text_of(result.content)
    assert "<rules>" in model.requests[0].system


async def test_a_bundled_plugin_that_cannot_be_imported_fails_alone(
    tmp_path, packages, monkeypatch
):
    bundled = tmp_path / "shipped_plugins"
    packages.write("good", at=bundled / "good")
    (packages.write("bad", at=bundled / "bad") / "__init__.py").write_text("import absent")
    monkeypatch.syspath_prepend(tmp_path)
    async with TestHost(tmp_path, bundled=bundled) as host:
        assert (await host.plugin("good")).state == "active"
        assert "No module named 'absent'" in (await host.plugin("bad")).reason
