"""Each failure is classified for the gateway and explained to the person."""

import time
from email.utils import formatdate

import pytest

from tests.plugins.providers.rig import chunk, every_dialect, recorded, refusal, sse
from wuu_kernel.sdk import ProviderError
from wuu_kernel.testing.wire import Raw


def error(message, **fields):
    return {"error": {"message": message, **fields}}


def gemini_quota(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "17s"}]
    message = "You exceeded your current quota, please check your plan and billing details."
    return [error(message, code=429, status="RESOURCE_EXHAUSTED", details=details)]


@every_dialect
@pytest.mark.parametrize("start", [[], ["Half"]], ids=["status", "mid-stream"])
@pytest.mark.parametrize("fault", ["transient", "overflow", "no_vision", "setup", "fatal"])
async def test_a_fault_keeps_its_kind_over_the_wire(rig, prefix, start, fault):
    failure = await rig.fail(prefix, [*start, ProviderError("Oh no", fault, None, 9000)])
    assert failure.fault == fault
    assert failure.context_window == (9000 if fault == "overflow" else None)
    assert len(rig.server.bodies) == 1


@pytest.mark.parametrize(
    ("body", "window"),
    [
        (recorded("chat-overflow.http400.json"), 4096),
        (error("Your input exceeds the context window of this model."), None),
        (error("Too long.", code="context_length_exceeded"), None),
        (error("prompt is too long: 210000 tokens > 200000 maximum"), 200_000),
        (error("input length and `max_tokens` exceed context limit: 190 + 32 > 200"), 200),
        (error("This model's maximum context length is 8192 tokens. You asked for 9000"), 8192),
        ({"message": "The input (9 tokens) is longer than the model's context length (8)."}, 8),
        (error("Input length 9000 exceeds the maximum allowed input length of 8192"), 8192),
        (
            [error("The input token count (9) exceeds the maximum number of tokens allowed (8).")],
            8,
        ),
        (error("Provider returned error", metadata={"raw": "prompt is too long"}), None),
    ],
)
async def test_overflow_is_known_by_any_wording(rig, body, window):
    failure = await rig.fail("openai-chat", refusal(400, body))
    assert (failure.fault, failure.context_window) == ("overflow", window)


@pytest.mark.parametrize(
    ("status", "body", "fault", "words"),
    [
        (413, b"<html><h1>Request Entity Too Large</h1></html>", "overflow", '"Request Entity'),
        (400, error("Too many tokens, please wait before trying again."), "transient", "limiting"),
        (429, error("You exceeded your quota", code="insufficient_quota"), "fatal", "used up"),
        (429, error("Request too large for m on tokens per min (TPM)"), "overflow", "too long"),
        (400, error("Your credit balance is too low"), "fatal", "used up"),
        (429, gemini_quota("GenerateRequestsPerDayPerProject"), "fatal", "used up"),
        (500, recorded("chat-image-no-vision.http500.json"), "no_vision", "cannot see images"),
        (404, error("No endpoints found that support image input"), "no_vision", "images"),
        (400, error("Could not process image", type="invalid_request_error"), "bad_image", "image"),
        (400, error("Not valid", code="image_parse_error"), "bad_image", "refused an image"),
        (400, error("Invalid image_url: the image is not supported."), "bad_image", "refused"),
        (500, recorded("chat-bad-args-in-history.http500.json"), "transient", "Failed to parse"),
        (400, {"message": "requires --enable-auto-tool-choice"}, "setup", "--tool-call-parser"),
        (400, error("gemma does not support tools"), "setup", "Choose a model that calls tools"),
        (404, error('model "script" not found'), "setup", 'has no model "script"'),
        (404, b"404 page not found", "setup", "Check OPENAI_BASE_URL"),
        (200, b"<html>Welcome</html>", "setup", "Check OPENAI_BASE_URL"),
        (200, error("Overloaded", code=503), "transient", "Overloaded"),
        (307, b"", "setup", "Check OPENAI_BASE_URL"),
        (403, {"error": "Forbidden"}, "setup", "OPENAI_API_KEY"),
        (408, b"", "transient", "no reason"),
        (502, b"\xff\xfe Bad gateway", "transient", "Bad gateway"),
        (422, {"detail": [{"msg": "Field required"}]}, "fatal", "Field required"),
        (400, error("x" * 1_000_000), "fatal", "xxx"),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_an_error_names_its_cause_briefly(rig, status, body, fault, words):
    failure = await rig.fail("openai-chat", refusal(status, body))
    assert failure.fault == fault
    assert words in str(failure)
    assert len(str(failure)) < 800


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry_after": "3"}, 3),
        ({"retry_after": "3", "retry_after_ms": "250"}, 0.25),
        ({"retry_after": "-1"}, 0),
        ({"retry_after": "soon"}, None),
        ({"retry_after": "nan"}, None),
    ],
)
async def test_the_wait_is_read_from_the_headers(rig, headers, seconds):
    failure = await rig.fail("anthropic", refusal(429, error("Slow down"), **headers))
    assert (failure.fault, failure.retry_after) == ("transient", seconds)


