"""What is made of the streams that servers really send."""

import asyncio

import pytest

from tests.plugins.providers.rig import chunk, every_dialect, recorded, sse, user
from wuu_kernel.sdk import Reasoning, Reply, Text, ToolCall, Usage
from wuu_kernel.testing import Gate, call
from wuu_kernel.testing.wire import EndEarly, Raw

RECORDINGS = pytest.mark.parametrize(
    ("prefix", "name"),
    [("anthropic", "messages"), ("openai", "responses"), ("openai-chat", "chat")],
)


def calls(reply):
    return [(call.id, call.name, call.arguments) for call in reply.calls]


def piece(index, id=None, name=None, arguments=None):
    function = {"name": name, "arguments": arguments}
    return chunk(tool_calls=[{"index": index, "id": id, "function": function}])


@every_dialect
async def test_reasoning_text_and_calls_stream_and_add_up(rig, prefix):
    text = "Größe\u2028and\x85 😀\r\n\r\ndata: x"
    reply = await rig.ask(prefix, [Reasoning("Hm."), text, call("f", a=1), call("g")])
    assert (reply.parts[0].text, reply.text, reply.stop) == ("Hm.", text, "end")
    assert calls(reply) == [("call_1", "f", '{"a":1}'), ("call_2", "g", "{}")]
    assert [rig.shown(kind) for kind in ("reasoning", "text", "call")] == ["Hm.", text, '{"a":1}{}']
    assert len({(delta.key, delta.name) for delta in rig.deltas if delta.kind == "call"}) == 2


@every_dialect
async def test_text_shows_before_the_reply_ends_and_the_request_can_be_cancelled(rig, prefix):
    first = asyncio.get_running_loop().create_future()
    asking = asyncio.create_task(rig.ask(prefix, ["Half", Gate(), "never"], emit=first.set_result))
    assert (await first).text == "Half"
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking
    assert (await rig.ask(prefix, "Again")).text == "Again"


@every_dialect
async def test_the_prompt_count_includes_cached_tokens(rig, prefix):
    usage = Usage(1000, 20, cache_read_tokens=900)
    assert (await rig.ask(prefix, Reply((Text("Ok"),), usage=usage))).usage == usage


async def test_a_known_model_has_a_cost_and_a_context_window(rig):
    usage = Usage(100_000, 1000, cache_read_tokens=80_000, cache_write_tokens=10_000)
    reply = await rig.ask("anthropic", Reply((Text("Ok"),), usage=usage), model="claude-haiku-4-5")
    per_million = 10_000 * 1.00 + 80_000 * 0.10 + 10_000 * 1.25 + 1000 * 5.00
    assert reply.usage.cost == pytest.approx(per_million / 1e6)
    assert reply.context_window == 200_000


@pytest.mark.parametrize(("prefix", "model"), [("ollama", "gpt-4o"), ("openai", "gpt-oss-20b")])
async def test_a_local_model_has_no_price(rig, prefix, model):
    assert (await rig.ask(prefix, "Ok", model=model)).usage.cost is None


@every_dialect
@pytest.mark.parametrize("stop", ["length", "refusal", "other"])
async def test_only_a_known_good_stop_is_the_end(rig, prefix, stop):
    raw = "schema_enforcement_failed" if stop == "other" else ""
    reply = await rig.ask(prefix, Reply((call("f"),), stop, raw))
    assert reply.stop == stop
    assert raw in reply.raw_stop


@every_dialect
async def test_a_call_that_used_the_whole_cap_counts_as_cut_off(rig, prefix):
    finished = Reply((call("f"),), usage=Usage(5, 50))
    assert (await rig.ask(prefix, finished, max_output_tokens=50)).stop == "length"
    assert (await rig.ask(prefix, finished, max_output_tokens=51)).stop == "end"


@every_dialect
@pytest.mark.parametrize("start", [[], ["Half"], [call("f")]])
async def test_a_stream_that_ends_early_is_a_passing_failure(rig, prefix, start):
    error = await rig.fail(prefix, [*start, EndEarly()])
    assert (error.fault, "ended its answer early" in str(error)) == ("transient", True)


