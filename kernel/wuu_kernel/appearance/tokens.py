"""The token contract. Theme checks, the default CSS, its types and its page all come from it."""

from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from wuu_kernel.records.manifest import Strict, Theme

Mode = Literal["light", "dark"]
Kind = Literal[
    "color", "font", "length", "radius", "number", "line", "border", "shadow", "time", "easing"
]


class Token(Strict, frozen=True):
    """A token follows the JupyterLab variable `lab`, and is `default` where there is none.
    Where that variable is too `faint` to read, some of the text colour is mixed in.

    A theme's colours must suit each other, so those that it leaves out are `default` too, or
    `dark` on a dark base. A theme may also call the token by its `alias`.
    """

    kind: Kind
    use: str
    default: str
    lab: str | None = None
    dark: str | None = None
    alias: str | None = None
    faint: bool = False


@cache
def contract() -> dict[str, Token]:
    data = Path(__file__).with_name("tokens.json").read_bytes()
    return msgspec.json.decode(data, type=dict[str, Token])


@cache
def current_names() -> dict[str, str]:
    """From every name that a theme may use to the token's own."""
    aliases = {token.alias: name for name, token in contract().items() if token.alias}
    return aliases | {name: name for name in contract()}


def palettes(theme: Theme) -> dict[Mode, dict[str, str]]:
    """A theme that gives any value for its other mode follows the page from light to dark."""
    given = theme.tokens | theme.syntax
    pairs = [value for value in given.values() if isinstance(value, dict)]
    found: dict[Mode, dict[str, str]] = {}
    for mode in sorted({theme.base}.union(*pairs)):
        values = {n: v if isinstance(v, str) else v.get(mode) for n, v in given.items()}
        # A token's own name comes later, and so wins over its alias.
        ordered = sorted(values.items(), key=lambda entry: entry[0] in contract())
        found[mode] = {current_names()[name]: value for name, value in ordered if value}
    return found
