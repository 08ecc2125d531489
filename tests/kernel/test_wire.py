"""The loopback server speaks to the official SDKs, and refuses what the real services refuse."""

import anthropic
import openai
import pytest

from wuu_kernel.errors import ProviderError
from wuu_kernel.sdk import Reasoning
from wuu_kernel.testing import call

HI = {"role": "user", "content": "Hi"}
PNG = "data:image/png;base64,AAAA"
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}


@pytest.fixture(scope="module")
def claude(shared_model_server):
    server = shared_model_server
    with anthropic.Anthropic(api_key=server.key, base_url=server.url, max_retries=0) as client:
        yield client


@pytest.fixture(scope="module")
def gpt(shared_model_server):
    server = shared_model_server
    with openai.OpenAI(api_key=server.key, base_url=f"{server.url}/v1", max_retries=0) as client:
        yield client


def messages(client, history, model="m", **fields):
    with client.messages.stream(model=model, max_tokens=99, messages=history, **fields) as stream:
        return stream.get_final_message()


def responses(client, history, model="m", **fields):
    *_, last = client.responses.create(model=model, input=history, stream=True, **fields)
    return last.response


def chat(client, history, **fields):
    with client.chat.completions.stream(model="m", messages=history, **fields) as stream:
        return stream.get_final_completion().choices[0].message


def use(id):
    block = {"type": "tool_use", "id": id, "name": "f", "input": {}}
    return {"role": "assistant", "content": [block]}


def result(id, content="42", **fields):
    block = {"type": "tool_result", "tool_use_id": id, "content": content, **fields}
    return {"role": "user", "content": [block]}


def chat_call(id, arguments="{}"):
    made = {"id": id, "type": "function", "function": {"name": "f", "arguments": arguments}}
    return {"role": "assistant", "content": "", "tool_calls": [made]}


def chat_result(id, content="42"):
    return {"role": "tool", "tool_call_id": id, "content": content}


def test_the_official_sdks_read_its_streams(script, claude, gpt):
    script.otherwise = ["Let me see.", call("f", x=1)]
    text, made = messages(claude, [HI]).content
    assert (text.text, made.input) == ("Let me see.", {"x": 1})
    response = responses(gpt, [HI])
    assert (response.output_text, response.output[1].arguments) == ("Let me see.", '{"x":1}')
    message = chat(gpt, [HI])
    assert (message.content, message.tool_calls[0].function.arguments) == ("Let me see.", '{"x":1}')


@pytest.mark.parametrize(
    ("history", "words"),
    [
        ([HI, use("a"), HI], "without `tool_result`"),
        ([result("a")], "unexpected `tool_use_id`"),
        ([HI, use("a:0"), result("a:0")], "should match pattern"),
        ([HI, use("a"), result("a"), use("a"), result("a")], "must be unique"),
        ([HI, use("a"), result("a", [IMAGE], is_error=True)], "must be type `text`"),
        ([HI, use("a"), result("a", [], is_error=True)], "cannot be empty"),
        ([{"role": "user", "content": " "}], "non-whitespace"),
        ([HI, {"role": "assistant", "content": "So"}], "prefill"),
        ([{"role": "user"}], "not valid"),
    ],
)
def test_messages_refuses(script, claude, history, words):
    with pytest.raises(anthropic.BadRequestError, match=words):
        messages(claude, history)
    assert not script.requests


@pytest.mark.parametrize(
    ("history", "words"),
    [
        ([HI, chat_call("a"), HI], "No tool output found"),
        ([HI, chat_result("a")], "No tool call found"),
        ([HI, chat_call("a" * 41), chat_result("a" * 41)], "maximum length 40"),
        ([HI, *[chat_call("a"), chat_result("a")] * 2], "Duplicate"),
        ([HI, chat_call("a", '{"x'), chat_result("a")], "Failed to parse"),
        (
            [
                HI,
                chat_call("a"),
                chat_result("a", [{"type": "image_url", "image_url": {"url": PNG}}]),
            ],
            "not allowed here",
        ),
        ([HI, HI], "must alternate"),
        ([HI, {"role": "system", "content": "Late"}], "at the beginning"),
        ([{"role": "user", "content": ""}], "empty string"),
    ],
)
def test_chat_refuses(script, gpt, history, words):
    with pytest.raises(openai.BadRequestError, match=words):
        chat(gpt, history)
    assert not script.requests


@pytest.mark.parametrize("name", ["a.b", "x" * 65, "python"])
def test_a_bad_tool_name_is_refused(script, gpt, name):
    tool = {"type": "function", "name": name, "parameters": {"type": "object"}}
    with pytest.raises(openai.BadRequestError, match="name"):
        responses(gpt, [HI], tools=[tool])


def test_thinking_holds_only_unchanged_for_its_model_and_its_conversation(script, claude):
    script.otherwise = [Reasoning("Hm."), "So."]
    signature = messages(claude, [HI]).content[0].signature

    def replay(first=HI, text="Hm.", **fields):
        thinking = {"type": "thinking", "thinking": text, "signature": signature}
        reply = {"role": "assistant", "content": [thinking, {"type": "text", "text": "So."}]}
        return messages(claude, [first, reply, HI], **fields)

    assert replay().stop_reason == "end_turn"
    for change, words in [
        ({"text": "Aha."}, "Invalid `signature`"),
        ({"model": "other"}, "Invalid `signature`"),
        ({"system": "New"}, "different conversation"),
        ({"first": {"role": "user", "content": "Edited"}}, "different conversation"),
    ]:
        with pytest.raises(anthropic.BadRequestError, match=words):
            replay(**change)


def test_responses_items_must_come_back_whole_and_together(script, gpt):
    script.add([Reasoning("Hm."), call("f")], "Ok")
    thought, made = (item.to_dict() for item in responses(gpt, [HI]).output)
    output = {"type": "function_call_output", "call_id": made["call_id"], "output": "42"}
    for history, words in [
        ([made, output], "required 'reasoning' item"),
        ([thought, HI], "required following item"),
        ([thought | {"encrypted_content": None}, made, output], "not found"),
        ([thought | {"encrypted_content": "x"}, made, output], "could not be verified"),
        ([thought, made, HI, output], "No tool output found"),
    ]:
        with pytest.raises(openai.APIStatusError, match=words):
            responses(gpt, [HI, *history])
    assert responses(gpt, [HI, thought, made, output]).output_text == "Ok"


def test_a_wrong_key_is_refused(script, claude, gpt):
    with pytest.raises(anthropic.AuthenticationError):
        messages(claude.with_options(api_key="wrong"), [HI])
    with pytest.raises(openai.AuthenticationError):
        chat(gpt.with_options(api_key="wrong"), [HI])


def test_a_scripted_error_is_a_status_or_an_event(script, claude):
    script.add(ProviderError("Slow down", "transient", 7), ["Half", ProviderError("Oh no")])
    with pytest.raises(anthropic.RateLimitError) as caught:
        messages(claude, [HI])
    assert caught.value.response.headers["retry-after"] == "7"
    with pytest.raises(anthropic.APIStatusError, match="Oh no") as caught:
        messages(claude, [HI])
    assert caught.value.response.status_code == 200
