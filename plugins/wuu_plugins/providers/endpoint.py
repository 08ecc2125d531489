"""Where requests go, as read from the environment."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from wuu_kernel.sdk import ProviderError


@dataclass(frozen=True)
class Endpoint:
    """`vendor` is set when `url` is the vendor's own service, which always needs a key."""

    sdk: Literal["anthropic", "openai"]
    url: str = field(repr=False)
    url_variable: str
    key: str = field(repr=False)
    key_variable: str
    vendor: str = ""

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

    def check(self) -> None:
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise ProviderError(
                f"{self.url_variable} is not an address. Write it as http://HOST:PORT/PATH or "
                "https://HOST/PATH.",
                "setup",
            )
        if not (self.key.isascii() and self.key.isprintable()):
            raise ProviderError(
                f"{self.key_variable} holds a character that no key has. Copy the key again.",
                "setup",
            )

    def redact(self, text: str) -> str:
        """Hide the secrets that a server echoes. A key as short as "none" is a placeholder."""
        for secret in (self.key, urlsplit(self.url).password or ""):
            if len(secret) >= 8:
                text = text.replace(secret, "[key]")
        return text
