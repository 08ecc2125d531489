"""Line differences, in about linear time however large the file is."""

import bisect
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Literal, NamedTuple

CONTEXT = 3

_EXACT_CELLS = 40_000  # difflib is cubic at worst, so it gets only stretches this small

Lines = Sequence[Hashable]


class Block(NamedTuple):
    """A stretch of the old lines, and the stretch of the new ones that stands in its place."""

    kind: Literal["equal", "changed"]
    old_start: int
    old_end: int
    start: int
    end: int


def blocks(old: Lines, new: Lines) -> list[Block]:
    """They cover both sides, and their kinds alternate."""
    found: list[Block] = []
    i = j = 0
    for old_start, start, size in (*_runs(old, new, 0, 0, True), (len(old), len(new), 0)):
        if (i, j) != (old_start, start) and (size or (old_start, start) == (len(old), len(new))):
            found.append(Block("changed", i, old_start, j, start))
            i, j = old_start, start
        if size:
            if found and found[-1].kind == "equal":
                _, old_start, _, start, _ = found.pop()
            i, j = i + size, j + size
            found.append(Block("equal", old_start, i, start, j))
    return found


def unified(path: str, old: list[str] | None, new: list[str]) -> str:
    """`old` is None for a new file."""
    shown = [f"--- {'/dev/null' if old is None else f'a/{path}'}\n", f"+++ b/{path}\n"]
    old = old or []
    hunks: list[list[Block]] = []
    for block in blocks(old, new):
        if block.kind == "changed":
            if not hunks or block.old_start - hunks[-1][-1].old_end > 2 * CONTEXT:
                hunks.append([])
            hunks[-1].append(block)
    for hunk in hunks:
        first, last = hunk[0], hunk[-1]
        above, below = min(CONTEXT, first.old_start), min(CONTEXT, len(old) - last.old_end)
        at = first.old_start - above
        removed = _span(at, last.old_end + below)
        shown.append(f"@@ -{removed} +{_span(first.start - above, last.end + below)} @@\n")
        for block in hunk:
            shown += _marked(" ", old[at : block.old_start])
            shown += _marked("-", old[block.old_start : block.old_end])
            shown += _marked("+", new[block.start : block.end])
            at = block.old_end
        shown += _marked(" ", old[at : at + below])
    return "".join(shown)


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        bare = line.rstrip("\r\n")
        yield f"{mark}{bare}\n" + "\\ No newline at end of file\n" * (bare == line)


def _runs(old: Lines, new: Lines, i: int, j: int, anchor: bool) -> Iterator[tuple[int, int, int]]:
    """Equal stretches, as (old start, new start, size). The sides begin at `i` and `j`."""
    head = _common(old, new)
    tail = _common(old[head:][::-1], new[head:][::-1])
    yield i, j, head
    old, new, i, j = old[head : len(old) - tail], new[head : len(new) - tail], i + head, j + head
    if len(old) * len(new) <= _EXACT_CELLS:
        if old and new:
            matches = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
            yield from ((i + a, j + b, size) for a, b, size in matches)
    elif (changed := _changed_in_place(old, new)) is not None:
        for above, below in pairwise([-1, *changed, len(old)]):
            yield i + above + 1, j + above + 1, below - above - 1
    elif anchor and (anchors := _anchors(old, new)):
        x = y = 0
        for a, b in (*anchors, (len(old), len(new))):
            if a > x and b > y:
                yield from _runs(old[x:a], new[y:b], i + x, j + y, False)
            yield i + a, j + b, int(a < len(old))
            x, y = a + 1, b + 1
    yield i + len(old), j + len(new), tail


def _common(old: Lines, new: Lines) -> int:
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _changed_in_place(old: Lines, new: Lines) -> list[int] | None:
    """The changed lines, if the others are where they were, as after replacing a word."""
    if len(old) != len(new):
        return None
    changed = [n for n, (a, b) in enumerate(zip(old, new, strict=True)) if a != b]
    # A long row of changes is more likely a stretch that has moved by a line or two.
    in_a_row = any(last - first == 20 for first, last in zip(changed, changed[20:], strict=False))
    return None if in_a_row else changed


def _anchors(old: Lines, new: Lines) -> list[tuple[int, int]]:
    """The longest chain of lines that each side has once, as in a patience diff."""
    in_old, in_new = Counter(old), Counter(new)
    place = {line: b for b, line in enumerate(new) if in_new[line] == in_old.get(line) == 1}
    pairs = [(a, place[line]) for a, line in enumerate(old) if line in place]
    tops: list[int] = []
    heights = []
    for _, b in pairs:
        heights.append(height := bisect.bisect(tops, b))
        tops[height : height + 1] = [b]
    chain: list[tuple[int, int]] = []
    for pair, height in zip(reversed(pairs), reversed(heights), strict=True):
        if height == len(tops) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]
