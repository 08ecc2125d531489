"""What OpenAI's two dialects have in common: keys, errors, content and the pairing of calls."""

from collections.abc import Iterable, Mapping

import msgspec

from wuu_kernel.errors import ProviderError
from wuu_kernel.records.content import (
    AssistantMessage,
    Content,
    Message,
    Text,
    ToolCall,
    ToolMessage,
    ToolResult,
    calls_of,
)
from wuu_kernel.records.models import ModelRequest
from wuu_kernel.testing.wire.dialect import Dialect, Json, Refusal, read_image, read_tool, require

ERROR_TYPES = {429: "rate_limit_error", 503: "server_error"}


class OpenAIDialect(Dialect):
    def authorize(self, headers: Mapping[str, str], key: str) -> None:
        given = headers.get("authorization", "").removeprefix("Bearer ")
        require(given == key, f"Incorrect API key provided: {given}.", 401, "invalid_api_key")

    def request(
        self, entries: Iterable[Message | ToolResult], system: str, tools: list[Json], cap: str
    ) -> ModelRequest:
        schemas = tuple(read_tool(tool, "parameters") for tool in tools)
        require(
            all(tool.name != "python" for tool in schemas),
            "The function name 'python' is reserved for use by this model.",
        )
        require(
            tools or "tool_choice" not in self.body,
            "'tool_choice' is only allowed when 'tools' are specified.",
        )
        return ModelRequest(
            self.body["model"],
            _paired(entries),
            system,
            schemas,
            self.body.get("tool_choice") != "none",
            self.body.get(cap),
            self.body.get("prompt_cache_key", ""),
        )

    def refusal_for(self, error: ProviderError) -> Refusal:
        match error.fault:
            case "transient" if error.retry_after is not None:
                return Refusal(str(error), 429, "rate_limit_exceeded")
            case "transient":
                return Refusal(str(error), 503, "server_error")
            case "overflow":
                window = error.context_window or 128_000
                message = f"This model's maximum context length is {window} tokens."
                return Refusal(message, 400, "context_length_exceeded")
            case "no_vision":
                return Refusal("image_url is only supported by certain models.")
            case "setup":
                return Refusal(str(error), 401, "invalid_api_key")
        return Refusal(str(error))

    def error_body(self, refusal: Refusal) -> Json:
        kind = ERROR_TYPES.get(refusal.status, "invalid_request_error")
        return {"error": {"message": str(refusal), "type": kind, "code": refusal.code}}


def read_content(part: Json, text_type: str, image_type: str = "") -> Content:
    if part["type"] == image_type:
        url = part["image_url"]["url"] if image_type == "image_url" else part["image_url"]
        media_type, data = url.removeprefix("data:").split(";base64,")
        return read_image(media_type, data)
    require(part["type"] == text_type, f"Invalid value: '{part['type']}' is not allowed here.")
    require(part["text"].strip(), "Invalid 'text': empty string.")
    return Text(part["text"])


def read_call(id: str, function: Json, longest_id: int) -> ToolCall:
    require(
        0 < len(id) <= longest_id,
        f"Invalid call id: expected a string with maximum length {longest_id}.",
        code="string_above_max_length",
    )
    name = read_tool({"name": function["name"], "schema": {"type": "object"}}, "schema").name
    try:
        msgspec.json.decode(function["arguments"], type=dict)
    except msgspec.DecodeError as error:
        raise Refusal(f"Failed to parse tool call arguments as JSON: {error}") from None
    return ToolCall(id, name, function["arguments"])


def _paired(entries: Iterable[Message | ToolResult]) -> tuple[Message, ...]:
    """Gather the results that follow each assistant message, which must answer all its calls."""
    messages: list[Message] = []
    seen: set[str] = set()
    open_calls: list[str] = []
    results: list[ToolResult] = []
    for entry in entries:
        if isinstance(entry, ToolResult):
            require(entry.call in open_calls, f"No tool call found for the output {entry.call}.")
            open_calls.remove(entry.call)
            results.append(entry)
            if not open_calls:
                messages.append(ToolMessage(tuple(results)))
                results.clear()
            continue
        if open_calls:
            break
        messages.append(entry)
        for call in calls_of(entry.parts) if isinstance(entry, AssistantMessage) else ():
            require(call.id not in seen, f"Duplicate tool call id {call.id}.")
            seen.add(call.id)
            open_calls.append(call.id)
    require(not open_calls, f"No tool output found for function call {', '.join(open_calls)}.")
    return tuple(messages)
