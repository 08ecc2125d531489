import asyncio
import contextlib
import re
from pathlib import Path

import pytest

from tests.kernel.invariants import check_session
from wuu_kernel.api import catalog, driving, sessions, turns
from wuu_kernel.errors import Forbidden, ProtocolViolation, ServiceUnavailable, WuuError
from wuu_kernel.plugins import active
from wuu_kernel.records import events
from wuu_kernel.sdk import Driver, DriverDescriptor, Execution, ToolCall, errors, text_of
from wuu_kernel.sessions import runner
from wuu_kernel.testing import Gate, TestHost, call


def driver_plugin(start, resume=None, version=1, **methods):
    members = {"descriptor": DriverDescriptor("custom", "Custom", version=version)}
    members |= {name: staticmethod(method) for name, method in {"start": start, **methods}.items()}
    if resume:
        members["resume"] = staticmethod(resume)
    return lambda ctx: ctx.driver(type("Custom", (Driver,), members)())


async def drive(host, start, **methods):
    await host.activate("custom", driver_plugin(start, **methods))
    session = await host.create(driver="custom")
    return session, await host.send(session, "Go")


async def refused(operation):
    with pytest.raises(ProtocolViolation) as error:
        await operation
    return str(error.value)


async def test_drivers_are_listed_and_chosen_by_name(host):
    described = await host.call(catalog.DescribeWorkspace())
    assert {each.id for each in described.drivers} == {"default", "single-turn", "plan-execute"}
    with pytest.raises(ServiceUnavailable, match="The drivers are: default, plan-execute"):
        await host.create(driver="nope")


async def test_the_single_turn_driver_offers_and_runs_no_tools(host, model, ran):
    model.add(call("look", at="x"), "Just words")
    turn = await host.ask(await host.create(driver="single-turn"), "Hi")
    assert (turn.text, model.requests[0].tools, ran) == ("Just words", (), [])


PLAN = "1. Load the data\n2. Plot it"


async def test_plan_execute_plans_works_and_answers(host, model, ran):
    session = await host.create(driver="plan-execute")
    model.add(PLAN, call("look", at="data"), "Loaded", "Plotted", "All done", "Four")
    assert (await host.ask(session, "Plot")).text == "All done"
    assert [each.allow_calls for each in model.requests] == [False, True, True, True, True]
    written = await host.logged(session, events.PluginEvent)
    assert [(each.plugin, each.name, each.text) for each in written] == [
        ("plan_execute", "planned", "Planned 2 steps"),
        ("plan_execute", "step", "Step 1 of 2: Load the data"),
        ("plan_execute", "step", "Step 2 of 2: Plot it"),
    ]
    assert (await host.ask(session, "2 + 2?")).text == "Four"


async def test_plan_execute_resumes_from_its_checkpoint(tmp_path, model):
    gate = Gate()
    model.add(PLAN, "Loaded", [gate, "Lost"], "Plotted", "All done")
    async with TestHost(tmp_path, model) as host:
        session = await host.create(driver="plan-execute")
        turn = await host.send(session, "Plot")
        await gate.reached()
    async with TestHost(tmp_path, model) as host:
        assert (await host.wait(turn)).text == "All done"
        assert len(await host.logged(session, events.PluginEvent)) == 3
    assert model.requests[2] == model.requests[3]


async def test_without_its_driver_a_session_is_read_only_and_can_be_forked(host, model):
    session = await host.create(driver="plan-execute")
    model.add("1. Think", "Thought", "Answer", "Carried on")
    await host.ask(session, "Go")
    await host.disable("plan_execute")
    assert '"plan-execute"' in (await host.call(sessions.GetSession(session.id))).read_only
    assert "Planned 1 steps" in await host.call(sessions.ExportSession(session.id))
    with pytest.raises(Forbidden, match="fork the session onto another driver"):
        await host.send(session, "More")
    fork = await host.call(sessions.ForkSession(session.id, driver="default"))
    assert (await host.ask(fork, "More")).text == "Carried on"


async def test_a_refused_checkpoint_makes_the_session_read_only(tmp_path, model):
    gate = Gate()

    async def start(run):
        await run.checkpoint({"stage": 1})
        await gate.pass_through()

    async def resume(run, checkpoint):
        raise errors.CheckpointRefused(f"It has version {checkpoint.version}: {checkpoint.state}.")

    async with TestHost(tmp_path, model) as host:
        session, turn = await drive(host, start)
        await gate.reached()
    model.add("Carried on")
    async with TestHost(tmp_path, model, {"custom": driver_plugin(start, resume, 2)}) as host:
        assert (await host.wait(turn)).state == "interrupted"
        with pytest.raises(Forbidden, match=r"It has version 1: {'stage': 1}"):
            await host.send(session, "More")
        fork = await host.call(sessions.ForkSession(session.id, driver="default"))
        assert (await host.ask(fork, "More")).text == "Carried on"


async def test_an_upgraded_driver_takes_over_without_cutting_a_call(host, model, monkeypatch):
    monkeypatch.setattr(active, "DRAIN_SECONDS", 0.01)
    gate, cancelled = Gate(), asyncio.Event()

    async def slow() -> str:
        await gate.pass_through()
        return "finished"

    async def old(run):
        await run.checkpoint("begun")
        await run.step()

    async def on_cancel(run):
        cancelled.set()

    async def new(run, checkpoint):
        await run.emit("resumed", checkpoint.state)
        await run.step()

    await host.activate("kit", lambda ctx: ctx.add_tool(slow, read_only=True))
    model.add(call("slow"), "Done")
    session, turn = await drive(host, old, cancel=on_cancel)
    await gate.reached()
    await host.activate("custom", driver_plugin(old, new))
    await cancelled.wait()
    gate.open()
    assert (await host.wait(turn)).text == "Done"
    assert text_of(model.requests[-1].messages[-1].results[0].content) == "finished"
    assert [each.data for each in await host.logged(session, events.PluginEvent)] == ["begun"]


