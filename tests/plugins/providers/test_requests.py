"""What is sent. The server refuses whatever the real services would."""

import collections.abc
import typing

import pytest
import typing_extensions
from anthropic.types import Model, message_create_params
from openai.types import ChatModel
from openai.types.chat import completion_create_params
from openai.types.responses import response_create_params

from tests.plugins.providers.rig import (
    DIALECTS,
    RUN,
    answered,
    chunk,
    continued,
    every_dialect,
    refusal,
    sse,
    user,
)
from wuu_kernel.sdk import AssistantMessage, Image, Reasoning, Text, ToolCall, text_of
from wuu_kernel.testing import call

PLOT = Image(b"\x89PNG\r\n\x1a\n")
CALL = ToolCall("call_a", "run_python", '{"code":"6*7"}')
REQUEST_TYPES = {
    "anthropic": message_create_params.MessageCreateParamsStreaming,
    "openai": response_create_params.ResponseCreateParamsStreaming,
    "openai-chat": completion_create_params.CompletionCreateParamsStreaming,
}


def conforms(value, kind):
    """Whether JSON has the type. Unlike pydantic, it looks into iterables and at extra keys."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if typing_extensions.is_typeddict(kind):
        hints = typing_extensions.get_type_hints(kind, include_extras=True)
        needed = {key for key, hint in hints.items() if typing.get_origin(hint) is typing.Required}
        return (
            isinstance(value, dict)
            and needed <= value.keys() <= hints.keys()
            and all(conforms(item, hints[key]) for key, item in value.items())
        )
    if origin in (typing.Required, typing.Annotated):
        return conforms(value, arguments[0])
    if origin is typing.Union:
        return any(conforms(value, option) for option in arguments)
    if origin is typing.Literal:
        return value in arguments
    if origin in (list, collections.abc.Iterable):
        return isinstance(value, list) and all(conforms(item, arguments[0]) for item in value)
    return origin is dict and isinstance(value, dict) if origin else isinstance(value, kind)


@pytest.mark.parametrize(
    ("prefix", "model"),
    [("anthropic", "claude-opus-5-6"), ("openai", "gpt-6.2-sol"), ("openai-chat", "script")],
)
async def test_a_full_request_has_the_sdks_type(rig, prefix, model):
    fields = {"model": model, "system": "Be brief.", "tools": (RUN,), "session": "s1"}
    thought = [] if prefix == "openai-chat" else [Reasoning("Hm.")]
    reply = await rig.ask(prefix, [*thought, "Let me see.", call("run_python")], **fields)
    history = [*continued(reply, f"{prefix}:{model}"), *answered(CALL, Text("A plot"), PLOT)]
    history.append(user("And this?", PLOT))
    await rig.ask(prefix, "Ok", messages=history, allow_calls=False, max_output_tokens=99, **fields)

    assert conforms(rig.body, REQUEST_TYPES[prefix])
    assert not conforms(rig.body | {"tools": [{"nome": "x"}]}, REQUEST_TYPES[prefix])
    seen = rig.seen
    assert (seen.model, seen.system, seen.tools) == (model, "Be brief.", (RUN,))
    assert (seen.allow_calls, seen.max_output_tokens) == (False, 99)


async def test_the_suggested_models_are_known_to_the_sdks(rig):
    known = typing.get_args(typing.get_args(Model)[0]) + typing.get_args(ChatModel)
    for prefix in ("anthropic", "openai"):
        status = await rig.providers[prefix].status()
        assert status.default_model in status.models
        assert set(status.models) <= set(known)


@every_dialect
async def test_without_tools_nothing_about_tools_or_sampling_is_sent(rig, prefix):
    await rig.ask(prefix, "Ok", allow_calls=False)
    assert not rig.body.keys() & {"tools", "tool_choice", "temperature", "top_p", "system"}


@every_dialect
async def test_adjacent_user_messages_become_one(rig, prefix):
    await rig.ask(prefix, "Ok", messages=[user("One"), user("Two")])
    assert [text_of(message.content) for message in rig.seen.messages] == ["One\n\nTwo"]


@every_dialect
@pytest.mark.parametrize("arguments", ['{"code": "17 *', "", "[1]", "null", "[" * 100_000])
async def test_broken_arguments_go_back_as_an_empty_object(rig, prefix, arguments):
    await rig.ask(prefix, "Ok", messages=answered(ToolCall("a", "run_python", arguments)))
    assert rig.seen.messages[1].parts == (ToolCall("a", "run_python", "{}"),)


@every_dialect
@pytest.mark.parametrize("name", ["functions.run python", "", "x" * 300])
async def test_a_made_up_tool_name_does_not_spoil_the_history(rig, prefix, name):
    reply = await rig.ask(prefix, "Ok", messages=answered(ToolCall("a", name, "{}")))
    assert reply.text == "Ok"


@every_dialect
async def test_another_providers_ids_are_mapped_the_same_way_each_time(rig, prefix):
    ids = ["functions.Bash:0", "functions.Bash_0", "functions_Bash_0", "x" * 70, "x" * 71]
    history = [message for id in ids for message in answered(ToolCall(id, "f", "{}"))]
    await rig.ask(prefix, "Ok", messages=history, session="one")
    await rig.ask(prefix, "Ok", messages=history, session="other")
    assert rig.server.bodies[0] | {"prompt_cache_key": 0} == rig.body | {"prompt_cache_key": 0}
    assert rig.seen.messages[7].parts[0].id == "functions_Bash_0"


async def test_a_chat_model_gets_its_own_odd_ids_back(rig):
    reply = await rig.ask("openai-chat", ToolCall("functions.f:0", "f", "{}"))
    await rig.ask("openai-chat", "Ok", messages=continued(reply, "openai-chat:script"))
    assert rig.body["messages"][2]["tool_call_id"] == "functions.f:0"


async def test_mistral_gets_nine_character_ids_and_no_user_straight_after_a_tool(rig):
    await rig.ask("openai-chat", "Ok", messages=answered(CALL, PLOT), model="mistral-large")
    messages = rig.body["messages"]
    assert [m["role"] for m in messages] == ["user", "assistant", "tool", "assistant", "user"]
    assert len(messages[2]["tool_call_id"]) == 9
    assert messages[2]["tool_call_id"].isalnum()


@pytest.mark.parametrize("prefix", ["anthropic", "openai"])
async def test_a_plot_stays_in_its_result_even_when_the_code_then_raised(rig, prefix):
    await rig.ask(prefix, "Ok", messages=answered(CALL, Text("Boom"), PLOT, outcome="error"))
    assert rig.seen.messages[2].results[0].content == (Text("Boom"), PLOT)


async def test_anthropic_is_told_that_a_call_failed(rig):
    await rig.ask("anthropic", "Ok", messages=answered(CALL, Text("No"), outcome="denied"))
    assert rig.seen.messages[2].results[0].outcome == "error"


async def test_chat_shows_plots_in_one_user_message_after_the_results(rig):
    await rig.ask("openai-chat", "Ok", messages=[*answered(CALL, PLOT), user("Hurry")])
    assert rig.seen.messages[3:] == (user("Images from the tool call call_a:", PLOT, "Hurry"),)


@every_dialect
async def test_reasoning_goes_back_to_the_model_that_wrote_it_and_to_no_other(rig, prefix):
    reply = await rig.ask(prefix, [Reasoning("Hm."), "So.", call("run_python")])
    history = continued(reply, f"{prefix}:script")

    await rig.ask(prefix, "Ok", messages=history)
    assert [type(part) for part in rig.seen.messages[1].parts] == [Reasoning, Text, ToolCall]
    assert rig.seen.messages[1].parts[0].text == "Hm."
    for other, model in [(prefix, "other"), *((p, "script") for p in DIALECTS if p != prefix)]:
        await rig.ask(other, "Ok", messages=history, model=model)
        assert [type(part) for part in rig.seen.messages[1].parts] == [Text, ToolCall]


@pytest.mark.parametrize("prefix", ["anthropic", "openai"])
async def test_signed_reasoning_without_text_goes_back_too(rig, prefix):
    reply = await rig.ask(prefix, [Reasoning(""), call("run_python")])
    await rig.ask(prefix, "Ok", messages=continued(reply, f"{prefix}:script"))
    assert isinstance(rig.seen.messages[1].parts[0], Reasoning)


async def test_redacted_thinking_goes_back_unchanged(rig):
    block = {"type": "redacted_thinking", "data": "c2VjcmV0"}
    stream = sse(
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": "A"}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
        {"type": "message_stop"},
    )
    reply = await rig.ask("anthropic", stream)
    await rig.fail("anthropic", messages=continued(reply, "anthropic:script"))
    assert rig.body["messages"][1]["content"] == [block, {"type": "text", "text": "A"}]


@pytest.mark.parametrize("after", ["So.", call("run_python")])
async def test_responses_items_lose_their_ids_with_their_reasoning(rig, after):
    reply = await rig.ask("openai", [Reasoning("Hm."), after])
    history = continued(reply, "openai:script")
    history[1] = AssistantMessage(reply.parts[1:], "openai:script", reply.opaque)
    await rig.ask("openai", "Ok", messages=history)
    assert "id" not in rig.body["input"][1]


async def test_responses_leaves_out_reasoning_that_nothing_follows(rig):
    reply = await rig.ask("openai", ["So.", Reasoning("Hm.")])
    await rig.ask("openai", "Ok", messages=continued(reply, "openai:script"))
    assert rig.seen.messages[1].parts == (Text("So."),)


async def test_responses_keeps_the_phase_of_a_message(rig):
    item = {"type": "message", "phase": "commentary", "content": [{"text": "Looking."}]}
    reply = await rig.ask(
        "openai", sse({"type": "response.completed", "response": {"output": [item]}})
    )
    await rig.ask("openai", "Ok", messages=continued(reply, "openai:script"))
    assert rig.body["input"][1]["phase"] == "commentary"


async def test_a_thought_signature_in_a_delta_of_its_own_goes_back_with_its_call(rig):
    extra = {"google": {"thought_signature": "c2ln"}}
    stream = sse(
        chunk(tool_calls=[{"id": "a", "function": {"name": "f", "arguments": "{}"}}]),
        chunk(tool_calls=[{"index": 0, "extra_content": extra}]),
        chunk(tool_calls=[{"id": "b", "function": {"name": "f", "arguments": "{}"}}]),
        chunk("stop"),
    )
    history = continued(await rig.ask("openai-chat", stream), "openai-chat:script")
    for model, expected in [("script", [extra, None]), ("other", [None, None])]:
        await rig.ask("openai-chat", "Ok", messages=history, model=model)
        assert [c.get("extra_content") for c in rig.body["messages"][1]["tool_calls"]] == expected


async def test_reasoning_details_go_back_whole(rig):
    text, secret = {"type": "reasoning.text", "index": 0}, {"type": "encrypted", "data": "x"}
    stream = sse(
        chunk(reasoning="A", reasoning_details=[text | {"text": "A", "signature": ""}]),
        chunk(reasoning="B", reasoning_details=[text | {"text": "B"}]),
        chunk(reasoning_details=[text | {"signature": "sig"}, secret]),
        chunk(content="So."),
        chunk("stop"),
    )
    reply = await rig.ask("openai-chat", stream)
    await rig.ask("openai-chat", "Ok", messages=continued(reply, "openai-chat:script"))
    assert reply.parts[0].text == "AB"
    details = rig.body["messages"][1]["reasoning_details"]
    assert details == [text | {"text": "AB", "signature": "sig"}, secret]


async def test_deepseek_always_gets_reasoning_with_calls(rig):
    await rig.ask("openai-chat", "Ok", messages=answered(CALL), model="deepseek-reasoner")
    assert rig.body["messages"][1]["reasoning_content"] == ""


async def test_prompts_are_cached_and_nothing_is_stored_or_filled_in(rig):
    fields = {"system": "Be brief.", "tools": (RUN,), "session": "s1"}
    await rig.ask("anthropic", "Ok", **fields)
    assert rig.body["cache_control"] == rig.body["system"][0]["cache_control"]
    assert rig.body["tools"][0]["eager_input_streaming"] is True
    await rig.ask("openai", "Ok", **fields)
    assert (rig.body["prompt_cache_key"], rig.body["store"]) == ("s1", False)
    assert rig.body["tools"][0]["strict"] is False


@pytest.mark.parametrize(
    ("prefix", "model", "field", "message"),
    [
        ("openai-chat", "script", "stream_options", "Unrecognized argument: stream_options"),
        ("anthropic", "claude-x", "thinking", "adaptive thinking is not supported on this model"),
        ("openai", "gpt-9x", "reasoning", "Verify your organization to get reasoning summaries."),
    ],
)
async def test_an_optional_field_that_is_refused_is_left_out(rig, prefix, model, field, message):
    await rig.ask(prefix, refusal(400, {"error": {"message": message}}), "Ok", model=model)
    await rig.ask(prefix, "Ok", model=model)
    assert [field in body for body in rig.server.bodies] == [True, False, False]


async def test_options_change_the_body(rig):
    body = {"temperature": 0, "stream_options": None}
    options = {"body": body, "max_output_tokens": 500, "context_window": 8192}
    rig.configure({"ollama": options, "openai-chat": {"null_content": True}})
    reply = await rig.ask("ollama", "Ok")
    assert (rig.body["temperature"], rig.body["max_tokens"]) == (0, 500)
    assert (reply.usage, reply.context_window) == (None, 8192)
    await rig.fail("openai-chat", messages=answered(CALL))
    assert rig.body["messages"][1]["content"] is None
