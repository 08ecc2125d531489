import asyncio

import pytest

from wuu_kernel.api import client, sessions, turns
from wuu_kernel.records import events
from wuu_kernel.sdk import (
    Execution,
    Image,
    Reply,
    Text,
    ToolCall,
    ToolError,
    ToolMessage,
    text_of,
)
from wuu_kernel.testing import Gate, call


def last_results(model):
    message = model.requests[-1].messages[-1]
    assert isinstance(message, ToolMessage)
    return [(result.outcome, text_of(result.content)) for result in message.results]


async def test_a_turn_answers_and_is_logged(host, model, session):
    model.add("Hello there")
    turn = await host.ask(session, "Hi")
    assert (turn.state, turn.text) == ("completed", "Hello there")
    assert [event.type for event in await host.events(session)] == [
        "input.accepted",
        "turn.started",
        "prefix.set",
        "step.started",
        "step.completed",
        "turn.ended",
    ]
    now = await host.call(sessions.GetSession(session.id))
    assert (now.title, now.running, now.queued) == ("Hi", None, 0)
    assert now.usage == turn.usage
    assert turn.usage.output_tokens > 0


async def test_text_streams_before_the_step_is_committed(host, model, session):
    gate = Gate()
    model.add(["First half", gate, " and second"])
    await host.call(sessions.Watch(session.id))
    turn = await host.send(session, "Hi")

    def streamed():
        heard = (each for each in host.client.heard if isinstance(each, client.Streamed))
        return "".join(delta.text for each in heard for delta in each.deltas)

    await host.client.until(lambda: streamed() == "First half")
    gate.open()
    await host.wait(turn)
    assert streamed() == "First half and second"


async def test_the_model_gets_a_tools_result(host, model, session, ran):
    model.add(call("look", at="sales"), "Done")
    assert (await host.ask(session, "Look")).text == "Done"
    assert last_results(model) == [("ok", "saw sales")]


async def test_safe_calls_run_together_and_answer_in_call_order(host, model, session):
    second_done = asyncio.Event()
    order = []

    def setup(ctx):
        @ctx.tool(read_only=True)
        async def wait_for_second() -> str:
            await second_done.wait()
            order.append("first")
            return "one"

        @ctx.tool(read_only=True)
        async def second() -> str:
            order.append("second")
            second_done.set()
            return "two"

        @ctx.tool(read_only=True, concurrency_safe=False)
        async def alone() -> str:
            order.append("alone")
            return "three"

    await host.activate("kit", setup)
    model.add([call("wait_for_second"), call("second"), call("alone")], "Done")
    await host.ask(session, "Go")
    assert order == ["second", "first", "alone"]
    assert last_results(model) == [("ok", "one"), ("ok", "two"), ("ok", "three")]


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        (ToolCall("", "change", '{"what": "ta'), "not one JSON object"),
        (ToolCall("", "change", '["table"]'), "not one JSON object"),
        (ToolCall("", "change", '{"what": "a"}{"what": "b"}'), "not one JSON object"),
        (call("change", what=3), "Expected `str`, got `int`"),
        (call("change", what="x", force=True), "unknown field `force`"),
        (call("change"), "missing required field `what`"),
        (call("no such.tool"), "There is no tool named 'no such.tool'"),
        (Reply((call("change", what="x"),), "length"), "cut off"),
    ],
)
async def test_a_broken_call_goes_back_to_the_model_unrun(host, model, session, ran, bad, told):
    model.add(bad, "Sorry")
    assert (await host.ask(session, "Go")).state == "completed"
    [(outcome, text)] = last_results(model)
    assert outcome == "error"
    assert told in text
    assert ran == []
    assert await host.logged(session, events.ApprovalRequested) == []


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (None, ("ok", "(no output)")),
        ("  \n", ("ok", "(no output)")),
        ({"rows": 3}, ("ok", '{"rows":3}')),
        ("bad \ud800 text", ("ok", "bad ? text")),
        (ValueError("no such column"), ("error", "ValueError: no such column")),
        (ToolError("Try another name."), ("error", "Try another name.")),
        (SystemExit(3), ("error", "SystemExit: 3")),
    ],
)
async def test_whatever_a_tool_does_becomes_a_valid_result(host, model, session, result, expected):
    def setup(ctx):
        @ctx.tool(read_only=True)
        async def act():
            if isinstance(result, BaseException):
                raise result
            return result

    await host.activate("kit", setup)
    model.add(call("act"), "Done")
    assert (await host.ask(session, "Go")).state == "completed"
    assert last_results(model) == [expected]


