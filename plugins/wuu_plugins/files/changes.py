"""From a file and a rewrite of its text to the bytes to write, and the diff that shows them."""

from collections.abc import Callable
from dataclasses import dataclass

from wuu_kernel.sdk import Preview, ToolError

from .diffs import unified
from .folder import TEXT_BYTES, Contents
from .text import BOM, lines_of

DIFF_CHARACTERS = 1_000_000

_REDACTED = "[redacted "


@dataclass(frozen=True)
class Change:
    """`before` is None for a new file."""

    path: str
    before: bytes | None
    after: bytes
    preview: Preview


def change_of(path: str, contents: Contents | None, rewrite: Callable[[str], str]) -> Change:
    data, encoding = (contents.data, contents.encoding) if contents else (b"", "utf-8")
    if encoding is None:
        raise ToolError(f"{path} is not text. Change it with code.")
    try:
        text = data.decode(encoding, "surrogateescape")
        exact = text.encode(encoding, "surrogateescape") == data
    except UnicodeError:
        exact = False
    if not exact:
        raise ToolError(
            f"Saving {path} as {encoding} would alter other bytes. Change it with code."
        )
    mark = BOM if text.startswith(BOM) else ""
    old = text.removeprefix(mark)
    new = rewrite(old).removeprefix(mark)
    if contents and new.count(_REDACTED) > old.count(_REDACTED):
        raise ToolError(
            f'"{_REDACTED}…]" stands for a key that was hidden from you, and writing it would '
            "destroy the key. Use edit_file on the other lines."
        )
    try:
        after = (mark + new).encode(encoding, "surrogateescape")
    except UnicodeEncodeError as error:
        raise ToolError(
            f"{path} is in {encoding}, which has no {error.object[error.start]!r}. Do without "
            "that character, or ask the user whether to convert the file."
        ) from None
    if len(after) > TEXT_BYTES:
        raise ToolError(f"{path} would be over {TEXT_BYTES >> 20} MB. Write it with code.")
    diff = unified(path, lines_of(old) if contents else None, lines_of(new))
    if len(diff) > DIFF_CHARACTERS:
        raise ToolError(
            f"The diff has {len(diff):,} characters; the limit is {DIFF_CHARACTERS:,}. "
            "Make the change with code."
        )
    title = f"{'Change' if contents else 'Create'} {path}"
    preview = Preview(title, diff.encode(errors="replace").decode(), "diff", path)
    return Change(path, data if contents else None, after, preview)
