"""The server's side of OpenAI Responses. It stores nothing, as with `store: false`."""

import itertools
from collections.abc import Iterator

from wuu_kernel.records.content import (
    AssistantMessage,
    Message,
    Reasoning,
    ReplyPart,
    Text,
    ToolResult,
    UserMessage,
    text_of,
)
from wuu_kernel.records.models import ModelRequest, Reply
from wuu_kernel.testing.wire.dialect import Block, Events, Json, Refusal, listed, require
from wuu_kernel.testing.wire.openai import OpenAIDialect, read_call, read_content

REASONS = {"length": "max_output_tokens", "refusal": "content_filter"}
DELTAS = {
    "text": "response.output_text.delta",
    "reasoning": "response.reasoning_summary_text.delta",
    "call": "response.function_call_arguments.delta",
}


class Responses(OpenAIDialect):
    path = "/v1/responses"

    def read(self) -> ModelRequest:
        body = self.body
        require(body.get("max_output_tokens", 16) >= 16, "Invalid 'max_output_tokens': below 16.")
        require(len(body.get("prompt_cache_key", "")) <= 64, "'prompt_cache_key' is too long.")
        self._serial = len(body["input"])
        return self.request(
            self._entries(),
            body.get("instructions", ""),
            body.get("tools", []),
            "max_output_tokens",
        )

    def _entries(self) -> Iterator[Message | ToolResult]:
        def by_model(item: Json) -> bool:
            return item.get("role") != "user" and item.get("type") != "function_call_output"

        for is_reply, group in itertools.groupby(self.body["input"], by_model):
            items = list(group)
            if is_reply:
                self._check_reasoning(items)
                yield AssistantMessage(tuple(map(self._part, items)))
                continue
            for item in items:
                parts = listed(item["content" if "role" in item else "output"], "input_text")
                content = tuple(read_content(part, "input_text", "input_image") for part in parts)
                if "role" in item:
                    yield UserMessage(content)
                else:
                    yield ToolResult(item["call_id"], "ok", content)

    def _check_reasoning(self, items: list[Json]) -> None:
        """An item's id ends in `_r` when it was written straight after reasoning."""
        require(
            items[-1].get("type") != "reasoning",
            "Item of type 'reasoning' was provided without its required following item.",
        )
        for before, item in itertools.pairwise([{}, *items]):
            require(
                before.get("type") == "reasoning" or not item.get("id", "").endswith("_r"),
                f"Item '{item.get('id')}' was provided without its required 'reasoning' item.",
            )

    def _part(self, item: Json) -> ReplyPart:
        if item.get("type") == "function_call":
            return read_call(item["call_id"], item, 64)
        if item.get("type") == "reasoning":
            require(
                item.get("encrypted_content"),
                f"Item with id '{item['id']}' not found. "
                "Items are not persisted when `store` is set to false.",
                404,
            )
            text = "".join(part["text"] for part in item["summary"])
            require(
                item["encrypted_content"] == self.sign(item["id"], text),
                f"The encrypted content for item {item['id']} could not be verified.",
                code="invalid_encrypted_content",
            )
            return Reasoning(text, item["encrypted_content"])
        require(item["role"] == "assistant", f"Invalid value: '{item['role']}'.")
        parts = listed(item["content"], "output_text")
        return Text(text_of(tuple(read_content(part, "output_text") for part in parts)))

    def begin(self) -> Events:
        yield self._response("created", status="in_progress", output=[])

    def open(self, block: Block) -> Events:
        item = self._item(block) | {"status": "in_progress"}
        item.pop("encrypted_content", None)
        yield {"type": "response.output_item.added", "output_index": block.index, "item": item}

    def extend(self, block: Block, text: str) -> Events:
        place = {"item_id": self._id(block), "output_index": block.index}
        yield {"type": DELTAS[block.kind], "delta": text} | place

    def close(self, block: Block) -> Events:
        item = self._item(block)
        yield {"type": "response.output_item.done", "output_index": block.index, "item": item}

    def end(self, reply: Reply) -> Events:
        fields: Json = {"output": [self._item(block) for block in self.blocks]}
        if reply.usage:
            fields["usage"] = {
                "input_tokens": reply.usage.input_tokens,
                "output_tokens": reply.usage.output_tokens,
                "total_tokens": reply.usage.total_tokens,
                "input_tokens_details": {"cached_tokens": reply.usage.cache_read_tokens},
            }
        status = "completed" if reply.stop == "end" else "incomplete"
        if status == "incomplete":
            reason = REASONS.get(reply.stop, reply.raw_stop or reply.stop)
            fields["incomplete_details"] = {"reason": reason}
        yield self._response(status, status=status, **fields)

    def fail(self, refusal: Refusal) -> Events:
        error = {"code": refusal.code or "invalid_prompt", "message": str(refusal)}
        yield self._response("failed", status="failed", error=error)

    def _response(self, event: str, **fields: object) -> Json:
        response = {"id": "resp_1", "object": "response", "model": self.body["model"]}
        return {"type": f"response.{event}", "response": response | fields}

    def _id(self, block: Block) -> str:
        prefix = {"text": "msg", "reasoning": "rs", "call": "fc"}[block.kind]
        reasoned = block.index > 0 and self.blocks[block.index - 1].kind == "reasoning"
        return f"{prefix}_{self._serial}_{block.index}{'_r' if reasoned else ''}"

    def _item(self, block: Block) -> Json:
        item: Json = {"id": self._id(block), "status": "completed"}
        if block.kind == "call":
            call = {"call_id": block.key, "name": block.name, "arguments": block.text}
            return item | {"type": "function_call"} | call
        if block.kind == "text":
            content = [{"type": "output_text", "text": block.text, "annotations": []}]
            return item | {"type": "message", "role": "assistant", "content": content}
        return item | {
            "type": "reasoning",
            "summary": [{"type": "summary_text", "text": block.text}] if block.text else [],
            "encrypted_content": self.sign(item["id"], block.text),
        }
