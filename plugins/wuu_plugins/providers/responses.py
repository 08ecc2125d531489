"""OpenAI Responses, with nothing stored on the server."""

import re
from typing import Any

import msgspec

from wuu_kernel.sdk import (
    AssistantMessage,
    Content,
    Emit,
    ModelRequest,
    Reasoning,
    Reply,
    ReplyPart,
    Stop,
    Text,
    ToolCall,
    Usage,
    text_of,
)

from .dialect import Dialect, Json, Reader, Round, arguments_of, call_id, data_url, name_of
from .faults import Rejected

ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
REASONING_MODEL = re.compile(r"o\d|gpt-([5-9]|\d\d\b)")
SMALLEST_CAP = 16
STOPS: dict[str, Stop] = {
    "completed": "end",
    "max_output_tokens": "length",
    "content_filter": "refusal",
}


class _Event(msgspec.Struct, gc=False):
    type: str = ""
    delta: Any = None
    item_id: str | None = None
    summary_index: int | None = None
    item: Json | None = None
    response: Json | None = None
    error: Any = None


class ResponsesReader(Reader[_Event]):
    """Deltas are only shown. The reply is made of the finished items."""

    decoder = msgspec.json.Decoder(_Event)

    def __init__(self, emit: Emit) -> None:
        super().__init__(emit)
        self._items: list[Json] = []
        self._calls: dict[str | None, tuple[str, str]] = {}
        self._calls_begun = 0
        self._response: Json | None = None

    def take(self, event: _Event, data: bytes) -> None:
        match event.type:
            case "response.output_text.delta" | "response.refusal.delta":
                self.show("text", event.delta)
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self.show("reasoning", event.delta)
            case "response.reasoning_summary_part.added" if event.summary_index:
                self.show("reasoning", "\n\n")
            case "response.function_call_arguments.delta":
                if call := self._calls.get(event.item_id) or self._calls.get(None):
                    self.show("call", event.delta, *call)
            case "response.output_item.added" if event.item:
                if event.item.get("type") == "function_call":
                    self._begin_call(event.item)
            case "response.output_item.done" if event.item:
                self._items.append(event.item)
            case "response.completed" | "response.incomplete" if event.response is not None:
                if event.response.get("error"):
                    raise Rejected(data)
                self._response = {"status": event.type.removeprefix("response.")} | event.response
                self.closed = True
            case kind if kind in ("error", "response.failed") or event.error:
                raise Rejected(data)

    def _begin_call(self, item: Json) -> None:
        """Deltas name a call by its item's id, by its own id, or not at all."""
        call = (str(self._calls_begun), item.get("name") or "")
        self._calls |= dict.fromkeys((item.get("id"), item.get("call_id"), None), call)
        self._calls_begun += 1
        self.show("call", "", *call)

    @property
    def whole(self) -> bool:
        return self._response is not None

    def reply(self) -> Reply:
        response = self._response or {}
        raw_stop = (response.get("incomplete_details") or {}).get("reason") or response["status"]
        stop = STOPS.get(raw_stop, "other")
        parts: list[ReplyPart] = []
        headings: list[Json] = []
        calls_finished = 0
        for item in max(self._items, response.get("output") or [], key=len):
            match item.get("type"):
                case "message":
                    content = item.get("content") or ()
                    text = self.joined([c.get("text") or c.get("refusal") or "" for c in content])
                    if any(piece.get("refusal") for piece in content):
                        stop = "refusal"
                    if text.strip():
                        parts.append(Text(text))
                        headings.append(_only(item, "id", "phase"))
                case "reasoning":
                    pieces = item.get("summary") or item.get("content") or ()
                    text = self.joined(["\n\n".join(piece["text"] for piece in pieces)])
                    kept = _only(item, "type", "id", "summary", "content", "encrypted_content")
                    # Nothing is stored, so an item with only an id and a summary cannot go back.
                    replayable = item.get("encrypted_content") or item.get("content")
                    parts.append(Reasoning(text, {"summary": []} | kept if replayable else None))
                case "function_call":
                    calls_finished += item.get("status") != "incomplete"
                    id, name = item.get("call_id") or "", item.get("name") or ""
                    arguments = self.joined([item.get("arguments") or "{}"])
                    parts.append(ToolCall(id, name, arguments, _only(item, "id") or None))
        if stop == "end" and calls_finished < self._calls_begun:
            stop = "length"
        usage = response.get("usage")
        return Reply(tuple(parts), stop, raw_stop, usage and _usage(usage), opaque=headings or None)


