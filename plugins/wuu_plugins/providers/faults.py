"""What a server's error means, and what to do about it."""

import contextlib
import math
import re
import time
from collections.abc import Iterable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

import msgspec

from wuu_kernel.sdk import ProviderError

from .endpoint import Endpoint

QUOTED_CHARACTERS = 500

SPENT = r"insufficient_quota|credit balance|billing_error|perday|per[- ]day|usage limits"
RATE_LIMIT = r"rate[_ ]limit|too many (requests|tokens, please)|throttl|resource_exhausted"
# One request that is larger than a whole minute's allowance never passes, however long it waits.
OVER_ANY_RATE = r"request too large for"
OVERFLOW = (
    r"context_length_exceeded|exceed_context_size|request_too_large|(prompt|input) is too long"
    r"|exceeds? (the )?(available )?context (window|limit|size|length)|maximum context length"
    r"|model's context length|maximum allowed input length|maximum prompt length"
    r"|input token count.{0,40}exceeds|too much media"
)
WINDOW = (
    r'"n_ctx": ?(\d+)|> ?(\d+)'
    r"|(?:context length|context size|allowed input length|prompt length|tokens allowed)"
    r"(?: is| of)? \(?(\d+)"
)
NO_VISION = (
    r"(image input|image content|images|vision|multi-?modal)[^.]{0,30} not supported"
    r"|image_url is only supported|not a multi-?modal model"
    r"|(not support|no endpoints found that support)[^.]{0,30}(image|vision|multi-?modal)"
    r"|unknown variant .image_url"
)
BAD_IMAGE = (
    r"image_parse_error|invalid_image|(process|load|decode|unsupported|invalid|valid) image"
    r"|image[^.]{0,40}(exceed|too large|does not match)"
)
NO_TOOLS = r"does not support tools|support tool use|tools param requires --jinja"
BAD_KEY = r"authentication_error|invalid_api_key|api key not valid"
NO_MODEL = r"model_not_found|not_found_error|not a valid model|invalid model"
REFUSED = r"invalid_|content_filter|policy"


