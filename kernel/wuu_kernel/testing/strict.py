"""The rules for a history that the strictest providers enforce."""

from collections.abc import Sequence

from wuu_kernel.errors import ProviderError
from wuu_kernel.records.content import (
    AssistantMessage,
    Content,
    Message,
    ReplyPart,
    Text,
    ToolMessage,
    UserMessage,
    calls_of,
)


def check_history(messages: Sequence[Message]) -> None:
    """Raise `ProviderError` unless calls and results pair up and nothing is blank."""
    _require(bool(messages) and isinstance(messages[0], UserMessage), "it must start with a user")
    _require(not isinstance(messages[-1], AssistantMessage), "it ends with the assistant")
    seen: set[str] = set()
    open_calls: list[str] = []
    for message in messages:
        if isinstance(message, ToolMessage):
            answered = [result.call for result in message.results]
            _require(answered == open_calls != [], f"{answered} do not answer {open_calls}")
            for result in message.results:
                _check_filled(result.content)
            open_calls = []
            continue
        _require(not open_calls, f"the calls {open_calls} have no results")
        if isinstance(message, UserMessage):
            _check_filled(message.content)
            continue
        _check_filled(message.parts)
        open_calls = [call.id for call in calls_of(message.parts)]
        for id in open_calls:
            _require(bool(id) and id not in seen, f"the call id {id!r} is empty or used twice")
            seen.add(id)


def _check_filled(parts: Sequence[Content | ReplyPart]) -> None:
    blank = any(isinstance(part, Text) and not part.text.strip() for part in parts)
    _require(bool(parts) and not blank, "a message is empty or has blank text")


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ProviderError(f"The history is not valid: {problem}.")