@RECORDINGS
async def test_a_cut_connection_or_garbled_event_is_a_passing_failure(rig, prefix, name):
    half = recorded(f"{name}-tool.sse")[:1500]
    for raw in (Raw(half, drop=True), Raw(half), Raw(b"data: [1]\n\n"), Raw(b"data: \xff\n\n")):
        assert (await rig.fail(prefix, raw)).fault == "transient"


@every_dialect
async def test_a_stalled_stream_is_a_passing_failure(rig, prefix):
    rig.configure({prefix: {"stall_seconds": 0.1}})
    error = await rig.fail(prefix, ["Half", Gate()])
    assert (error.fault, "sent nothing for 0.1 seconds" in str(error)) == ("transient", True)


@RECORDINGS
async def test_a_whole_reply_survives_a_cut_after_its_last_event(rig, prefix, name):
    assert (await rig.ask(prefix, Raw(recorded(f"{name}-text.sse"), drop=True))).stop == "end"


@RECORDINGS
async def test_llama_cpp_calls_a_tool(rig, prefix, name):
    reply = await rig.ask(prefix, Raw(recorded(f"{name}-tool.sse")))
    assert [call[1:] for call in calls(reply)] == [("python", '{"code": "17 * 23"}')]
    assert rig.shown("call") == '{"code": "17 * 23"}'
    assert (reply.stop, reply.usage.input_tokens, reply.usage.output_tokens) == ("end", 176, 34)


@RECORDINGS
async def test_llama_cpps_cut_off_call_is_reported_and_not_repaired(rig, prefix, name):
    reply = await rig.ask(prefix, Raw(recorded(f"{name}-truncated-tool.sse")), max_output_tokens=23)
    assert (reply.stop, reply.calls[0].arguments) == ("length", '{"code": "17 *')


A, B = ("a", "f", '{"x":1}'), ("b", "g", '{"y":2}')
CHAT_CALLS = {
    "no index": [piece(None, *A[:2], '{"x"'), piece(None, "", "", ":1}"), piece(None, *B)],
    "index always 0": [piece(0, *A), piece(0, *B[:2], '{"y"'), piece(0, arguments=":2}")],
    "index from 1": [piece(1, *A), piece(2, *B)],
    "interleaved": [
        *(piece(0, *A[:2]), piece(1, *B[:2], '{"y"')),
        *(piece(0, arguments=A[2]), piece(1, arguments=":2}")),
    ],
    "one id at two indexes": [piece(0, *A[:2]), piece(1, "a", None, A[2]), piece(2, *B)],
    "repeated name": [piece(0, *A[:2], '{"x"'), piece(0, *A[:2], ":1}"), piece(1, *B)],
    "name again at the end": [piece(0, *A), piece(0, *A[:2], ""), piece(1, *B)],
    "late name and id": [piece(0, "", "", A[2]), piece(0, *A[:2]), piece(1, *B)],
    "arguments as an object": [piece(0, *A[:2], {"x": 1}), piece(1, *B)],
}


@pytest.mark.parametrize("quirk", CHAT_CALLS)
async def test_chat_calls_are_assembled_despite(rig, quirk):
    reply = await rig.ask("openai-chat", sse(*CHAT_CALLS[quirk], chunk("stop"), "[DONE]"))
    assert (calls(reply), reply.stop) == ([A, B], "end")


@pytest.mark.parametrize("id", ["", "same"])
@pytest.mark.parametrize("indexes", [(0, 0), (0, 1), (None, None)])
async def test_chat_calls_without_distinct_ids_stay_apart(rig, id, indexes):
    pieces = [piece(index, id, *call[1:]) for index, call in zip(indexes, (A, B), strict=True)]
    reply = await rig.ask("openai-chat", sse(*pieces, chunk("stop")))
    assert calls(reply) == [(id, *A[1:]), (id, *B[1:])]


async def test_chat_calls_with_one_id_and_two_names_stay_apart_when_arguments_come_later(rig):
    pieces = [piece(0, "same", "f", ""), piece(1, "same", "g", "")]
    pieces += [piece(0, arguments=A[2]), piece(1, arguments=B[2])]
    reply = await rig.ask("openai-chat", sse(*pieces, chunk("stop")))
    assert calls(reply) == [("same", *A[1:]), ("same", *B[1:])]


