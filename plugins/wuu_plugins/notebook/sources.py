"""A cell's source: how it is shown, and what may be written into it."""

import difflib
import re

from wuu_kernel.sdk import Preview, ToolError

SOURCE_CHARACTERS = 400_000
WHOLE_CHARACTERS = 9000

_INLINE_DATA = re.compile(r"(?<=;base64,)[\w+/=]{100,}")
_REDACTED = "[redacted "
# Markup that makes a reader's browser fetch or run something. It counts inside code spans too,
# since renderers differ on where those end. Attachments and files beside the notebook are fine.
_IMAGE = re.compile(r"!\[(?![^\[\]\\`<]*\]\((?:attachment:)?\w[\w ./%-]*\))[^)\n]{0,2000}")
_TAG = re.compile(
    r"<(?:audio|base|embed|form|i?frame|im(?:g|age)|input|link|meta|object|picture|script|source|"
    r"style|svg|track|video)\b[^<>]*",
    re.IGNORECASE,
)
_ANY_TAG = re.compile(r"<[a-z][\w-]*[\s/]", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"\b(?:src|srcset|style|background|poster)\s*=[^<>]*", re.IGNORECASE)


def readable(source: str) -> str:
    """Pasted images can stand in a source as base64."""
    return _INLINE_DATA.sub("…", source)


def rewritten(current: str, source: str, old: str) -> str:
    if not old:
        if len(current) > WHOLE_CHARACTERS or readable(current) != current:
            raise ToolError("You have not seen all of that cell. Change a part of it, with `old`.")
        return source
    if (found := current.count(old)) != 1:
        raise ToolError(f"`old` must occur once in the cell, and occurs {found} times.")
    return current.replace(old, source)


def check(kind: str, before: str, after: str) -> None:
    if len(after) - len(before) > SOURCE_CHARACTERS:
        raise ToolError(f"A cell takes at most {SOURCE_CHARACTERS:,} new characters at once.")
    if after.count(_REDACTED) > before.count(_REDACTED):
        raise ToolError(
            f'"{_REDACTED}…]" stands for a key that was hidden from you, and writing it would '
            "destroy the key. Change the other lines, with `old`."
        )
    if kind == "markdown" and (added := _fetching(after) - _fetching(before)):
        raise ToolError(
            "A Markdown cell of yours cannot hold scripts, styles or images from elsewhere. "
            f"Leave out: {min(added)[:200]}"
        )


def diff(title: str, before: str | None, after: str | None) -> Preview:
    """With every line of the cell, since all of it may be about to run."""
    old, new = ([] if side is None else side.split("\n") for side in (before, after))
    lines: list[str] = []
    for tag, i, j, k, m in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            lines += (f" {line}" for line in old[i:j])
        else:
            lines += (*(f"-{line}" for line in old[i:j]), *(f"+{line}" for line in new[k:m]))
    return Preview(title, "\n".join(lines), "diff")


def _fetching(markdown: str) -> set[str]:
    tag = _ANY_TAG.search(markdown)
    attributes = _ATTRIBUTE.findall(markdown, tag.start()) if tag else []
    return {*_IMAGE.findall(markdown), *_TAG.findall(markdown), *attributes}
