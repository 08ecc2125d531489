import asyncio
import time

import pytest

from tests.kernel.invariants import check_session
from wuu_kernel.api import sessions, turns
from wuu_kernel.records import events
from wuu_kernel.sdk import text_of
from wuu_kernel.sessions import liveness
from wuu_kernel.testing import FakeClock, Gate, ScriptedModel, TestHost, call


@pytest.fixture
async def other(tmp_path, host):
    async with TestHost(tmp_path, ScriptedModel(otherwise="From the other host")) as other:
        yield other


@pytest.fixture
async def running(host, model, session):
    gate = Gate()
    model.add([gate, "From the first host"])
    turn = await host.send(session, "First")
    await gate.reached()
    return turn, gate


async def test_a_send_from_another_host_waits_its_turn(host, other, session, running):
    await other.call(sessions.Watch(session.id))
    second = await other.send(session, "Second")
    await other.host.scheduler.sweep()
    assert (second.state, other.model.requests) == ("queued", [])
    running[1].open()
    assert (await host.wait(second)).text == "From the other host"
    assert text_of(other.model.requests[0].messages[1].parts) == "From the first host"

    host.model.add("Third answer")
    await host.ask(session, "Third")
    assert text_of(host.model.requests[-1].messages[3].parts) == "From the other host"
    log = await check_session(host, session)
    await other.client.until(lambda: len(other.client.events) >= len(log))
    assert other.client.events == log


async def test_a_cancel_reaches_the_other_host(other, running):
    await other.call(turns.CancelTurn(running[0].id))
    assert (await other.wait(running[0])).state == "interrupted"


async def test_steering_and_approval_reach_the_other_host(host, other, model, session, ran):
    model.add(call("change", what="a"), "Steered")
    turn = await host.send(session, "Go")
    approval = await other.approval(session)
    steering = await other.send(session, "In euros", if_running="steer")
    await other.call(turns.AnswerApproval(approval.id, "once"))
    steering = await other.wait(steering)
    assert (steering.joined, steering.text, ran) == (turn.id, "Steered", ["change a"])


async def test_two_hosts_under_load_never_run_one_session_at_once(host, other, model, session):
    model.otherwise = "From the first host"
    sent = await asyncio.gather(*((host, other)[n % 2].send(session, str(n)) for n in range(20)))
    ended = [await host.wait(turn) for turn in sent]
    assert {turn.state for turn in ended} == {"completed"}
    assert len(model.requests) + len(other.model.requests) == 20
    await check_session(host, session)


async def test_an_embedded_host_serves_only_what_it_opened(tmp_path, model):
    async with TestHost(tmp_path, ScriptedModel(otherwise=[Gate()])) as server:
        left, opened = await server.create(), await server.create()
        waiting = [await server.send(each, "Hi") for each in (left, opened)]
    model.otherwise = "Resumed"
    async with TestHost(tmp_path, model, server=False) as embedded:
        await embedded.client.attach(opened)
        assert (await embedded.wait(waiting[1])).text == "Resumed"
        await embedded.host.scheduler.sweep()
        assert (await embedded.call(turns.GetTurn(waiting[0].id))).state == "running"
    assert len(model.requests) == 1


def lent() -> str:
    return "from the caller"


async def leave_a_callers_turn(folder):
    async with TestHost(folder, ScriptedModel([Gate()]), server=False) as script:
        session = await script.create()
        handle = await script.client.attach(session, lent)
        return session, await script.send(session, "Go", handle=handle)


async def test_a_turn_waits_for_its_caller_to_return(tmp_path, model):
    session, turn = await leave_a_callers_turn(tmp_path)
    model.add(call("lent"), "Done")
    async with TestHost(tmp_path, model, server=False) as script:
        await script.client.attach(session, lent)
        assert (await script.wait(turn)).state == "completed"
    assert text_of(model.requests[-1].messages[-1].results[0].content) == "from the caller"


@pytest.mark.parametrize("server", [True, False])
async def test_nobody_else_runs_a_turn_that_needs_its_caller(tmp_path, model, server):
    session, turn = await leave_a_callers_turn(tmp_path)
    async with TestHost(tmp_path, model, server=server) as host:
        await host.client.attach(session)
        turn = await host.wait(turn)
    assert (turn.state, model.requests) == ("interrupted", [])
    assert "has gone" in turn.error


async def test_a_silent_caller_keeps_its_turn_until_the_session_is_wanted(tmp_path, monkeypatch):
    monkeypatch.setattr(liveness, "GRACE_SECONDS", 0)
    later, gate = FakeClock(time.time() + 3600), Gate()
    async with TestHost(tmp_path, ScriptedModel([gate]), server=False) as script:
        session = await script.create()
        turn = await script.send(session, "Go", handle=await script.client.attach(session))
        await gate.reached()
        async with TestHost(tmp_path, ScriptedModel("Mine now"), clock=later) as server:
            await server.host.scheduler.sweep()
            assert (await server.call(turns.GetTurn(turn.id))).state == "running"
            assert (await server.ask(session, "Hello?")).text == "Mine now"
            assert (await script.wait(turn)).state == "interrupted"
            await check_session(server, session)


async def test_a_closed_connection_ends_only_the_turns_that_need_it(host, model):
    gate, tab, script = Gate(), host.connect(), host.connect()
    model.otherwise = [gate, "Done"]
    watched, called = await host.create(), await host.create()
    from_tab = await tab.call(sessions.Send(watched.id, "Hi"))
    handle = await script.attach(called)
    from_script = [await script.call(sessions.Send(called.id, t, handle=handle)) for t in "ab"]
    tab.close()
    script.close()
    assert [(await host.wait(turn)).state for turn in from_script] == ["interrupted"] * 2
    gate.open()
    assert (await host.wait(from_tab)).state == "completed"


async def test_a_client_resumes_from_any_event_with_no_gap_or_duplicate(host, model, session, ran):
    model.add(*[call("look", at=str(n)) for n in range(30)], "Done")
    turn = await host.send(session, "Go")
    seen = []
    while not any(isinstance(event.body, events.TurnEnded) for event in seen):
        client = host.connect()
        await client.call(sessions.Watch(session.id, after=len(seen)))
        await client.until(lambda client=client: client.events)
        client.close()
        seen += client.events[:3]
    await host.wait(turn)
    assert seen == await host.events(session)


async def test_a_page_holds_whole_turns(host, model, session):
    model.otherwise = "Answer"
    sent = [await host.ask(session, str(number)) for number in range(5)]
    after = await host.call(sessions.FindPage(session.id, turns=2))
    earlier = await host.call(sessions.FindPage(session.id, turns=2, before=after))
    assert (after, earlier) == (sent[3].seq - 1, sent[1].seq - 1)
    assert await host.call(sessions.FindPage(session.id, turns=2, before=earlier)) == 0


async def test_a_watcher_hears_of_a_deletion_on_another_host(host, other, session):
    await other.call(sessions.Watch(session.id))
    await host.call(sessions.DeleteSession(session.id))
    await other.client.until(
        lambda: any(getattr(each, "deleted", 0) for each in other.client.heard)
    )
