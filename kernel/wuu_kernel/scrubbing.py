"""Makes a record safe to store and send: well formed, valid Unicode, and free of known keys."""

import json
import os
import re
from functools import cache
from typing import Any, TypeVar

import msgspec

from wuu_kernel.errors import InvalidRequest

T = TypeVar("T")

SECRET_NAME = re.compile(r"(API_?KEY|ACCESS_KEY|_TOKEN|_SECRET)$")

# Shorter values, such as the "ollama" that stands in for a key, are ordinary words in other text.
_SHORTEST_SECRET = 12
_SHORTEST_DECLARED = 8

_declared: dict[str, str] = {}


def remember(secret: str, name: str) -> None:
    """Make a secret setting known to every later `Scrubber`."""
    if len(secret.strip()) >= _SHORTEST_DECLARED:
        _declared[secret.strip()] = name


class Scrubber:
    """Knows secret settings, and the keys in the environment, which notebook kernels inherit."""

    def __init__(self) -> None:
        found = {os.environ[name]: name for name in os.environ if SECRET_NAME.search(name)}
        declared = dict(_declared)
        found |= declared
        self._secrets = {
            value.strip(): f"[redacted {name}]"
            for value, name in sorted(found.items(), key=lambda entry: -len(entry[0]))
            if value in declared or (len(value.strip()) >= _SHORTEST_SECRET and value.isascii())
        }
        self._encoded = [msgspec.json.encode(value)[1:-1] for value in self._secrets]

    def text(self, text: str) -> str:
        for secret, label in self._secrets.items():
            text = text.replace(secret, label)
        return text

    def piece(self, text: str) -> tuple[str, str]:
        """Part of a stream: what may be shown now, and an end that may turn out to start a key."""
        text = self.text(text)
        held = 0
        for secret in self._secrets:
            starts = (n for n in range(len(secret) - 1, held, -1) if text.endswith(secret[:n]))
            held = next(starts, held)
        return text[: len(text) - held], text[len(text) - held :]

    def record(self, value: T) -> T:
        """The record exactly as it will read back from the store."""
        try:
            data = _encode(value)
            if any(secret in data for secret in self._encoded):
                data = msgspec.json.encode(self._strings(msgspec.json.decode(data)))
            result: T = _decoder(type(value)).decode(data)  # type: ignore[arg-type]
        except (TypeError, ValueError, RecursionError) as error:
            raise InvalidRequest(f"This is not a valid {type(value).__name__}: {error}") from None
        return result

    def _strings(self, node: Any) -> Any:
        if isinstance(node, dict):
            return {self.text(key): self._strings(value) for key, value in node.items()}
        if isinstance(node, list):
            return [self._strings(item) for item in node]
        return self.text(node) if isinstance(node, str) else node


def _encode(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return json.dumps(msgspec.to_builtins(value), ensure_ascii=False).encode(errors="replace")


@cache
def _decoder(kind: type) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind)
