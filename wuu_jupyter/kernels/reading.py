"""From a notebook's outputs to what a model can read."""

import base64
import json
import re
from collections.abc import Iterable
from html.parser import HTMLParser
from typing import Any

from wuu_kernel.sdk import Content, Image, Text, picture_of

MAX_IMAGES = 8

_MEDIA_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif")
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_INLINE_DATA = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")
_OPAQUE = re.compile(r"<[\w.]+(?: object)?(?: at 0x[0-9a-fA-F]+)?>|")


def read_outputs(outputs: Iterable[dict[str, Any]]) -> tuple[Content, ...]:
    texts: list[str] = []
    images: list[Image] = []
    unseen = 0
    for output in outputs:
        if output["output_type"] == "stream":
            texts.append(output["text"])
        elif output["output_type"] == "error":
            texts.append("\n".join(output["traceback"]) or f"{output['ename']}: {output['evalue']}")
        elif (image := _picture_in(output["data"])) is None:
            texts.append(_text_of(output["data"]))
        elif len(images) == MAX_IMAGES:
            unseen += 1
        elif image not in images:
            images.append(image)
            texts.append(f"[Image {len(images)}]")
    if unseen:
        texts.append(f"[{unseen} more images are not shown: the limit is {MAX_IMAGES} a call.]")
    text = "\n".join(filter(str.strip, map(_as_on_a_terminal, texts)))
    return (Text(text), *images) if text else ()


def _picture_in(data: dict[str, Any]) -> Image | None:
    encoded = next((data[kind] for kind in _MEDIA_TYPES if kind in data), None)
    try:
        return picture_of(base64.b64decode(encoded)) if encoded else None
    except (ValueError, TypeError):
        return None


def _as_on_a_terminal(text: str) -> str:
    """No colour codes, and of a progress bar only its last state."""
    lines = _ESCAPES.sub("", text).rstrip().split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def _text_of(data: dict[str, Any]) -> str:
    """The plain form, unless that only names the type of the object."""
    plain = str(data.get("text/plain", ""))
    if not _OPAQUE.fullmatch(plain):
        return plain
    for media_type in ("text/markdown", "text/latex"):
        if media_type in data:
            return _INLINE_DATA.sub("data:…", str(data[media_type]))
    if "text/html" in data:
        page = _PageText()
        page.feed(str(data["text/html"]))
        page.close()
        return page.text() or plain
    if "application/json" in data:
        return json.dumps(data["application/json"], ensure_ascii=False)
    return plain or f"[An output that cannot be shown to you: {', '.join(data) or 'too large'}]"


class _PageText(HTMLParser):
    """The words of an HTML output, with a line for each row of a table."""

    _BREAKS = frozenset(("tr", "p", "div", "br", "li", "table", "h1", "h2", "h3", "h4"))

    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._hidden = False

    def text(self) -> str:
        lines = (" ".join(line.split()) for line in "".join(self._pieces).split("\n"))
        return "\n".join(filter(None, lines))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = tag in ("script", "style")
        self._pieces.append("\n" if tag in self._BREAKS else " | " if tag in ("td", "th") else "")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self._pieces.append("\n" if tag in self._BREAKS else "")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self._pieces.append(data.replace("\n", " "))
