"""Where requests go, as read from the settings or the environment."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from wuu_kernel.sdk import ProviderError


@dataclass(frozen=True)
class Endpoint:
    """`vendor` is set when `url` is the vendor's own service, which always needs a key.

    A `saved` one is from the settings, and takes nothing from the variables that it names.
    """

    sdk: Literal["anthropic", "openai"]
    url: str = field(repr=False)
    url_variable: str
    key: str = field(repr=False)
    key_variable: str
    vendor: str = ""
    saved: bool = False

    @property
    def usable(self) -> bool:
        return bool(self.key) or not self.vendor

    @cached_property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def name(self) -> str:
        """The subject of a message. It leaves out any password or query in the address."""
        return self.vendor or f"The model server at {urlsplit(self.url).netloc.rpartition('@')[2]}"

    @property
    def key_place(self) -> str:
        return "the API key in Settings" if self.saved else self.key_variable

    @property
    def url_place(self) -> str:
        return "the address in Settings" if self.saved else self.url_variable

    @property
    def address(self) -> str:
        """The address to show. It leaves out any password or query."""
        return re.sub(r"^((?:\w+://)?).*@|[?#].*", r"\1", self.url)

    def describe(self) -> str:
        key = "the saved key" if self.saved else f"the key in {self.key_variable}"
        source = "From Settings" if self.saved else "From the environment"
        return f"{source}: {self.address}, with {key if self.key else 'no key'}."

    def check(self) -> None:
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise ProviderError(
                f"{self.url_place} is not an address. Write it as http://HOST:PORT/PATH or "
                "https://HOST/PATH.",
                "setup",
            )
        if not (self.key.isascii() and self.key.isprintable()):
            raise ProviderError(
                f"A character that no key has is in {self.key_place}. Copy the key again.",
                "setup",
            )

    def redact(self, text: str) -> str:
        """Hide the secrets that a server echoes. A key as short as "none" is a placeholder."""
        for secret in (self.key, urlsplit(self.url).password or ""):
            if len(secret) >= 8:
                text = text.replace(secret, "[key]")
        return text
