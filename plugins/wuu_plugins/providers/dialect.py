"""What the three wire dialects have in common."""

import base64
import hashlib
import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeVar

import msgspec

from wuu_kernel.sdk import (
    AssistantMessage,
    Content,
    Delta,
    Emit,
    Image,
    ModelRequest,
    Reply,
    ToolCall,
    ToolResult,
)

from .endpoint import Endpoint

Json = dict[str, Any]
E = TypeVar("E")


@dataclass(frozen=True)
class Target:
    """All that the encoded form of a message depends on, besides the message."""

    prefix: str
    model: str
    endpoint: Endpoint
    null_content: bool


@dataclass
class Round:
    """A reply, the results of its calls, and all that the user said before the next reply."""

    reply: AssistantMessage | None
    results: list[ToolResult]
    said: list[Content]


class Reader(ABC, Generic[E]):
    """Builds one reply from the events of a stream."""

    decoder: ClassVar[msgspec.json.Decoder[Any]]

    def __init__(self, emit: Emit) -> None:
        self.closed = False
        """The last event has come."""
        self._emit = emit
        self._has_surrogates = False

    def feed(self, data: bytes) -> None:
        if data == b"[DONE]":
            self.closed = True
            return
        try:
            event = self.decoder.decode(data)
        except msgspec.ValidationError:
            if self.is_novel(data):
                return
            raise
        except ValueError:
            # msgspec refuses half a surrogate pair, and servers do split pairs between events.
            self._has_surrogates = True
            event = msgspec.convert(json.loads(data), self.decoder.type)
        self.take(event, data)

    def is_novel(self, data: bytes) -> bool:
        """Whether an event of an unexpected shape is of a new type, and so can be skipped."""
        return False

    @abstractmethod
    def take(self, event: E, data: bytes) -> None: ...

    @property
    @abstractmethod
    def whole(self) -> bool:
        """Whether the events so far make a finished reply."""

    @abstractmethod
    def reply(self) -> Reply: ...

    def show(
        self, kind: Literal["text", "reasoning", "call"], text: str, key: str = "", name: str = ""
    ) -> None:
        self._emit(Delta(kind, self.joined([text]) if self._has_surrogates else text, key, name))

    def joined(self, pieces: list[str]) -> str:
        text = "".join(pieces)
        if self._has_surrogates:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return text


class Dialect(ABC):
    path: ClassVar[str]
    models_path: ClassVar[str] = "/models"
    reader: ClassVar[type[Reader[Any]]]

    def __init__(self, target: Target) -> None:
        self.target = target

    def cap(self, tokens: int | None) -> int | None:
        """The limit on output tokens to send, given the one that was asked for."""
        return tokens

    @abstractmethod
    def fields(self, request: ModelRequest, history: msgspec.Raw) -> Json:
        """The body. `history` stands for any number of array items, and None for no field."""

    @abstractmethod
    def extras(self, request: ModelRequest) -> Json:
        """Fields that help, but that not every model or server takes."""

    @abstractmethod
    def items(self, round: Round) -> list[Json]: ...

    def wrote(self, message: AssistantMessage) -> bool:
        """Opaque values go back only to the model that wrote them."""
        return message.model == f"{self.target.prefix}:{self.target.model}"


def call_id(id: str, pattern: re.Pattern[str], length: int = 24) -> str:
    """The id itself if it fits the pattern, else a stand-in that is the same every time."""
    if pattern.fullmatch(id):
        return id
    digest = base64.b32encode(hashlib.sha256(id.encode()).digest())
    return digest[:length].decode()


def name_of(call: ToolCall) -> str:
    """A model can make up a name that its own service would refuse in the history."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", call.name)[:64] or "unnamed"


def arguments_of(call: ToolCall) -> str:
    """Broken arguments would fail every later request. Their error result quotes them."""
    try:
        msgspec.json.decode(call.arguments, type=dict)
    except (ValueError, RecursionError):
        return "{}"
    return call.arguments


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
