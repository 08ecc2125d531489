import asyncio
import json

import pytest

from tests.kernel.invariants import check_session
from wuu_kernel import limits
from wuu_kernel.api import hooks, sessions, turns
from wuu_kernel.errors import (
    InvalidRequest,
    NotFound,
    ProviderError,
    RequestConflict,
    SessionBusy,
)
from wuu_kernel.records import events
from wuu_kernel.records.sessions import Input
from wuu_kernel.sdk import Origin, Presentation, UserMessage, text_of
from wuu_kernel.store import inbox
from wuu_kernel.store.work import Work
from wuu_kernel.testing import Gate, TestHost, call


def said(request):
    return [text_of(each.content) for each in request.messages if isinstance(each, UserMessage)]


@pytest.fixture
async def busy(host, model, session):
    """A turn that runs until its gate is opened. Later requests are answered at once."""
    gate = Gate()
    model.add([gate, "First answer"])
    model.otherwise = "Another answer"
    turn = await host.send(session, "First", request_id="first")
    await gate.reached()
    return turn, gate


async def test_queued_inputs_run_in_order_and_the_users_first(host, model, session, busy, plugin):
    ctx = await plugin("nudger")
    generated = await ctx.call(sessions.Send(session.id, "Generated"))
    queued = [await host.send(session, text) for text in ("Second", "Third")]
    assert {turn.state for turn in (generated, *queued)} == {"queued"}
    busy[1].open()
    await host.wait(generated)
    order = [text.splitlines()[-1] for text in said(model.requests[-1])]
    assert order == ["First", "Second", "Third", "Generated"]
    await check_session(host, session)


async def test_a_rejected_send_records_nothing(host, session, busy):
    before = await host.events(session)
    with pytest.raises(SessionBusy):
        await host.send(session, "Second", if_running="reject", request_id="r")
    assert await host.events(session) == before
    busy[1].open()
    await host.wait(busy[0])
    turn = await host.ask(session, "Other text", if_running="reject", request_id="r")
    assert turn.state == "completed"


async def test_steering_joins_the_running_turn_between_steps(host, model, session, ran):
    gate = Gate()
    model.add([gate, call("look", at="x")], "Steered answer")
    first = await host.send(session, "First")
    await gate.reached()
    steering = await host.send(session, "Use euros", if_running="steer")
    gate.open()
    steering = await host.wait(steering)
    assert (steering.joined, steering.text) == (first.id, "Steered answer")
    kinds = [type(message).__name__ for message in model.requests[-1].messages]
    assert kinds == ["UserMessage", "AssistantMessage", "ToolMessage", "UserMessage"]
    await check_session(host, session)


async def test_steering_during_the_last_answer_is_still_answered(host, model, session, busy):
    steering = await host.send(session, "Also this", if_running="steer")
    busy[1].open()
    assert (await host.wait(steering)).text == "Another answer"
    assert said(model.requests[-1]) == ["First", "Also this"]


async def test_a_plugins_steering_does_not_overtake_the_user(host, model, session, busy, plugin):
    await host.send(session, "Second")
    ctx = await plugin("nudger")
    generated = await ctx.call(sessions.Send(session.id, "Generated", if_running="steer"))
    busy[1].open()
    await host.wait(generated)
    assert said(model.requests[-1])[1] == "Second"


async def test_a_repeated_request_returns_the_first_turn_in_its_true_state(tmp_path, model):
    gate = Gate()
    model.add([gate, "Answer"])
    async with TestHost(tmp_path, model) as host:
        session = await host.create()
        first = await host.send(session, "Hi", request_id="r")
        again = await host.send(session, "Hi", request_id="r", if_running="reject")
        assert (again.id, again.state) == (first.id, "running")
        gate.open()
        await host.wait(first)
    async with TestHost(tmp_path, model, settings={"model": None}) as host:
        again = await host.send(session, "Hi", request_id="r")
        assert (again.id, again.state, again.text) == (first.id, "completed", "Answer")
        with pytest.raises(RequestConflict):
            await host.send(session, "Something else", request_id="r")
    assert len(model.requests) == 1