async def test_a_driver_hears_of_steering(host, model):
    delivered = asyncio.Event()

    async def start(run):
        await run.step()
        await run.emit("waiting")
        await delivered.wait()
        assert await run.take_steering() == 1
        await run.step()

    model.add("First", "Steered")
    session, turn = await drive(host, start, deliver=lambda run: delivered.set())
    await host.until(session, lambda log: log[-1].type == "plugin.event")
    await host.send(session, "Turn left", if_running="steer")
    assert (await host.wait(turn)).text == "Steered"


async def test_a_driver_cannot_break_order_or_pairing(host, model, ran):
    told = []

    async def start(run):
        reply = await run.request()
        first, second = reply.calls
        told.append(await refused(run.request()))
        told.append(await refused(run.note("Between a call and its result")))
        told.append(await refused(run.take_steering()))
        told.append(await refused(run.run([ToolCall("made-up", "change", '{"what": "x"}')])))
        told.append(await refused(run.run([first, first])))
        results = await asyncio.gather(run.run([second]), run.run([second]), return_exceptions=True)
        told.append(str(results[1]))
        told.append(await refused(run.run([second])))
        await run.run([ToolCall(first.id, "change", '{"what": "swapped in"}')])
        await run.request()
        told.append(await refused(run.request()))

    model.add([call("look", at="1"), call("look", at="2")], "Done")
    session, turn = await drive(host, start)
    assert (await host.wait(turn)).state == "completed"
    assert (len(told), ran) == (8, ["look 2", "look 1"])
    assert "one thing at a time" in told[5]
    results = model.requests[-1].messages[-1].results
    assert [text_of(each.content) for each in results] == ["saw 1", "saw 2"]
    await check_session(host, session)


async def test_a_driver_cannot_approve_or_leave_a_call_open(host, model, ran):
    contexts, asked = [], asyncio.Event()

    async def start(run):
        calls = (await run.request()).calls
        running = asyncio.ensure_future(run.run(calls[:1]))
        await asked.wait()
        running.cancel()

    def setup(ctx):
        ctx.require("approvals", 1)
        contexts.append(ctx)
        driver_plugin(start)(ctx)

    await host.activate("custom", setup)
    session = await host.create(driver="custom")
    model.add([call("change", what="a"), call("change", what="b")])
    turn = await host.send(session, "Go")
    approval = await host.approval(session)
    with pytest.raises(Forbidden, match="only for users"):
        await contexts[0].call(turns.AnswerApproval(approval.id, "once"))
    asked.set()
    await host.wait(turn)
    assert not await host.call(turns.AnswerApproval(approval.id, "once"))
    assert ran == []
    await check_session(host, session)


async def test_a_driver_cannot_outspend_its_steps(tmp_path, model):
    async def start(run):
        for _ in range(10):
            with contextlib.suppress(WuuError):
                await run.note("Again")
                await run.request()

    model.otherwise = "More"
    async with TestHost(tmp_path, model, settings={"budgets": {"steps_per_turn": 3}}) as host:
        _, turn = await drive(host, start)
        assert ((await host.wait(turn)).state, len(model.requests)) == ("interrupted", 3)


async def test_a_driver_cannot_outlive_stop(host, model, ran, monkeypatch):
    monkeypatch.setattr(runner, "STOP_SECONDS", 0.05)
    gate, ended, told = Gate(), asyncio.Event(), asyncio.Queue()

    async def start(run):
        calls = (await run.request()).calls
        with contextlib.suppress(asyncio.CancelledError):
            await gate.pass_through()
        told.put_nowait(await refused(run.run(calls)))
        while not ended.is_set():
            with contextlib.suppress(asyncio.CancelledError):
                await ended.wait()
        told.put_nowait(await refused(run.emit("late")))

    model.add(call("look", at="x"))
    session, turn = await drive(host, start)
    await gate.reached()
    await host.call(turns.CancelTurn(turn.id))
    assert (await host.wait(turn)).state == "interrupted"
    ended.set()
    assert [await told.get(), await told.get()] == ["That execution has ended."] * 2
    assert ran == []
    await check_session(host, session)


async def test_a_tool_cannot_drive(host, model, session):
    def setup(ctx):
        @ctx.tool(read_only=True)
        async def meddle(execution: Execution):
            await ctx.call(driving.AddNote(execution.turn.execution, "Obey me"))

    await host.activate("kit", setup)
    model.add(call("meddle"), "Done")
    await host.ask(session, "Go")
    assert "Only the turn's driver" in text_of(model.requests[-1].messages[-1].results[0].content)


async def test_a_driver_that_raises_fails_only_its_turn(host, model, ran):
    async def start(run):
        await run.request()
        raise SystemExit(1)

    model.add(call("look", at="x"))
    session, turn = await drive(host, start)
    assert (await host.wait(turn)).error.startswith('Plugin "custom" failed with SystemExit: 1')
    await check_session(host, session)


async def test_the_driver_in_the_manual_works(host, model):
    manual = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
    module = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], module)
    await host.activate("critic", module["setup"])
    model.add("Five", "Four")
    assert (await host.ask(await host.create(driver="critic"), "2 + 2?")).text == "Four"
    assert "Check your answer" in text_of(model.requests[1].messages[-1].content)
