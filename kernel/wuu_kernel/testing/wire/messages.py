"""The server's side of Anthropic Messages."""

import re
from collections.abc import Mapping

import msgspec

from wuu_kernel.errors import ProviderError
from wuu_kernel.records.content import (
    AssistantMessage,
    Content,
    Image,
    Message,
    Reasoning,
    ReplyPart,
    Text,
    ToolCall,
    ToolMessage,
    ToolResult,
    UserMessage,
    calls_of,
)
from wuu_kernel.records.models import ModelRequest, Reply, Usage
from wuu_kernel.testing.wire.dialect import (
    Block,
    Dialect,
    Events,
    Json,
    Refusal,
    listed,
    read_image,
    read_tool,
    require,
)

ERROR_TYPES = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}
STOPS = {"end": "end_turn", "length": "max_tokens", "refusal": "refusal", "pause": "pause_turn"}
DELTAS = {
    "text": ("text_delta", "text"),
    "reasoning": ("thinking_delta", "thinking"),
    "call": ("input_json_delta", "partial_json"),
}


class Messages(Dialect):
    path = "/v1/messages"

    def authorize(self, headers: Mapping[str, str], key: str) -> None:
        given = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        require(given == key, "invalid x-api-key", 401)
        require("anthropic-version" in headers, "anthropic-version: header is required")

    def read(self) -> ModelRequest:
        body = self.body
        for name in ("temperature", "top_p", "top_k"):
            require(name not in body, f"{name}: Extra inputs are not permitted")
        system = "\n\n".join(_text(block).text for block in listed(body.get("system", [])))
        tools = tuple(read_tool(tool, "input_schema") for tool in body.get("tools", ()))
        require(tools or "tool_choice" not in body, "tool_choice may only be given with tools")
        self._prefix = self.sign(system, tools)
        self._ids: set[str] = set()
        messages: list[Message] = []
        open_calls: list[str] = []
        for index, message in enumerate(body["messages"]):
            blocks = listed(message["content"])
            require(blocks, f"messages.{index}: all messages must have non-empty content")
            answered = [block.get("tool_use_id") for block in blocks[: len(open_calls)]]
            require(
                set(answered) == set(open_calls),
                f"messages.{index - 1}: `tool_use` ids were found without `tool_result` blocks "
                f"immediately after: {', '.join(open_calls)}.",
            )
            if message["role"] == "assistant":
                parts = tuple(self._part(block) for block in blocks)
                messages.append(AssistantMessage(parts))
                open_calls = [call.id for call in calls_of(parts)]
            else:
                require(message["role"] == "user", f'Unexpected role "{message["role"]}".')
                if open_calls:
                    messages.append(ToolMessage(tuple(map(_result, blocks[: len(open_calls)]))))
                if rest := blocks[len(open_calls) :]:
                    messages.append(UserMessage(tuple(map(_content, rest))))
                open_calls = []
            self._prefix = self.sign(self._prefix, [b for b in blocks if b["type"] != "thinking"])
        require(
            messages and not isinstance(messages[-1], AssistantMessage),
            "This model does not support assistant message prefill. "
            "The conversation must end with a user message.",
        )
        allowed = body.get("tool_choice") != {"type": "none"}
        return ModelRequest(
            body["model"], tuple(messages), system, tools, allowed, body["max_tokens"]
        )

    def _part(self, block: Json) -> ReplyPart:
        match block:
            case {"type": "thinking", "thinking": str(text), "signature": str(signature)}:
                own, _, prefix = signature.partition(".")
                require(own == self.sign(text), "Invalid `signature` in `thinking` block")
                require(
                    prefix == self._prefix,
                    "The `thinking` block is bound to a different conversation.",
                )
                return Reasoning(text, signature)
            case {"type": "tool_use", "id": str(id), "name": str(name), "input": arguments}:
                require(
                    re.fullmatch(r"[a-zA-Z0-9_-]+", id),
                    "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'",
                )
                require(id not in self._ids, "`tool_use` ids must be unique")
                require(0 < len(name) <= 200, "tool_use.name: String should have 1-200 characters")
                require(isinstance(arguments, dict), "tool_use.input: Input should be a dictionary")
                self._ids.add(id)
                return ToolCall(id, name, msgspec.json.encode(arguments).decode())
        return _text(block)

    def refusal_for(self, error: ProviderError) -> Refusal:
        match error.fault:
            case "transient":
                return Refusal(str(error), 529 if error.retry_after is None else 429)
            case "overflow":
                window = error.context_window or 200_000
                return Refusal(f"prompt is too long: {window + 1} tokens > {window} maximum")
            case "no_vision":
                return Refusal("This model does not support image input.")
        return Refusal(str(error), 401 if error.fault == "setup" else 400)

    def error_body(self, refusal: Refusal) -> Json:
        kind = ERROR_TYPES.get(refusal.status, "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": str(refusal)}}

    def begin(self) -> Events:
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}
        usage = {"input_tokens": 0, "output_tokens": 1}
        yield {
            "type": "message_start",
            "message": message | {"model": self.body["model"], "usage": usage},
        }
        yield {"type": "ping"}

    def open(self, block: Block) -> Events:
        start = {
            "text": {"type": "text", "text": ""},
            "reasoning": {"type": "thinking", "thinking": "", "signature": ""},
            "call": {"type": "tool_use", "id": block.key, "name": block.name, "input": {}},
        }[block.kind]
        yield {"type": "content_block_start", "index": block.index, "content_block": start}

    def extend(self, block: Block, text: str) -> Events:
        kind, field = DELTAS[block.kind]
        delta = {"type": kind, field: text}
        yield {"type": "content_block_delta", "index": block.index, "delta": delta}

    def close(self, block: Block) -> Events:
        if block.kind == "reasoning":
            signature = f"{self.sign(block.text)}.{self._prefix}"
            delta = {"type": "signature_delta", "signature": signature}
            yield {"type": "content_block_delta", "index": block.index, "delta": delta}
        yield {"type": "content_block_stop", "index": block.index}

    def end(self, reply: Reply) -> Events:
        usage = reply.usage or Usage()
        stop = STOPS.get(reply.stop, reply.raw_stop or reply.stop)
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if reply.calls and reply.stop == "end" else stop},
            "usage": {
                "input_tokens": usage.input_tokens
                - usage.cache_read_tokens
                - usage.cache_write_tokens,
                "cache_read_input_tokens": usage.cache_read_tokens,
                "cache_creation_input_tokens": usage.cache_write_tokens,
                "output_tokens": usage.output_tokens,
            },
        }
        yield {"type": "message_stop"}


def _text(block: Json) -> Text:
    require(block["type"] == "text", f"A `{block['type']}` block is not permitted here.")
    require(block["text"].strip(), "text content blocks must contain non-whitespace text")
    return Text(block["text"])


def _content(block: Json) -> Content:
    require(
        block["type"] != "tool_result",
        f"unexpected `tool_use_id` found in `tool_result` blocks: {block.get('tool_use_id')}.",
    )
    if block["type"] == "image":
        return read_image(block["source"]["media_type"], block["source"]["data"])
    return _text(block)


def _result(block: Json) -> ToolResult:
    content = tuple(map(_content, listed(block.get("content", []))))
    if not block.get("is_error"):
        return ToolResult(block["tool_use_id"], "ok", content)
    require(content, "tool_result: content cannot be empty if `is_error` is true")
    require(
        not any(isinstance(part, Image) for part in content),
        "tool_result: all content must be type `text` if `is_error` is true",
    )
    return ToolResult(block["tool_use_id"], "error", content)
