"""Anthropic Messages."""

import re
from dataclasses import dataclass, field
from typing import Any

import msgspec

from wuu_kernel.sdk import (
    AssistantMessage,
    Content,
    Emit,
    Image,
    ModelRequest,
    Reasoning,
    Reply,
    ReplyPart,
    Stop,
    Text,
    ToolCall,
    ToolResult,
    Usage,
)

from .dialect import Dialect, Json, Reader, Round, arguments_of, call_id, name_of
from .faults import Rejected

ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
CACHE = {"type": "ephemeral"}
DEFAULT_CAP = 32_000
STOPS: dict[str, Stop] = {
    "end_turn": "end",
    "tool_use": "end",
    "stop_sequence": "end",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
    "pause_turn": "pause",
}


class _Change(msgspec.Struct, gc=False):
    text: str | None = None
    thinking: str | None = None
    signature: str | None = None
    partial_json: str | None = None
    stop_reason: str | None = None


class _Event(msgspec.Struct, gc=False):
    type: str = ""
    index: int = 0
    delta: _Change | None = None
    content_block: Json | None = None
    message: Any = None
    usage: Json | None = None
    error: Any = None


@dataclass
class _Block:
    start: Json
    pieces: list[str]
    signature: list[str] = field(default_factory=list)


class MessagesReader(Reader[_Event]):
    decoder = msgspec.json.Decoder(_Event)

    def __init__(self, emit: Emit) -> None:
        super().__init__(emit)
        self._blocks: list[_Block] = []
        self._open: dict[int, _Block] = {}
        self._usage: dict[str, int] = {}
        self._stop = ""

    def take(self, event: _Event, data: bytes) -> None:
        if event.type == "content_block_delta" and event.delta:
            self._extend(event.index, event.delta)
        elif event.type == "content_block_start" and (start := event.content_block):
            self._open[event.index] = block = _Block(start, [])
            self._blocks.append(block)
            first = _Change(start.get("text"), start.get("thinking"), start.get("signature"), "")
            self._extend(event.index, first)
        elif event.type == "message_start":
            self._count(event.message.get("usage"))
        elif event.type == "message_delta":
            self._count(event.usage)
            self._stop = (event.delta and event.delta.stop_reason) or self._stop
        elif event.type == "message_stop":
            self.closed = True
        elif event.type == "error" or event.error:
            raise Rejected(data)

    def is_novel(self, data: bytes) -> bool:
        kind = msgspec.json.decode(data)["type"]
        return not kind.startswith(("content_block_", "message_", "error"))

    def _extend(self, index: int, change: _Change) -> None:
        block = self._open[index]
        if change.text:
            block.pieces.append(change.text)
            self.show("text", change.text)
        elif change.thinking:
            block.pieces.append(change.thinking)
            self.show("reasoning", change.thinking)
        elif change.partial_json is not None and block.start["type"] == "tool_use":
            block.pieces.append(change.partial_json)
            self.show("call", change.partial_json, str(index), block.start.get("name") or "")
        if change.signature:
            block.signature.append(change.signature)

    def _count(self, usage: Json | None) -> None:
        """The counts are running totals, so the latest of each is right."""
        self._usage |= {name: n for name, n in (usage or {}).items() if isinstance(n, int)}

    @property
    def whole(self) -> bool:
        return self.closed and bool(self._stop)

    def reply(self) -> Reply:
        parts = tuple(filter(None, map(self._part, self._blocks)))
        usage = None
        if counts := self._usage:
            read = counts.get("cache_read_input_tokens", 0)
            written = counts.get("cache_creation_input_tokens", 0)
            prompt = counts.get("input_tokens", 0) + read + written
            usage = Usage(prompt, counts.get("output_tokens", 0), read, written)
        return Reply(parts, STOPS.get(self._stop, "other"), self._stop, usage)

    def _part(self, block: _Block) -> ReplyPart | None:
        start, text = block.start, self.joined(block.pieces)
        match start["type"]:
            case "text" if text.strip():
                return Text(text)
            case "thinking":
                return Reasoning(text, {"signature": "".join(block.signature)})
            case "redacted_thinking":
                return Reasoning("", start)
            case "tool_use":
                arguments = text or msgspec.json.encode(start.get("input") or {}).decode()
                return ToolCall(start.get("id") or "", start.get("name") or "", arguments)
        return None


class Messages(Dialect):
    path = "/v1/messages"
    models_path = "/v1/models?limit=1000"
    reader = MessagesReader

    def cap(self, tokens: int | None) -> int:
        return tokens or DEFAULT_CAP

    def fields(self, request: ModelRequest, history: msgspec.Raw) -> Json:
        system = [{"type": "text", "text": request.system, "cache_control": CACHE}]
        tools = [
            {
                "name": tool.name,
                "description": tool.description,
                "input_schema": tool.parameters,
                # Otherwise each value is held back until it is whole, and code arrives at once.
                "eager_input_streaming": True,
            }
            for tool in request.tools
        ]
        return {
            "model": request.model,
            "stream": True,
            "max_tokens": request.max_output_tokens,
            "tools": tools or None,
            "tool_choice": {"type": "none"} if tools and not request.allow_calls else None,
            "system": system if request.system.strip() else None,
            "messages": [history],
        }

    def extras(self, request: ModelRequest) -> Json:
        extras: Json = {"cache_control": CACHE}
        if request.model.startswith("claude-"):
            extras["thinking"] = {"type": "adaptive", "display": "summarized"}
        return extras

    def items(self, round: Round) -> list[Json]:
        items = [{"role": "assistant", "content": self._blocks(round.reply)}] if round.reply else []
        if content := [*map(_result, round.results), *map(_content, round.said)]:
            items.append({"role": "user", "content": content})
        return items

    def _blocks(self, reply: AssistantMessage) -> list[Json]:
        blocks: list[Json] = []
        for part in reply.parts:
            if isinstance(part, Text):
                blocks.append(_content(part))
            elif isinstance(part, ToolCall):
                call = {"id": call_id(part.id, ID), "name": name_of(part)}
                blocks.append(
                    {"type": "tool_use", **call, "input": msgspec.Raw(arguments_of(part))}
                )
            elif part.opaque and self.wrote(reply):
                thinking = {"type": "thinking", "thinking": part.text} | part.opaque
                blocks.append(thinking if "signature" in part.opaque else part.opaque)
        return blocks


def _content(part: Content) -> Json:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    source = {"type": "base64", "media_type": part.media_type, "data": part.data}
    return {"type": "image", "source": source}


def _result(result: ToolResult) -> Json:
    block: Json = {
        "type": "tool_result",
        "tool_use_id": call_id(result.call, ID),
        "content": list(map(_content, result.content)),
    }
    # A flagged result may hold only text. Code that plots and then raises shows its traceback.
    if result.outcome != "ok" and not any(isinstance(part, Image) for part in result.content):
        block["is_error"] = True
    return block
