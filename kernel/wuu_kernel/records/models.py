"""What passes between the provider gateway and a provider."""

from typing import Any, Literal

from wuu_kernel.records.base import Record, Sparse
from wuu_kernel.records.content import Message, ReplyPart, ToolCall, calls_of, text_of
from wuu_kernel.records.tools import ToolSchema


class Usage(Sparse, frozen=True):
    """`input_tokens` counts the whole prompt, cached parts included. `cost` is in US dollars."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float | None = None

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        priced = self.cost is not None or other.cost is not None
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cache_read_tokens + other.cache_read_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
            (self.cost or 0.0) + (other.cost or 0.0) if priced else None,
        )


class ModelRequest(Record, frozen=True):
    """One request. `model` is the name without the provider's prefix.

    Between the steps of a `session`, unchanged messages and tools are the very same objects, so
    a provider can keep their encoded form. With `allow_calls` off the tools are still listed, to
    keep the prefix stable, but the model is told not to call them.
    """

    model: str
    messages: tuple[Message, ...]
    system: str = ""
    tools: tuple[ToolSchema, ...] = ()
    allow_calls: bool = True
    max_output_tokens: int | None = None
    session: str = ""


Stop = Literal["end", "length", "refusal", "pause", "interrupted", "other"]
"""`end` covers a finished answer and finished calls alike. Calls run after no other stop."""


class Reply(Sparse, frozen=True):
    """A whole answer. `usage` is None when the server did not tell it."""

    parts: tuple[ReplyPart, ...]
    stop: Stop = "end"
    raw_stop: str = ""
    usage: Usage | None = None
    context_window: int | None = None
    opaque: Any = None

    @property
    def text(self) -> str:
        return text_of(self.parts)

    @property
    def calls(self) -> tuple[ToolCall, ...]:
        return calls_of(self.parts)


class Delta(Sparse, frozen=True):
    """A piece of live text, which is shown and never stored.

    For `call`, `key` tells the calls of one reply apart and `name` is the tool, once known. For
    `output`, `key` is the id of the running call.
    """

    kind: Literal["text", "reasoning", "call", "output"]
    text: str
    key: str = ""
    name: str = ""


class ProviderStatus(Record, frozen=True):
    """What a provider knows without the network.

    `setup` says what to set to make it ready. `default_model` is used when the provider is ready
    and nobody chose a model. With `try_anyway`, a chosen model is asked even if it is not ready,
    as suits a server that may be running unannounced. `detail` says in words where its key and
    address come from, and `address` is the one in use, with no password.
    """

    title: str
    ready: bool
    setup: str = ""
    default_model: str | None = None
    models: tuple[str, ...] = ()
    try_anyway: bool = False
    detail: str = ""
    address: str = ""
