"""The `output` of a send: asking for an answer of a type, and checking it.

The request goes along with the message, and is no tool, so it works under every driver and leaves
the session's prompt and the provider's cache as they are.
"""

import re
import zlib
from typing import Any

import msgspec

from wuu_kernel.api.sessions import Send
from wuu_kernel.errors import InvalidRequest
from wuu_kernel.guest.functions import schema_of
from wuu_kernel.records.content import Text
from wuu_kernel.records.sessions import Attachment, Presentation, Turn

CORRECTIONS = 2

_REASON_CHARACTERS = 2000
_FENCED = re.compile(r"^ *(`{3,})[^`\n]*\n(.*?)\1`* *\r?$", re.DOTALL | re.MULTILINE)
_ASK = (
    "A program reads your last message of this turn. Do the work first, and then answer with one "
    "JSON value and nothing else. It must fit this JSON Schema:"
)


class Misfit(Exception):
    """Says why an answer is not valid, for the model and for the caller."""


class Output:
    def __init__(self, kind: Any) -> None:
        self.kind = kind
        self.name: str = kind.__name__ if isinstance(kind, type) else repr(kind)
        try:
            schema = msgspec.json.encode(schema_of(kind)).decode()
        except (TypeError, NameError) as error:
            raise InvalidRequest(
                f"output takes a dataclass or a pydantic model, and {self.name} cannot be "
                f"given as JSON: {error}"
            ) from None
        self.attachment = Attachment("Form of the answer", (Text(f"{_ASK}\n{schema}"),))

    def parse(self, text: str) -> Any:
        data = _json_in(text)
        try:
            if validator := getattr(self.kind, "__pydantic_validator__", None):
                return validator.validate_json(data)
            return msgspec.json.decode(data, type=self.kind, dec_hook=_nested)
        except (ValueError, msgspec.ValidationError, AssertionError) as error:
            raise Misfit(str(error)[:_REASON_CHARACTERS]) from None

    def correction(self, turn: Turn, misfit: Misfit) -> Send:
        """Its request id follows from the turn, so a repeated request finds it and asks nothing."""
        text = f"That answer is not valid: {misfit}\n\nAnswer again, with only the JSON value."
        return Send(
            turn.session,
            text,
            f"correct-{turn.id}-{zlib.crc32(text.encode(errors='replace')):x}",
            presentation=Presentation(f"Asked again for a valid {self.name}", "row"),
        )


def _json_in(text: str) -> str:
    """The whole text, else its code fence, else what lies between its outermost brackets."""
    if _is_json(text):
        return text
    fenced = {match[2].strip() for match in _FENCED.finditer(text) if _is_json(match[2])}
    if len(fenced) > 1:
        raise Misfit("It holds more than one JSON value.")
    if fenced:
        return fenced.pop()
    start = min((at for at in map(text.find, "{[") if at >= 0), default=0)
    inner = text[start : max(map(text.rfind, "}]")) + 1] or text
    try:
        msgspec.json.decode(inner, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Misfit(f"It is not JSON ({error}).") from None
    return inner


def _is_json(text: str) -> bool:
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _nested(kind: type, value: Any) -> Any:
    return kind.model_validate(value) if hasattr(kind, "model_validate") else kind(value)
