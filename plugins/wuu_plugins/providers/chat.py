"""Chat Completions requests, in the form that the most servers take."""

import re

import msgspec

from wuu_kernel.sdk import (
    AssistantMessage,
    Content,
    Image,
    ModelRequest,
    Reasoning,
    Text,
    ToolCall,
    calls_of,
    text_of,
)

from .chat_stream import ChatReader
from .dialect import Dialect, Json, Round, Target, arguments_of, call_id, data_url, name_of

ID = re.compile(r"[a-zA-Z0-9_-]{1,40}")
MISTRAL_ID = re.compile(r"[a-zA-Z0-9]{9}")
MISTRAL = re.compile(r"(mis|mix|pix|codes|devs|magis|minis)tral", re.IGNORECASE)
# Gemini refuses a call without a thought signature. This stands in for another model's calls.
UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class Chat(Dialect):
    path = "/chat/completions"
    reader = ChatReader

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        host = target.endpoint.host
        self._openai = host == "api.openai.com" or host.endswith(".azure.com")
        self._gemini = host.endswith(".googleapis.com") and "gemini" in target.model
        self._deepseek = "deepseek" in target.model.lower()
        self._mistral = host == "api.mistral.ai" or bool(MISTRAL.search(target.model))

    def fields(self, request: ModelRequest, history: msgspec.Raw) -> Json:
        tools = [
            {
                "type": "function",
                "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                },
            }
            for tool in request.tools
        ]
        system = [{"role": "system", "content": request.system}] if request.system.strip() else []
        return {
            "model": request.model,
            "stream": True,
            "max_completion_tokens" if self._openai else "max_tokens": request.max_output_tokens,
            "tools": tools or None,
            "tool_choice": "none" if tools and not request.allow_calls else None,
            "messages": [*system, history],
        }

    def extras(self, request: ModelRequest) -> Json:
        extras: Json = {"stream_options": {"include_usage": True}}
        if self._openai and request.session:
            extras["prompt_cache_key"] = request.session
        return extras

    def items(self, round: Round) -> list[Json]:
        items: list[Json] = []
        shown: list[Content] = []
        if reply := round.reply:
            ids = {call.id: self._id(call, reply) for call in calls_of(reply.parts)}
            items.append(self._assistant(reply, ids))
            for result in round.results:
                # A tool message holds only text, so images follow in a user message.
                text, id = text_of(result.content), ids[result.call]
                if images := [part for part in result.content if isinstance(part, Image)]:
                    text = f"{text}\n\n(Its images follow.)".lstrip()
                    shown += [Text(f"Images from the tool call {id}:"), *images]
                items.append({"role": "tool", "tool_call_id": id, "content": text})
        if said := (*shown, *round.said):
            if round.results and self._mistral:
                # Mistral refuses a user message straight after a tool message.
                items.append({"role": "assistant", "content": "I have the results."})
            only_text = all(isinstance(part, Text) for part in said)
            content = text_of(said) if only_text else list(map(_content, said))
            items.append({"role": "user", "content": content})
        return items

    def _id(self, call: ToolCall, reply: AssistantMessage) -> str:
        if self.wrote(reply) and call.opaque and call.opaque.get("id") == call.id:
            return call.id
        return call_id(call.id, MISTRAL_ID, 9) if self._mistral else call_id(call.id, ID)

    def _assistant(self, reply: AssistantMessage, ids: dict[str, str]) -> Json:
        own = self.wrote(reply)
        empty = None if self.target.null_content else ""
        message: Json = {"role": "assistant", "content": text_of(reply.parts) or empty}
        calls: list[Json] = []
        for part in reply.parts:
            opaque = part.opaque if own and not isinstance(part, Text) and part.opaque else {}
            if isinstance(part, Reasoning):
                message |= opaque
                if "reasoning_content" in opaque:
                    message["reasoning_content"] = part.text
            elif isinstance(part, ToolCall):
                function = {"name": name_of(part), "arguments": arguments_of(part)}
                calls.append(
                    opaque | {"id": ids[part.id], "type": "function", "function": function}
                )
        if calls:
            message["tool_calls"] = calls
            if self._deepseek:
                message.setdefault("reasoning_content", "")
            if self._gemini:
                calls[0].setdefault("extra_content", UNSIGNED)
        return message


def _content(part: Content) -> Json:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    return {"type": "image_url", "image_url": {"url": data_url(part)}}
