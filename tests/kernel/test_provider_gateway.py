import asyncio

import pytest

from tests.kernel.invariants import check_session
from wuu_kernel.api import client, hooks, sessions, turns
from wuu_kernel.records import events
from wuu_kernel.sdk import Image, ProviderError, Reply, Text, Usage
from wuu_kernel.testing import FakeClock, Gate, TestHost, call


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
async def host(tmp_path, model, clock):
    budgets = {"steps_per_turn": 4, "unattended_tokens_per_day": 10_000}
    async with TestHost(tmp_path, model, settings={"budgets": budgets}, clock=clock) as host:
        yield host


def busy(retry_after=None):
    return ProviderError("The server is busy.", "transient", retry_after)


def costing(tokens):
    return Reply((Text("ok"),), usage=Usage(tokens - 100, 100, cost=0.25))


async def test_a_retry_waits_as_told_shows_and_drops_the_partial_reply(host, model, session, clock):
    model.add(["Half an", call("look", at="x"), busy(retry_after=17)], "Whole answer")
    turn = await host.send(session, "Hi")
    await host.until(session, lambda log: log[-1].type == "step.failed")
    [failed] = await host.logged(session, events.StepFailed)
    assert (failed.error, failed.retry_at) == ("The server is busy.", clock.now() + 17)
    assert await clock.wake_next() == 17
    assert (await host.wait(turn)).text == "Whole answer"
    assert model.requests[0] == model.requests[1]
    await check_session(host, session)


async def test_retries_back_off_and_end(host, model, session, clock):
    model.otherwise = busy()
    turn = await host.send(session, "Hi")
    waits = [await clock.wake_next() for _ in range(4)]
    turn = await host.wait(turn)
    assert (turn.state, len(model.requests)) == ("failed", 5)
    assert turn.error == "The server is busy. Try again shortly."
    assert waits == sorted(waits)
    assert 3 <= waits[-1] <= 4


async def test_stop_ends_the_wait_for_a_retry(host, model, session):
    model.add(busy(retry_after=100))
    turn = await host.send(session, "Hi")
    await host.until(session, lambda log: log[-1].type == "step.failed")
    await host.call(turns.CancelTurn(turn.id))
    assert (await host.wait(turn)).state == "interrupted"
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("error", "told"),
    [
        (busy(retry_after=3600), "The server is busy. The server asks to wait 3,600 s."),
        (ProviderError("The key is wrong.", "setup"), "The key is wrong."),
        (ProviderError("No file caf\udce9.csv"), "No file caf?.csv"),
        (KeyError("choices"), "Plugin \"scripted\" failed with KeyError: 'choices'"),
    ],
)
async def test_what_retrying_cannot_mend_fails_at_once(host, model, session, error, told):
    model.add(error)
    turn = await host.ask(session, "Hi")
    assert (turn.state, turn.error, len(model.requests)) == ("failed", told, 1)


async def test_a_model_without_vision_gets_placeholders_from_then_on(host, model, session):
    plot = lambda: Image(b"png")  # noqa: E731
    await host.activate("kit", lambda ctx: ctx.tool(name="plot", read_only=True)(plot))
    model.add(call("plot"), ProviderError("No images", "no_vision"), call("plot"), "Done")
    assert (await host.ask(session, "Plot")).state == "completed"
    assert ["Image(" in repr(request) for request in model.requests] == [False, True, False, False]
    assert "cannot be shown" in repr(model.requests[-1].messages[-1])


async def test_a_refused_image_does_not_fail_every_later_request(host, model, session):
    images = [Image(b"good"), Image(b"corrupt")]
    await host.activate(
        "kit", lambda ctx: ctx.tool(name="plot", read_only=True)(lambda: images.pop())
    )
    model.add(call("plot"), ProviderError("Bad image", "bad_image"), call("plot"), "Done")
    assert (await host.ask(session, "Plot")).state == "completed"
    assert "corrupt" not in repr(model.requests[-1])
    assert model.requests[-1].messages[-1].results[0].content == (Image(b"good"),)


async def test_cost_adds_up_for_the_turn_and_the_session(host, model, session):
    model.otherwise = costing(1000)
    assert (await host.ask(session, "One")).usage.cost == 0.25
    await host.ask(session, "Two")
    total = (await host.call(sessions.GetSession(session.id))).usage
    assert (total.total_tokens, total.cost) == (2000, 0.5)


