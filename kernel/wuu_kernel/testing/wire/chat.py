"""The server's side of Chat Completions, as strict as the strictest compatible servers."""

import itertools
from collections.abc import Iterable

import msgspec

from wuu_kernel.records.content import (
    AssistantMessage,
    Message,
    Reasoning,
    ReplyPart,
    ToolResult,
    UserMessage,
    text_of,
)
from wuu_kernel.records.models import ModelRequest, Reply
from wuu_kernel.testing.wire.dialect import Block, Events, Json, listed, require
from wuu_kernel.testing.wire.openai import OpenAIDialect, read_call, read_content

STOPS = {"end": "stop", "refusal": "content_filter"}
DONE: Json = {}


class Chat(OpenAIDialect):
    path = "/v1/chat/completions"

    def read(self) -> ModelRequest:
        messages, system = self.body["messages"], ""
        if messages[0]["role"] == "system":
            first, *messages = messages
            system = text_of(tuple(read_content(part, "text") for part in listed(first["content"])))
        for before, after in itertools.pairwise(message["role"] for message in messages):
            require(
                before != after or after == "tool",
                "Conversation roles must alternate user/assistant/user/assistant/...",
            )
        caps = [name for name in ("max_tokens", "max_completion_tokens") if name in self.body]
        require(len(caps) < 2, "Setting 'max_tokens' and 'max_completion_tokens' is not supported.")
        require(self.body.get("tools") != [], "Invalid 'tools': empty array.")
        tools = [tool["function"] for tool in self.body.get("tools", ())]
        return self.request(map(_entry, messages), system, tools, "".join(caps))

    def begin(self) -> Events:
        yield self._choice({"role": "assistant", "content": ""})

    def open(self, block: Block) -> Events:
        if block.kind == "call":
            function = {"name": block.name, "arguments": ""}
            yield self._call({"id": block.key, "type": "function", "function": function})

    def extend(self, block: Block, text: str) -> Events:
        if block.kind == "call":
            yield self._call({"function": {"arguments": text}})
        else:
            yield self._choice({"content" if block.kind == "text" else "reasoning_content": text})

    def close(self, block: Block) -> Events:
        yield from ()

    def end(self, reply: Reply) -> Events:
        stop = STOPS.get(reply.stop, reply.raw_stop or reply.stop)
        yield self._choice({}, "tool_calls" if reply.calls and reply.stop == "end" else stop)
        if reply.usage and self.body.get("stream_options", {}).get("include_usage"):
            usage = {
                "prompt_tokens": reply.usage.input_tokens,
                "completion_tokens": reply.usage.output_tokens,
                "total_tokens": reply.usage.total_tokens,
                "prompt_tokens_details": {"cached_tokens": reply.usage.cache_read_tokens},
            }
            yield self._choice({}) | {"choices": [], "usage": usage}
        yield DONE

    def frame(self, events: Iterable[Json]) -> bytes:
        return b"".join(
            b"data: %b\n\n" % (b"[DONE]" if event is DONE else msgspec.json.encode(event))
            for event in events
        )

    def _call(self, fields: Json) -> Json:
        index = sum(block.kind == "call" for block in self.blocks) - 1
        return self._choice({"tool_calls": [{"index": index} | fields]})

    def _choice(self, delta: Json, finish: str | None = None) -> Json:
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion.chunk",
            "created": 0,
            "model": self.body["model"],
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
        }


def _entry(message: Json) -> Message | ToolResult:
    role, content = message["role"], message["content"]
    require(content is not None, "invalid message content type: <nil>")
    if role == "user":
        return UserMessage(tuple(read_content(p, "text", "image_url") for p in listed(content)))
    if role == "tool":
        texts = tuple(read_content(part, "text") for part in listed(content))
        return ToolResult(message["tool_call_id"], "ok", texts)
    require(role == "assistant", f"A message with the role '{role}' must be at the beginning.")
    parts: list[ReplyPart] = []
    if message.get("reasoning_content"):
        parts.append(Reasoning(message["reasoning_content"]))
    if content:
        parts += [read_content(part, "text") for part in listed(content)]  # type: ignore[misc]
    parts += [read_call(call["id"], call["function"], 40) for call in message.get("tool_calls", ())]
    return AssistantMessage(tuple(parts))
