"""Reading a Chat Completions stream. Servers differ, so every field is optional."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from wuu_kernel.sdk import Emit, Reasoning, Reply, ReplyPart, Stop, Text, ToolCall, Usage

from .dialect import Json, Reader
from .faults import Rejected

STOPS: dict[str, Stop] = {
    "stop": "end",
    "tool_calls": "end",
    "function_call": "end",
    "eos": "end",
    "eos_token": "end",
    "end_turn": "end",
    "length": "length",
    "model_length": "length",
    "content_filter": "refusal",
}


class _Function(msgspec.Struct, gc=False):
    name: str | None = None
    arguments: str | Json | None = None


class _CallChange(msgspec.Struct, gc=False):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Json | None = None


class _Change(msgspec.Struct, gc=False):
    content: str | list[Json] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[Json] | None = None
    tool_calls: list[_CallChange] | None = None


class _Choice(msgspec.Struct, gc=False):
    delta: _Change | None = None
    finish_reason: str | None = None
    error: Any = None


class _Chunk(msgspec.Struct, gc=False):
    choices: list[_Choice] | None = None
    usage: Json | None = None
    error: Any = None
    object: str | None = None


@dataclass
class _Call:
    key: str
    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    extra: Json | None = None


class ChatReader(Reader[_Chunk]):
    decoder = msgspec.json.Decoder(_Chunk)

    def __init__(self, emit: Emit) -> None:
        super().__init__(emit)
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._replay: Json = {}
        self._calls: list[_Call] = []
        self._by_index: dict[int | None, _Call] = {}
        self._usage: Json | None = None
        self._stop = ""
        self._refused = False
        self._stopped_alone = False

    def take(self, event: _Chunk, data: bytes) -> None:
        if event.error or event.object == "error":
            raise Rejected(data)
        self._usage = event.usage or self._usage
        if not event.choices:
            return
        choice = event.choices[0]
        if choice.error or choice.finish_reason == "error":
            raise Rejected(msgspec.json.encode(choice.error or "It failed in mid-answer."))
        added = choice.delta is not None and self._extend(choice.delta)
        if choice.finish_reason and STOPS.get(self._stop or "stop") == "end":
            self._stop = choice.finish_reason.lower()
        if added or choice.finish_reason:
            self._stopped_alone = not added

    @property
    def whole(self) -> bool:
        # Some proxies mark every chunk as the last, so one with content proves nothing.
        return bool(self._stop) and (self.closed or self._stopped_alone)

    def _extend(self, change: _Change) -> bool:
        text, thought = (
            change.content or change.refusal,
            change.reasoning_content or change.reasoning,
        )
        if isinstance(text, list):
            thought = "".join(t.get("text", "") for part in text for t in part.get("thinking", ()))
            text = "".join(part.get("text", "") for part in text)
        if thought:
            self._reasoning.append(thought)
            self.show("reasoning", thought)
            if change.reasoning_content:
                self._replay["reasoning_content"] = True
        if text:
            self._text.append(text)
            self._refused |= bool(change.refusal)
            self.show("text", text)
        for fragment in change.reasoning_details or ():
            _merge_detail(self._replay.setdefault("reasoning_details", []), fragment)
        for call in change.tool_calls or ():
            self._extend_call(call)
        return bool(text or thought or change.tool_calls)

    def _extend_call(self, change: _CallChange) -> None:
        function = change.function or _Function()
        text = function.arguments or ""
        if not isinstance(text, str):
            text = msgspec.json.encode(text).decode()
        call = self._continued(change, function.name or "", text)
        if call is None:
            call = _Call(str(len(self._calls)))
            self._calls.append(call)
        self._by_index[change.index] = self._by_index[None] = call
        call.id = call.id or change.id or ""
        call.name = call.name or function.name or ""
        call.extra = change.extra_content or call.extra
        call.pieces.append(text)
        self.show("call", text, call.key, call.name)

    def _continued(self, change: _CallChange, name: str, text: str) -> _Call | None:
        """The call that a delta belongs to. Neither the id nor the index is reliable alone."""
        call = self._by_index.get(change.index)
        if change.id and not (call and call.id in ("", change.id)):
            call = next((c for c in reversed(self._calls) if c.id == change.id), None)
        elif call is None and not name and change.extra_content:
            call = self._by_index.get(None)
        if call is None or not (name and call.name):
            return call
        if name != call.name and change.index not in self._by_index:
            return None
        # A name with more to say after finished arguments is the next call, whatever its id.
        begins = text.strip() or name != call.name or change.index not in self._by_index
        return None if begins and _is_json(call.pieces) else call

    def reply(self) -> Reply:
        parts: list[ReplyPart] = []
        if self._reasoning or self._replay:
            parts.append(Reasoning(self.joined(self._reasoning), self._replay or None))
        if (text := self.joined(self._text)).strip():
            parts.append(Text(text))
        for call in self._calls:
            opaque = {"id": call.id} | ({"extra_content": call.extra} if call.extra else {})
            parts.append(ToolCall(call.id, call.name, self.joined(call.pieces) or "{}", opaque))
        stop = "refusal" if self._refused else STOPS.get(self._stop, "other")
        return Reply(tuple(parts), stop, self._stop, _usage(self._usage) if self._usage else None)


def _is_json(pieces: list[str]) -> bool:
    last = next((piece for piece in reversed(pieces) if piece.strip()), "")
    if not last.rstrip().endswith("}"):
        return False
    try:
        msgspec.json.decode("".join(pieces))
    except (ValueError, RecursionError):
        return False
    return True


def _merge_detail(details: list[Json], fragment: Json) -> None:
    """OpenRouter streams a detail in fragments, with its signature last, and wants it whole."""
    last = details[-1] if details else {}
    same = all(last.get(name) == fragment.get(name) for name in ("type", "index"))
    if not (details and same) or "data" in fragment:
        details.append(fragment)
        return
    for name, value in fragment.items():
        if value:
            last[name] = (last.get(name) or "") + value if name in ("text", "summary") else value


def _usage(usage: Json) -> Usage:
    details = usage.get("prompt_tokens_details") or {}
    return Usage(
        usage.get("prompt_tokens") or 0,
        usage.get("completion_tokens") or 0,
        details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0,
        details.get("cache_write_tokens") or 0,
    )
