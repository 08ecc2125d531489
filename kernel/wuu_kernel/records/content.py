"""What is said in a conversation, in no provider's dialect."""

from typing import Any, Literal

from wuu_kernel.records.base import Sparse


class Text(Sparse, frozen=True, tag="text"):
    text: str


class Image(Sparse, frozen=True, tag="image"):
    """Whoever captures an image scales it to about 1,568 pixels a side, which all models take."""

    data: bytes
    media_type: Literal["image/png", "image/jpeg", "image/gif", "image/webp"] = "image/png"


class Reasoning(Sparse, frozen=True, tag="reasoning"):
    """`opaque` is whatever the provider needs back, such as a signature.

    It is valid only for the model that wrote it and the history that came before, so the host
    drops the part when that history changes.
    """

    text: str
    opaque: Any = None


class ToolCall(Sparse, frozen=True, tag="tool_call"):
    """`arguments` is the model's own text, which is never repaired and so may not be JSON.

    The host makes `id` unique within the session.
    """

    id: str
    name: str
    arguments: str
    opaque: Any = None


Content = Text | Image
ReplyPart = Text | Reasoning | ToolCall

Outcome = Literal["ok", "error", "denied", "interrupted", "not_run", "unknown"]


class ToolResult(Sparse, frozen=True):
    """The one answer to a call. `content` holds at least one part, and no blank text."""

    call: str
    outcome: Outcome
    content: tuple[Content, ...]


class UserMessage(Sparse, frozen=True, tag="user"):
    """Several may follow each other, and one may follow a `ToolMessage`."""

    content: tuple[Content, ...]


class AssistantMessage(Sparse, frozen=True, tag="assistant"):
    """It holds at least one call or some text. `model` is the `provider:name` that wrote it."""

    parts: tuple[ReplyPart, ...]
    model: str = ""
    opaque: Any = None


class ToolMessage(Sparse, frozen=True, tag="tool"):
    """A result for each call of the message before it, in call order."""

    results: tuple[ToolResult, ...]


Message = UserMessage | AssistantMessage | ToolMessage


def text_of(parts: tuple[Content | ReplyPart, ...], separator: str = "\n\n") -> str:
    return separator.join(part.text for part in parts if isinstance(part, Text))


def calls_of(parts: tuple[ReplyPart, ...]) -> tuple[ToolCall, ...]:
    return tuple(part for part in parts if isinstance(part, ToolCall))