async def test_images_reach_the_model_as_images(host, model, session):
    content = (Text("A plot"), Image(b"\x89PNG data"))
    await host.activate("kit", lambda ctx: ctx.tool(name="plot", read_only=True)(lambda: content))
    model.add(call("plot"), "Seen")
    await host.ask(session, "Plot")
    assert model.requests[-1].messages[-1].results[0].content == content


async def test_repeated_call_ids_are_made_unique(host, model, session, ran):
    same = ToolCall("call_0", "look", '{"at": "x"}')
    model.add([same, same], same, "Done")
    assert (await host.ask(session, "Go")).state == "completed"
    assert len(ran) == 3


async def test_known_keys_never_reach_the_store_or_the_model(host, model, session, monkeypatch):
    key = "sk-test-0123456789abcdef"
    monkeypatch.setenv("SOME_API_KEY", key)

    def environment(execution: Execution):
        for piece in (key[:9], key[9:], " is set"):
            execution.progress(piece)
        return {"SOME_API_KEY": key}

    await host.activate("kit", lambda ctx: ctx.tool(read_only=True)(environment))
    await host.call(sessions.Watch(session.id))
    model.add(call("environment"), "Done")
    await host.ask(session, f"My key is {key}")
    assert last_results(model) == [("ok", '{"SOME_API_KEY":"[redacted SOME_API_KEY]"}')]
    live = (delta for each in host.client.heard for delta in getattr(each, "deltas", ()))
    assert "".join(d.text for d in live if d.kind == "output") == "[redacted SOME_API_KEY] is set"
    assert key not in repr([model.requests, host.client.heard])
    await host.host.close()
    assert all(key.encode() not in file.read_bytes() for file in host.home.glob("store.db*"))


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply((Text("Half an ans"),), "length"), "cut off"),
        (Reply((), "refusal"), "refused"),
        (Reply((Text("Hm"),), "other", "content_filter"), "content_filter"),
        (Reply((Text(" "),)), "empty"),
    ],
)
async def test_a_reply_that_stops_short_is_no_success(host, model, session, reply, error):
    model.add(reply, "Fine now")
    turn = await host.ask(session, "Hi")
    assert turn.state == "failed"
    assert error in turn.error
    assert (await host.ask(session, "Again")).state == "completed"


async def test_stop_keeps_the_text_so_far(host, model, session):
    gate = Gate()
    model.add(["So far", gate, " and more"], "Next")
    turn = await host.send(session, "Hi")
    await gate.reached()
    await host.call(turns.CancelTurn(turn.id))
    turn = await host.wait(turn)
    assert (turn.state, turn.text) == ("interrupted", "So far")
    assert (await host.ask(session, "Go on")).state == "completed"


async def test_stop_interrupts_a_tool_and_closes_the_calls_after_it(host, model, session, ran):
    gate = Gate()

    async def slow(execution: Execution):
        execution.progress("row 1")
        await gate.pass_through()

    options = {"read_only": True, "concurrency_safe": False}
    await host.activate("slow", lambda ctx: ctx.tool(**options)(slow))
    model.add([call("slow"), call("look", at="x")], "Next")
    turn = await host.send(session, "Go")
    await gate.reached()
    await host.call(turns.CancelTurn(turn.id))
    await host.wait(turn)
    await host.ask(session, "What happened?")
    first, second = model.requests[-1].messages[-2].results
    assert (first.outcome, second.outcome) == ("interrupted", "not_run")
    assert "row 1" in text_of(first.content)
    assert ran == []