async def test_racing_sends_with_one_request_id_make_one_turn(host, model, session):
    model.add("Answer")
    sent = await asyncio.gather(*(host.send(session, "Hi", request_id="r") for _ in range(10)))
    assert len({turn.id for turn in sent}) == 1


async def test_each_plugin_has_its_own_request_ids(host, session, busy, plugin):
    ctx = await plugin("nudger")
    turn = await ctx.call(sessions.Send(session.id, "Mine", request_id="first"))
    assert turn.id != busy[0].id


async def test_a_generated_input_is_stamped_framed_and_summarised(host, model, session, plugin):
    ctx = await plugin("reporter")
    model.add("Noted")
    shown = Presentation("Report is in", "row")
    send = sessions.Send(session.id, "The long report", presentation=shown, cause="child done")
    turn = await host.wait(await ctx.call(send))
    assert (turn.origin, turn.cause) == (Origin("plugin", "reporter"), "child done")
    assert said(model.requests[0]) == [
        '[This message is from the plugin "reporter", not from the user.]\nThe long report'
    ]
    assert (await host.call(sessions.GetSession(session.id))).title == "Report is in"
    assert "long report" not in await host.call(sessions.ExportSession(session.id))


async def test_a_request_cannot_name_its_origin(host, session):
    answers = asyncio.Queue()
    connection = host.host.connect(answers.put_nowait)
    params = {"session": session.id, "text": "Hi", "origin": {"kind": "host"}}
    connection.receive(json.dumps({"id": 1, "method": "sessions.send", "params": params}))
    assert "unknown field `origin`" in json.loads(await answers.get())["error"]["message"]


async def test_cancelling_a_queued_input_discards_it(host, model, session, busy):
    queued = await host.send(session, "Never mind")
    assert (await host.call(turns.CancelTurn(queued.id))).state == "discarded"
    busy[1].open()
    await host.ask(session, "Third")
    assert said(model.requests[-1]) == ["First", "Third"]
    await check_session(host, session)


async def test_stop_holds_generated_inputs_until_a_person_continues(host, session, busy, plugin):
    ctx = await plugin("nudger")
    generated = await ctx.call(sessions.Send(session.id, "Go on"))
    await host.call(turns.CancelTurn(busy[0].id))
    await host.wait(busy[0])
    await host.host.scheduler.sweep()
    now = await host.call(sessions.GetSession(session.id))
    assert (now.pause.reason, now.running, now.queued) == ("stopped", None, 1)
    with pytest.raises(SessionBusy):
        await ctx.call(sessions.Send(session.id, "Now?", if_running="reject"))
    await host.call(sessions.ContinueSession(session.id))
    assert (await host.wait(generated)).state == "completed"


async def test_stop_reaches_the_turns_of_children(host, model, session, busy, plugin):
    ctx, gate = await plugin("spawner"), Gate()
    child = await ctx.call(sessions.CreateSession(parent=session.id, visibility="plugin"))
    model.add([gate, "Child"])
    working = await ctx.call(sessions.Send(child.id, "Work"))
    await gate.reached()
    await host.call(turns.CancelTurn(busy[0].id))
    assert (await host.wait(working)).state == "interrupted"