class Responses(Dialect):
    path = "/responses"
    reader = ResponsesReader

    def cap(self, tokens: int | None) -> int | None:
        return tokens and max(tokens, SMALLEST_CAP)

    def fields(self, request: ModelRequest, history: msgspec.Raw) -> Json:
        tools = [
            {
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
                # Strict mode is on unless turned off, and fills in every optional argument.
                "strict": False,
            }
            for tool in request.tools
        ]
        return {
            "model": request.model,
            "stream": True,
            "store": False,
            "max_output_tokens": request.max_output_tokens,
            "tools": tools or None,
            "tool_choice": "none" if tools and not request.allow_calls else None,
            "instructions": request.system or None,
            "input": [history],
        }

    def extras(self, request: ModelRequest) -> Json:
        extras: Json = {"include": ["reasoning.encrypted_content"]}
        if request.session:
            extras["prompt_cache_key"] = request.session
        if REASONING_MODEL.match(request.model):
            extras["reasoning"] = {"summary": "auto"}
        return extras

    def items(self, round: Round) -> list[Json]:
        items = self._output(round.reply) if round.reply else []
        for result in round.results:
            only_text = all(isinstance(part, Text) for part in result.content)
            output = text_of(result.content) if only_text else list(map(_content, result.content))
            id = call_id(result.call, ID)
            items.append({"type": "function_call_output", "call_id": id, "output": output})
        if round.said:
            items.append({"role": "user", "content": list(map(_content, round.said))})
        return items

    def _output(self, reply: AssistantMessage) -> list[Json]:
        """The items as they came. An id ties an item to its reasoning, so both go or neither."""
        own = self.wrote(reply)
        parts = list(reply.parts)
        while parts and isinstance(parts[-1], Reasoning):
            parts.pop()
        thoughts = [part.opaque for part in parts if isinstance(part, Reasoning)]
        tied = own and bool(thoughts) and all(thoughts)
        headings = iter((own and reply.opaque) or ())
        items: list[Json] = []
        for part in parts:
            if isinstance(part, Text):
                heading: Json = next(headings, {})
                item = {"type": "message", "role": "assistant", "content": part.text}
                if tied and "id" in heading:
                    content = [{"type": "output_text", "text": part.text, "annotations": []}]
                    items.append(item | heading | {"content": content, "status": "completed"})
                else:
                    items.append(item | _only(heading, "phase"))
            elif isinstance(part, ToolCall):
                item = {
                    "type": "function_call",
                    "call_id": call_id(part.id, ID),
                    "name": name_of(part),
                    "arguments": arguments_of(part),
                }
                items.append(item | ((tied and part.opaque) or {}))
            elif tied:
                items.append(part.opaque)
        return items


def _only(item: Json, *names: str) -> Json:
    return {name: item[name] for name in names if item.get(name)}


def _content(part: Content) -> Json:
    if isinstance(part, Text):
        return {"type": "input_text", "text": part.text}
    return {"type": "input_image", "image_url": data_url(part), "detail": "auto"}


def _usage(usage: Json) -> Usage:
    details = usage.get("input_tokens_details") or {}
    return Usage(
        usage.get("input_tokens") or 0,
        usage.get("output_tokens") or 0,
        details.get("cached_tokens") or 0,
        details.get("cache_write_tokens") or 0,
    )
