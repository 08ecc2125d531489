"""Encoded histories, kept so that a step costs what it adds and not what came before."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from wuu_kernel.sdk import AssistantMessage, Message, ModelRequest, ToolMessage

from .dialect import Dialect, Round, Target

MOST_SESSIONS = 256
MOST_BYTES = 64 * 1024 * 1024


class _Prefix(NamedTuple):
    target: Target
    messages: tuple[Message, ...]
    encoded: bytes


class HistoryCache:
    """Holds all but the last round of each recent session: only the last can still grow."""

    def __init__(self) -> None:
        self._prefixes: dict[str, _Prefix] = {}
        self._bytes = 0

    def encode(self, dialect: Dialect, request: ModelRequest) -> msgspec.Raw:
        """The messages as JSON array items with commas between them, and no brackets."""
        known = self._take(request.session)
        # Tuples compare by identity first, so this is quick for an unchanged history.
        if (
            known is None
            or known.target != dialect.target
            or known.messages != request.messages[: len(known.messages)]
            or not _starts_round(request.messages, len(known.messages))
        ):
            known = _Prefix(dialect.target, (), b"")
        pieces = [known.encoded]
        settled = len(known.messages)
        last: Sequence[Message] = ()
        for messages in _split(request.messages[settled:]):
            settled += len(last)
            last = messages
            pieces.append(msgspec.json.encode(dialect.items(_round(messages)))[1:-1])
        encoded = b",".join(filter(None, pieces[:-1]))
        self._keep(request.session, _Prefix(dialect.target, request.messages[:settled], encoded))
        return msgspec.Raw(b",".join(filter(None, (encoded, pieces[-1]))))

    def _take(self, session: str) -> _Prefix | None:
        prefix = self._prefixes.pop(session, None)
        self._bytes -= len(prefix.encoded) if prefix else 0
        return prefix

    def _keep(self, session: str, prefix: _Prefix) -> None:
        self._prefixes[session] = prefix
        self._bytes += len(prefix.encoded)
        while len(self._prefixes) > MOST_SESSIONS or self._bytes > MOST_BYTES:
            self._take(next(iter(self._prefixes)))


def _starts_round(messages: Sequence[Message], index: int) -> bool:
    return index < len(messages) and isinstance(messages[index], AssistantMessage)


def _split(messages: Sequence[Message]) -> Iterator[Sequence[Message]]:
    start = 0
    for index in range(1, len(messages)):
        if _starts_round(messages, index):
            yield messages[start:index]
            start = index
    yield messages[start:]


def _round(messages: Sequence[Message]) -> Round:
    round = Round(None, [], [])
    for message in messages:
        if isinstance(message, AssistantMessage):
            round.reply = message
        elif isinstance(message, ToolMessage):
            round.results += message.results
        else:
            round.said += message.content
    return round
