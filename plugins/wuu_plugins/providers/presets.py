"""The model prefixes: the dialect, the address and the models of each."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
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
    """The first of `models` is the default. `at` makes the endpoint for an address and a key."""

    prefix: str
    title: str
    dialect: type[Dialect]
    at: Callable[[str, str], Endpoint]
    setup: str
    models: tuple[str, ...] = ()

    @property
    def settings(self) -> tuple[str, str]:
        return f"{self.prefix}.url", f"{self.prefix}.key"

    def locate(self, options: Mapping[str, Any]) -> Endpoint:
        """Address and key come from one place, so that neither place's key reaches the other's
        address. The settings win."""
        url, key = ((options.get(name) or "").strip() for name in self.settings)
        blank = self.at("", "")
        if key and not url and blank.vendor and not self.models:
            # This prefix has no address of its own, and the key may be any server's.
            return replace(blank, saved=True)
        if url or key:
            return replace(self.at(url, key), saved=True)
        names = (blank.key_variable, *_OTHER_KEY_VARIABLES.get(self.prefix, ()))
        name = next(filter(_variable, names), blank.key_variable)
        return replace(self.at(_variable(blank.url_variable), _variable(name)), key_variable=name)


_OTHER_KEY_VARIABLES = {"anthropic": ("ANTHROPIC_AUTH_TOKEN",)}


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _anthropic(url: str, key: str) -> Endpoint:
    own = "https://api.anthropic.com"
    url = url.rstrip("/").removesuffix("/v1") or own
    vendor = "Anthropic" if url == own else ""
    return Endpoint("anthropic", url, "ANTHROPIC_BASE_URL", key, "ANTHROPIC_API_KEY", vendor)


def _openai(url: str, key: str) -> Endpoint:
    own = "https://api.openai.com/v1"
    url = url.rstrip("/") or own
    vendor = "OpenAI" if url == own else ""
    return Endpoint("openai", url, "OPENAI_BASE_URL", key, "OPENAI_API_KEY", vendor)


def _ollama(url: str, key: str) -> Endpoint:
    """As in Ollama itself, a host without a scheme has the port 11434 unless it names one."""
    url = url.rstrip("/").removesuffix("/v1")
    if "://" not in url:
        address, slash, path = url.partition("/")
        host, port = re.split(r"(?=:\d+$|$)", address, maxsplit=1)
        host = "127.0.0.1" if host in ("", "0.0.0.0") else host
        url = f"http://{host}{port or ':11434'}{slash}{path}"
    return Endpoint("openai", f"{url}/v1", "OLLAMA_HOST", key, "OLLAMA_API_KEY")


PRESETS = (
    Preset(
        "anthropic",
        "Anthropic",
        Messages,
        _anthropic,
        "Save a key in Settings, or set ANTHROPIC_API_KEY.",
        ("claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"),
    ),
    Preset(
        "openai",
        "OpenAI",
        Responses,
        _openai,
        "Save a key in Settings, or set OPENAI_API_KEY.",
        ("gpt-6.2-sol", "gpt-6.3-astra", "gpt-6.1-terra", "gpt-6-luna"),
    ),
    Preset(
        "openai-chat",
        "Chat Completions server",
        Chat,
        _openai,
        "Save its address in Settings, or set OPENAI_BASE_URL and, if it needs a key, "
        "OPENAI_API_KEY. Then choose openai-chat:NAME.",
    ),
    Preset("ollama", "Ollama", Chat, _ollama, "Start Ollama, and choose ollama:NAME."),
)
