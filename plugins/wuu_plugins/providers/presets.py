"""The model prefixes: the dialect, the address and the models of each."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from .chat import Chat
from .dialect import Dialect
from .endpoint import Endpoint
from .messages import Messages
from .responses import Responses

Count = Annotated[int, msgspec.Meta(gt=0)]


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What settings.json may say about one prefix. A null in `body` removes that field."""

    max_output_tokens: Count | None = None
    context_window: Count | None = None
    stall_seconds: Annotated[float, msgspec.Meta(gt=0)] = 300
    null_content: bool = False
    body: dict[str, Any] = {}


@dataclass(frozen=True)
class Preset:
    """The first of `models` is the default."""

    prefix: str
    title: str
    dialect: type[Dialect]
    locate: Callable[[], Endpoint]
    setup: str
    models: tuple[str, ...] = ()


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _anthropic() -> Endpoint:
    own = "https://api.anthropic.com"
    url = _variable("ANTHROPIC_BASE_URL").rstrip("/").removesuffix("/v1") or own
    name = next(filter(_variable, ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")), None)
    name = name or "ANTHROPIC_API_KEY"
    vendor = "Anthropic" if url == own else ""
    return Endpoint("anthropic", url, "ANTHROPIC_BASE_URL", _variable(name), name, vendor)


def _openai() -> Endpoint:
    own = "https://api.openai.com/v1"
    url = _variable("OPENAI_BASE_URL").rstrip("/") or own
    key, vendor = _variable("OPENAI_API_KEY"), "OpenAI" if url == own else ""
    return Endpoint("openai", url, "OPENAI_BASE_URL", key, "OPENAI_API_KEY", vendor)


def _ollama() -> Endpoint:
    """As in Ollama itself, a host without a scheme has the port 11434 unless it names one."""
    url = _variable("OLLAMA_HOST").rstrip("/").removesuffix("/v1")
    if "://" not in url:
        address, slash, path = url.partition("/")
        host, port = re.split(r"(?=:\d+$|$)", address, maxsplit=1)
        host = "127.0.0.1" if host in ("", "0.0.0.0") else host
        url = f"http://{host}{port or ':11434'}{slash}{path}"
    key = _variable("OLLAMA_API_KEY")
    return Endpoint("openai", f"{url}/v1", "OLLAMA_HOST", key, "OLLAMA_API_KEY")


PRESETS = (
    Preset(
        "anthropic",
        "Anthropic",
        Messages,
        _anthropic,
        "Set ANTHROPIC_API_KEY.",
        ("claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"),
    ),
    Preset(
        "openai",
        "OpenAI",
        Responses,
        _openai,
        "Set OPENAI_API_KEY.",
        ("gpt-6.2-sol", "gpt-6.3-astra", "gpt-6.1-terra", "gpt-6-luna"),
    ),
    Preset(
        "openai-chat",
        "Chat Completions server",
        Chat,
        _openai,
        "Set OPENAI_BASE_URL, WUU_MODEL=openai-chat:NAME and, if it needs a key, OPENAI_API_KEY.",
    ),
    Preset("ollama", "Ollama", Chat, _ollama, "Start Ollama and set WUU_MODEL=ollama:NAME."),
)
