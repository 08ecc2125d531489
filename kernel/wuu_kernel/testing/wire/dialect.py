"""What the server needs from a dialect, and the rules that all three share."""

import base64
import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import msgspec

from wuu_kernel.errors import ProviderError
from wuu_kernel.records.content import Image
from wuu_kernel.records.models import Delta, ModelRequest, Reply
from wuu_kernel.records.tools import ToolSchema

Json = dict[str, Any]
Events = Iterator[Json]


class Refusal(Exception):
    """An answer with an error status, in the real service's words."""

    def __init__(self, message: str, status: int = 400, code: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code


@dataclass
class Block:
    """One part of the reply, as far as it has been streamed."""

    index: int
    kind: str
    key: str
    name: str
    text: str = ""


class Dialect(ABC):
    """One exchange: it reads a request body, and writes the reply as events."""

    path: ClassVar[str]

    def __init__(self, body: Json) -> None:
        self.body = body
        self.blocks: list[Block] = []

    @abstractmethod
    def authorize(self, headers: Mapping[str, str], key: str) -> None: ...

    @abstractmethod
    def read(self) -> ModelRequest: ...

    @abstractmethod
    def refusal_for(self, error: ProviderError) -> Refusal: ...

    @abstractmethod
    def error_body(self, refusal: Refusal) -> Json: ...

    @abstractmethod
    def begin(self) -> Events: ...

    @abstractmethod
    def open(self, block: Block) -> Events: ...

    @abstractmethod
    def extend(self, block: Block, text: str) -> Events: ...

    @abstractmethod
    def close(self, block: Block) -> Events: ...

    @abstractmethod
    def end(self, reply: Reply) -> Events: ...

    def fail(self, refusal: Refusal) -> Events:
        yield self.error_body(refusal)

    def stream(self, delta: Delta) -> Events:
        last = self.blocks[-1] if self.blocks else None
        if last is None or (last.kind, last.key) != (delta.kind, delta.key):
            if last:
                yield from self.close(last)
            last = Block(len(self.blocks), delta.kind, delta.key, delta.name)
            self.blocks.append(last)
            yield from self.open(last)
        last.text += delta.text
        yield from self.extend(last, delta.text)

    def finish(self, reply: Reply) -> Events:
        if self.blocks:
            yield from self.close(self.blocks[-1])
        yield from self.end(reply)

    def frame(self, events: Iterable[Json]) -> bytes:
        return b"".join(
            b"event: %b\ndata: %b\n\n" % (event["type"].encode(), msgspec.json.encode(event))
            for event in events
        )

    def sign(self, *covered: object) -> str:
        """A signature that holds only for this model and these values."""
        return hashlib.sha256(msgspec.json.encode((self.body["model"], covered))).hexdigest()


def require(holds: object, message: str, status: int = 400, code: str | None = None) -> None:
    if not holds:
        raise Refusal(message, status, code)


def read_tool(tool: Json, schema_key: str) -> ToolSchema:
    require(
        re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["name"]),
        "Invalid tool name: string does not match pattern '^[a-zA-Z0-9_-]{1,64}$'.",
    )
    require(tool[schema_key].get("type") == "object", "A tool's schema must be of type 'object'.")
    return ToolSchema(tool["name"], tool.get("description", ""), tool[schema_key])


def read_image(media_type: Any, data: str) -> Image:
    require(
        media_type in ("image/png", "image/jpeg", "image/gif", "image/webp"),
        f"Unsupported image type {media_type!r}.",
    )
    return Image(base64.b64decode(data, validate=True), media_type)


def listed(content: str | list[Json], kind: str = "text") -> list[Json]:
    """Every dialect takes a bare string for a list of one text part."""
    return [{"type": kind, "text": content}] if isinstance(content, str) else content
