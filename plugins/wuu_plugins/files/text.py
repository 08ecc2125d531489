"""Changing a text while each line keeps its own line end. Models see and write only newlines."""

import io
import re
import unicodedata

from wuu_kernel.sdk import ToolError

from .diffs import blocks

BOM = "\ufeff"

_END = re.compile(r"\r\n?|\n")


def lines_of(text: str) -> list[str]:
    """With their ends. Unlike `splitlines`, it does not break at form feeds and the like."""
    return io.StringIO(text, newline="").readlines()


def unify(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def rewritten(before: str, content: str) -> str:
    """`content` with the line ends of `before`, unless it spells out some of its own."""
    return content if "\r" in content else _conform(before, content, _usual_end(before))


def edited(before: str, old: str, new: str, replace_all: bool) -> str:
    old, new = unify(old), unify(new)
    if not old:
        raise ToolError("`old` is empty. Give the text to replace, or use write_file.")
    if old == new:
        raise ToolError("`old` and `new` are the same, so there is nothing to change.")
    unified = unify(before)
    if old not in unified and (decomposed := unicodedata.normalize("NFD", old)) in unified:
        # The model cannot see that this file stores accents apart from their letters.
        old, new = decomposed, unicodedata.normalize("NFD", new)
    first = unified.find(old)
    if first < 0:
        raise ToolError(f"`old` is not in the file.{_hint(unified, old)}")
    if not replace_all and unified.find(old, first + 1) >= 0:
        raise ToolError(
            f"`old` is in the file {max(unified.count(old), 2)} times. Add some of the text around "
            "the one you mean, or set replace_all."
        )
    if "\r" not in before:
        return before.replace(old, new)
    usual = _usual_end(before)
    pattern = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)".join(map(re.escape, old.split("\n")))
    return re.sub(pattern, lambda match: _conform(match[0], new, usual), before)


def _conform(before: str, after: str, usual: str) -> str:
    ends = set(_END.findall(before))
    if len(ends) < 2:
        return after.replace("\n", ends.pop() if ends else usual)
    old, new = lines_of(before), lines_of(after)
    for _, old_start, old_end, start, end in blocks(lines_of(unify(before)), new):
        # A line takes the end of the line in its place, and an extra one that of the line above.
        for index in range(start, end):
            model = old[max(min(old_start + index - start, old_end - 1), 0)]
            new[index] = new[index].replace("\n", model[len(model.rstrip("\r\n")) :] or usual)
    return "".join(new)


def _usual_end(text: str) -> str:
    both = text.count("\r\n")
    counts = {"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}
    return max(counts, key=counts.__getitem__)


def _hint(text: str, old: str) -> str:
    """Show the line that the model probably meant, with what it could not see spelled out."""

    def loose(line: str) -> str:
        return "".join(unicodedata.normalize("NFKC", line).split())

    wanted = next(filter(None, map(loose, old.split("\n"))), None)
    for number, line in enumerate(text.split("\n"), 1):
        if wanted and wanted in loose(line):
            return (
                f" Its first line is like line {number}, {line[:300]!a}. "
                "Read from there, and copy the text exactly."
            )
    return " Read the file again, and copy the text exactly."