async def test_a_turn_pauses_at_its_steps_and_a_person_can_continue(host, model, session, ran):
    model.add(*[call("look", at="x")] * 5, "Done")
    turn = await host.ask(session, "Go")
    assert (turn.state, len(ran)) == ("interrupted", 4)
    assert (await host.call(sessions.GetSession(session.id))).pause.message == turn.error
    resumed = await host.call(sessions.ContinueSession(session.id))
    assert resumed.pause is None
    last = (await host.call(turns.ListTurns(session.id)))[-1]
    assert (last.origin.kind, (await host.wait(last)).text) == ("host", "Done")
    await check_session(host, session)


async def paused(host):
    await host.call(sessions.WatchSessions())
    await host.client.until(lambda: any(each.pause for each in host.client.sessions))
    return next(each for each in host.client.sessions if each.pause)


async def test_two_plugins_that_wake_each_other_stop_at_the_budget(host, model, clock):
    model.otherwise = costing(1000)
    first, second = await host.create(), await host.create()

    def waker(source, target):
        def setup(ctx):
            ctx.require("sessions", 1)

            @ctx.hook(hooks.TURN_COMPLETED)
            async def wake(event):
                if event.session.id == source.id:
                    await ctx.call(sessions.Send(target.id, "Your turn"))

        return setup

    async def next_pause(action):
        host.client.sessions.clear()
        waiting = asyncio.create_task(paused(host))
        await action
        return await waiting

    await host.activate("ping", waker(first, second))
    await host.activate("pong", waker(second, first))
    await host.call(sessions.WatchSessions())
    held = await next_pause(host.send(first, "Start"))
    assert (held.pause.reason, held.queued, len(model.requests)) == ("tokens", 1, 1 + 10)

    assert (await host.ask(await host.create(), "People are never held")).state == "completed"
    await next_pause(host.call(sessions.ContinueSession(held.id)))
    assert len(model.requests) == 12 + 10

    clock.advance(24 * 3600)
    await next_pause(host.host.scheduler.sweep())
    assert len(model.requests) == 22 + 10


async def test_a_private_childs_pause_shows_on_its_parent(host, model, session, plugin):
    ctx, model.otherwise = await plugin("spawner"), costing(10_000)
    child = await ctx.call(sessions.CreateSession(parent=session.id, visibility="plugin"))
    await host.wait(await ctx.call(sessions.Send(child.id, "One")))
    held = await ctx.call(sessions.Send(child.id, "Two"))
    assert (await host.call(sessions.GetSession(session.id))).pause.reason == "tokens"
    await host.call(sessions.ContinueSession(session.id))
    assert (await host.wait(held)).state == "completed"


async def test_the_budget_counts_children_failures_and_restarts(tmp_path, model):
    settings = {"budgets": {"unattended_tokens_per_day": 30_000}}
    long, contexts, gate = "word " * 9000, [], Gate()
    plugins = {"worker": lambda ctx: (ctx.require("sessions", 1), contexts.append(ctx))}
    model.add(busy(retry_after=0), [gate, "Lost in a crash"], busy(retry_after=0), "Never")
    async with TestHost(tmp_path, model, plugins, settings) as host:
        parent = await host.create()
        child = await contexts[0].call(sessions.CreateSession(parent=parent.id))
        turn = await contexts[0].call(sessions.Send(child.id, long))
        await gate.reached()
    async with TestHost(tmp_path, model, plugins, settings) as host:
        turn = await host.wait(turn)
    assert (turn.state, len(model.requests)) == ("interrupted", 3)
    assert "today's budget of 30,000 tokens" in turn.error


async def test_a_late_watcher_gets_the_text_so_far_once(host, model, session):
    gate = Gate()
    model.add(["One two three", gate, " four"])
    turn = await host.send(session, "Hi")
    await gate.reached()
    late = host.connect()
    await late.call(sessions.Watch(session.id))
    gate.open()
    await host.wait(turn)
    heard = [each for each in late.heard if isinstance(each, client.Streamed)]
    assert "".join(delta.text for each in heard for delta in each.deltas) == "One two three four"
    assert late.events == await host.events(session)