class Rejected(Exception):
    """An error body. It has no `status` when it came inside a stream."""

    def __init__(
        self, body: bytes, status: int | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        self._headers = headers or {}
        self._message, error = _unwrap(body)
        code = error.get("code")
        stated = code if isinstance(code, int) and 400 <= code < 600 else None
        # An error object under the status 200 is like one in a stream.
        self._status = stated if status is None or (status == 200 and error) else status
        # Some servers echo the request, whose words must not be taken for the error's.
        names = ("type", "code", "status", "param", "n_ctx", "details", "metadata")
        labels = msgspec.json.encode({name: error[name] for name in names if name in error})
        self._words = f"{self._message[:4000]} {labels.decode()}".lower()

    def named(self, fields: Iterable[str]) -> set[str]:
        """Those of the request's fields that this error objects to."""
        if self._status not in (400, 422) or self._says(OVERFLOW):
            return set()
        return {name for name in fields if self._says(rf"\b{name}\b")}

    def explain(self, endpoint: Endpoint, model: str = "") -> ProviderError:
        who, status = endpoint.name, self._status or 0
        quote = " ".join(endpoint.redact(self._message).split())[:QUOTED_CHARACTERS]
        said = f'It said: "{quote}"' if quote else "It gave no reason"
        said += f" (HTTP {status})." if status else "."
        retry = self._headers.get("x-should-retry")

        if status == 402 or self._says(SPENT):
            return ProviderError(
                f"{who} reports that your credit or quota is used up. Add to it, wait for it to "
                f"renew, or choose another model. {said}"
            )
        limited = status == 429 or self._says(RATE_LIMIT)
        if limited and retry != "false" and not self._says(OVER_ANY_RATE):
            message = f"{who} is limiting your requests. {said}"
            return ProviderError(message, "transient", self._delay())
        if status == 413 or self._says(f"{OVERFLOW}|{OVER_ANY_RATE}"):
            found = re.search(WINDOW, self._words)
            window = int(found[found.lastindex or 0]) if found and status != 413 else None
            message = f"The conversation is too long for {model}. {said}"
            return ProviderError(message, "overflow", context_window=window)
        if self._says(NO_VISION):
            return ProviderError(f"{model} cannot see images. {said}", "no_vision")
        if self._says(BAD_IMAGE):
            return ProviderError(f"{who} refused an image. {said}", "bad_image")
        if advice := self._setup_advice(endpoint, model):
            return ProviderError(f"{who} {advice} {said}", "setup")
        passing = status in (408, 409) or status >= 500 or not (status or self._says(REFUSED))
        if retry == "true" or (passing and retry != "false"):
            message = f"{who} failed to answer. {said}"
            return ProviderError(message, "transient", self._delay())
        return ProviderError(
            f"{who} refused the request. {said} If that persists, start a new session or choose "
            "another model."
        )

    def _setup_advice(self, endpoint: Endpoint, model: str) -> str | None:
        status, key = self._status or 0, endpoint.key_place
        if self._says("enable-auto-tool-choice"):
            return "has tools off. Start it with --enable-auto-tool-choice and --tool-call-parser."
        if self._says(NO_TOOLS):
            return f"cannot give tools to {model}. Choose a model that calls tools."
        if status == 401 or self._says(BAD_KEY):
            return f"refused the key. Check {key}." if endpoint.key else f"needs a key. Set {key}."
        if status == 403:
            return f"denied access. Check that {key} may use {model or 'it'}."
        if status == 407:
            return "is behind a proxy that needs a password. Put it in HTTPS_PROXY."
        if model and (self._says(NO_MODEL) or (status == 404 and self._says("model"))):
            pull = (
                f", or run: ollama pull {model}" if endpoint.url_variable == "OLLAMA_HOST" else ""
            )
            return f'has no model "{model}". Check the name in WUU_MODEL or the picker{pull}.'
        if 200 <= status < 400 or (status in (404, 405) and not endpoint.vendor):
            hint = (
                ", which usually ends in /v1" if endpoint.url_variable == "OPENAI_BASE_URL" else ""
            )
            return (
                f"does not serve this API at that address. Check {endpoint.url_place}{hint}. "
                "A server with only Chat Completions needs the prefix openai-chat:."
            )
        return None

    def _says(self, pattern: str) -> bool:
        return re.search(pattern, self._words) is not None

    def _delay(self) -> float | None:
        header = self._headers.get("retry-after", "")
        in_body = re.search(r'"retrydelay":"([\d.]+)s"', self._words)
        for read in (
            lambda: float(self._headers.get("retry-after-ms", "")) / 1000,
            lambda: float(header),
            lambda: parsedate_to_datetime(header).timestamp() - time.time(),
            lambda: float(in_body[1] if in_body else ""),
        ):
            with contextlib.suppress(ValueError):
                if math.isfinite(seconds := read()):  # type: ignore[no-untyped-call]
                    return max(seconds, 0.0)
        return None


def _unwrap(body: bytes) -> tuple[str, dict[str, Any]]:
    """The message and the error object, from under any of the wrappers in use."""
    try:
        error = msgspec.json.decode(body)
    except (ValueError, RecursionError):
        return re.sub(r"<[^<>]*>", " ", body[:16_000].decode(errors="replace")), {}
    while True:
        match error:
            case [inner, *_] | {"response": {"error": inner}} | {"error": dict(inner)}:
                error = inner
            case None | {"response": _} | {"choices": _}:
                return "", {}
            case {"message": str(message)} | {"error": str(message)} | {"detail": str(message)}:
                return message, error
            case str(message):
                return message, {}
            case _:
                return msgspec.json.encode(error).decode(), error if isinstance(error, dict) else {}