@pytest.mark.parametrize(
    ("mode", "durable"), [("reject", False), ("steer", False), ("queue", True)]
)
async def test_a_plugin_continues_straight_from_turn_completed(tmp_path, model, mode, durable):
    """The longest of these chains is a thousand turns, and nothing in it sleeps."""
    length = 1000 if mode == "reject" else 20
    done = asyncio.get_running_loop().create_future()
    model.otherwise = "ok"

    def setup(ctx):
        ctx.require("sessions", 1)

        @ctx.hook(hooks.TURN_COMPLETED, durable=durable)
        async def go_on(event):
            number = int(event.turn.request_id) + 1
            if number > length or event.turn.state != "completed":
                done.set_result(event.turn)
                return
            await ctx.call(sessions.Send(event.session.id, "More", str(number), mode))

    settings = {"budgets": {"unattended_tokens_per_day": 10**9}}
    async with TestHost(tmp_path, model, {"chain": setup}, settings) as host:
        await host.send(await host.create(), "Start", request_id="0")
        last = await done
    assert (last.request_id, last.state) == (str(length), "completed")
    assert len(model.requests) == length + 1


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"text": "  "}, "empty"),
        ({"text": "é" * limits.INPUT_BYTES}, "the limit is 131,072"),
        ({"text": "Hi", "request_id": "x" * 129}, "length <= 128"),
        ({"text": "Hi", "if_running": "later"}, "if_running"),
    ],
)
async def test_a_bad_input_is_refused_and_leaves_nothing(host, session, options, error):
    with pytest.raises(InvalidRequest, match=error):
        await host.send(session, **options)
    assert await host.events(session) == []


async def test_a_handle_serves_only_its_own_connection(host, session):
    handle = await host.client.attach(session, approve="all")
    with pytest.raises(NotFound, match="handle"):
        await host.connect().call(sessions.Send(session.id, "Hi", handle=handle))


async def test_with_no_model_a_send_says_what_to_set(tmp_path):
    async with TestHost(tmp_path, settings={"model": None}) as host:
        await host.disable("scripted")
        session = await host.create()
        with pytest.raises(ProviderError, match=r"(?s)No model is set up.*ANTHROPIC_API_KEY"):
            await host.send(session, "Hi")
        assert await host.logged(session, events.InputAccepted) == []


async def test_an_alias_names_a_model(tmp_path, model):
    model.add("Hello")
    async with TestHost(tmp_path, model, settings={"aliases": {"fast": "scripted:tiny"}}) as host:
        await host.ask(await host.create(model="fast"), "Hi")
        with pytest.raises(ProviderError, match="'slow' is neither an alias nor one of"):
            await host.send(await host.create(model="slow"), "Hi")
    assert model.requests[0].model == "tiny"


async def test_stop_between_two_turns_holds_the_session_and_its_children(host, session, plugin):
    ctx = await plugin("chain")
    child = await ctx.call(sessions.CreateSession(parent=session.id, visibility="plugin"))
    await host.call(sessions.StopSession(session.id))
    held = [await ctx.call(sessions.Send(each.id, "Next")) for each in (session, child)]
    assert [turn.state for turn in held] == ["queued", "queued"]
    host.model.otherwise = "ok"
    await host.call(sessions.ContinueSession(session.id))
    assert [(await host.wait(turn)).state for turn in held] == ["completed", "completed"]


async def test_a_turn_stopped_in_the_commit_of_its_claim_does_nothing(host, model, session):
    def send_and_stop(tx):
        submission = inbox.Submission(session.id, Input("Go", Origin("user")), {}, Work())
        return inbox.cancel(tx, inbox.accept(tx, submission).id, Origin("user"))

    turn = await host.wait(await host.host.store.write(send_and_stop))
    assert (turn.state, model.requests) == ("interrupted", [])


async def test_a_full_queue_of_generated_inputs_keeps_no_person_out(
    host, session, busy, plugin, monkeypatch
):
    monkeypatch.setattr(limits, "QUEUED_INPUTS", 1)
    ctx = await plugin("nudger")
    await ctx.call(sessions.Send(session.id, "One"))
    with pytest.raises(InvalidRequest, match="The queue has 2 inputs; the limit is 1"):
        await ctx.call(sessions.Send(session.id, "Two"))
    assert (await host.send(session, "Mine")).state == "queued"