async def test_a_chat_call_without_arguments_has_an_empty_object(rig):
    reply = await rig.ask("openai-chat", sse(piece(0, "a", "f", ""), chunk("tool_calls")))
    assert calls(reply) == [("a", "f", "{}")]


async def test_chat_reads_on_past_a_stop_and_needs_proof_of_the_end(rig):
    chunks = [chunk("stop", content="A"), chunk("stop", content="B")]
    assert (await rig.ask("openai-chat", sse(*chunks, "[DONE]"))).text == "AB"
    assert (await rig.fail("openai-chat", sse(*chunks))).fault == "transient"
    assert (await rig.fail("openai-chat", sse(chunk(content="A"), "[DONE]"))).fault == "transient"


async def test_a_later_stop_does_not_hide_a_cut(rig):
    stream = sse(piece(0, *A), chunk("length"), chunk("stop"), "[DONE]")
    assert (await rig.ask("openai-chat", stream)).stop == "length"


async def test_chat_skips_filler_and_takes_the_last_usage(rig):
    usage = {"prompt_tokens": 9, "completion_tokens": 1, "prompt_cache_hit_tokens": 4}
    stream = sse(
        {"id": "", "choices": [], "prompt_filter_results": []},
        {"choices": [{"content_filter_results": {}}]},
        chunk(content="A") | {"usage": usage},
        chunk("stop") | {"usage": usage | {"completion_tokens": 2}},
        {"choices": None, "usage": None},
    )
    reply = await rig.ask("openai-chat", Raw(b": keep-alive\n\n", *stream.chunks))
    assert (reply.text, reply.usage) == ("A", Usage(9, 2, 4))


async def test_chat_reads_content_in_parts_and_refusals(rig):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    stream = sse(chunk(content=[thinking]), chunk(refusal="No."), chunk("stop"))
    reply = await rig.ask("openai-chat", stream)
    assert (reply.parts, reply.stop) == ((Reasoning("Hm."), Text("No.")), "refusal")


async def test_a_character_split_between_events_is_joined(rig):
    stream = sse(chunk(content="A\ud83d"), chunk(content="\ude00"), chunk("stop"))
    assert (await rig.ask("openai-chat", stream)).text == "A😀"
    assert rig.shown("text") == "A\ufffd\ufffd"


@pytest.mark.parametrize(("input", "arguments"), [({"x": 1}, '{"x":1}'), ({}, "{}")])
async def test_anthropic_input_may_come_with_the_start_among_unknown_events(rig, input, arguments):
    block = {"type": "tool_use", "id": "a", "name": "f", "input": input}
    stream = sse(
        {"type": "novelty", "delta": "x", "index": "first"},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "novelty"}},
        {"type": "content_block_start", "index": 1, "content_block": block},
        {"type": "content_block_delta", "index": 1, "delta": {"partial_json": ""}},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
        {"type": "message_stop"},
    )
    assert (await rig.ask("anthropic", stream)).parts == (ToolCall("a", "f", arguments),)


async def test_a_responses_call_that_never_finished_counts_as_cut_off(rig):
    item = {"type": "function_call", "call_id": "a", "name": "f"}
    stream = sse(
        {"type": "response.output_item.added", "item": item},
        {"type": "response.function_call_arguments.delta", "item_id": "a", "delta": "{"},
        {"type": "response.completed", "response": {}},
    )
    reply = await rig.ask("openai", stream)
    assert (reply.stop, reply.calls, rig.shown("call")) == ("length", (), "{")


async def test_ollama_reading_only_part_of_a_prompt_is_logged(rig, caplog):
    messages = [user("word " * 20_000)]
    await rig.ask("ollama", "Ok", messages=messages)
    assert not caplog.records
    await rig.ask("ollama", Reply((Text("Ok"),), usage=Usage(4096, 1)), messages=messages)
    assert "OLLAMA_CONTEXT_LENGTH" in caplog.text