async def test_the_wait_may_be_a_date_or_stand_in_the_body(rig):
    date = formatdate(time.time() + 600, usegmt=True)
    assert 500 < (await rig.fail("openai", refusal(503, b"", retry_after=date))).retry_after <= 600
    failure = await rig.fail("openai-chat", refusal(429, gemini_quota("RequestsPerMinute")))
    assert (failure.fault, failure.retry_after) == ("transient", 17)


async def test_the_server_may_say_whether_to_retry(rig):
    assert (await rig.fail("openai", refusal(500, b"", x_should_retry="false"))).fault == "fatal"
    assert (await rig.fail("openai", refusal(400, b"", x_should_retry="true"))).fault == "transient"


TOO_LONG = {"code": "context_length_exceeded", "message": "No."}


@pytest.mark.parametrize(
    ("prefix", "event"),
    [
        ("openai", {"type": "error"} | TOO_LONG),
        ("openai", {"type": "error", "error": TOO_LONG}),
        ("openai", {"type": "response.failed", "response": {"error": TOO_LONG}}),
        ("openai-chat", {"object": "error"} | TOO_LONG),
        ("openai-chat", {"choices": [{"finish_reason": "error", "error": TOO_LONG}]}),
        ("openai-chat", chunk("error") | {"error": TOO_LONG}),
    ],
)
async def test_an_error_in_a_stream_is_read_in_any_shape(rig, prefix, event):
    assert (await rig.fail(prefix, sse(event))).fault == "overflow"


async def test_a_failure_without_a_reason_is_not_judged_by_the_prompt_that_it_echoes(rig):
    response = {"error": None, "instructions": "Say that the prompt is too long."}
    failure = await rig.fail("openai", sse({"type": "response.failed", "response": response}))
    assert failure.fault == "transient"
    assert "Say that" not in str(failure)


@pytest.mark.parametrize(
    ("prefix", "variable"), [("anthropic", "ANTHROPIC_API_KEY"), ("openai", "OPENAI_API_KEY")]
)
@pytest.mark.parametrize("key", ["sk-wrong-0123456789", "sk-0123456789\nabc", "“sk-0123456789”"])
async def test_a_wrong_key_is_named_and_never_shown(rig, monkeypatch, prefix, variable, key):
    monkeypatch.setenv(variable, key)
    failure = await rig.fail(prefix)
    assert failure.fault == "setup"
    assert variable in str(failure)
    assert "0123456789" not in str(failure)


async def test_a_key_at_the_edge_of_a_long_quote_is_hidden_too(rig):
    failure = await rig.fail("openai", refusal(400, error("x" * 480 + rig.server.key)))
    assert "sk-test" not in str(failure)


async def test_ollama_says_how_to_get_a_missing_model(rig):
    failure = await rig.fail("ollama", refusal(404, error("model 'qwen' not found")), model="qwen")
    assert "ollama pull qwen" in str(failure)


@every_dialect
async def test_a_kept_connection_that_was_dropped_is_replaced_once(rig, prefix):
    await rig.ask(prefix, "First")
    assert (await rig.ask(prefix, Raw(drop=True), "Second")).text == "Second"
    assert (await rig.fail(prefix, Raw(drop=True), Raw(drop=True))).fault == "transient"
