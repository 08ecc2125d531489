"""What can be wrong with a manifest's themes and placements."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import accumulate
from typing import get_args

from wuu_kernel.appearance.tokens import Kind, contract, current_names
from wuu_kernel.records.manifest import Contributes, Placement, Theme
from wuu_kernel.records.ui import NativeTarget, SlotTarget

VALUE_CHARACTERS = 500

# A value is written into a style sheet. It must not end its declaration, or fetch anything.
_FORBIDDEN = re.compile(r"[;{}\[\]@!<>\\\x00-\x1f]|/\*")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_FUNCTIONS = re.compile(
    r"var|calc|min|max|clamp|rgba?|hsla?|hwb|(ok)?l(ab|ch)|color(-mix)?|light-dark"
    r"|cubic-bezier|steps|linear|"
)
_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)"
_LENGTH = rf"(0|{_NUMBER}([a-z]+|%))"
# The browser has the last word on the rest, and on any value that calls a function.
_SHAPES: dict[Kind, tuple[str, str]] = {
    "color": (r"#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})|[a-z]+", "a colour, such as #1976d2"),
    "length": (rf"{_LENGTH}|none", "a length, such as 4px"),
    "radius": (rf"{_LENGTH}([ /]+{_LENGTH})*", "a radius, such as 4px"),
    "number": (_NUMBER, "a number, such as 1.25"),
    "time": (rf"{_NUMBER}m?s", "a time, such as 100ms"),
}


def ui_problems(contributes: Contributes) -> Iterator[str]:
    for theme in contributes.themes:
        yield from (f'in the theme "{theme.id}", {each}' for each in _theme_problems(theme))
    for placement in contributes.slots:
        yield from _placement_problems(placement, get_args(SlotTarget))
        if placement.mode not in (None, "append"):
            yield f'the slot "{placement.id}" can only append'
    for placement in (*contributes.surfaces, *contributes.presenters):
        yield from _placement_problems(placement, get_args(NativeTarget))


def _placement_problems(placement: Placement, targets: tuple[str, ...]) -> Iterator[str]:
    if placement.target not in targets:
        yield f'"{placement.id}" cannot have the target {placement.target}. Use one of: ' + (
            ", ".join(targets)
        )


def _theme_problems(theme: Theme) -> Iterator[str]:
    for name, given in (*theme.tokens.items(), *theme.syntax.items()):
        if name not in current_names():
            yield f"{name} is no token{_nearest(name, contract())}"
            continue
        kind = contract()[current_names()[name]].kind
        for value in [given] if isinstance(given, str) else given.values():
            if problem := _value_problem(value.strip(), kind):
                yield f"the value of {name} {problem}"


def _value_problem(value: str, kind: Kind) -> str | None:
    if not 0 < len(value) <= VALUE_CHARACTERS:
        return f"must have 1 to {VALUE_CHARACTERS} characters"
    if found := _FORBIDDEN.search(value):
        return f"may not hold {found[0]!r}"
    bare = _QUOTED.sub("name", value).lower()
    depths = [0, *accumulate((each == "(") - (each == ")") for each in bare)]
    if min(depths) < 0 or depths[-1] or re.search("[\"']", bare):
        return "has a bracket or a quote without its partner"
    called = re.findall(r"([\w-]*)\(", bare)
    for function in called:
        if not _FUNCTIONS.fullmatch(function):
            return f"may not use {function}()"
    if kind in _SHAPES and not called and not re.fullmatch(_SHAPES[kind][0], bare):
        return f"must be {_SHAPES[kind][1]}"
    return None


def _nearest(name: str, names: Iterable[str]) -> str:
    return "".join(f"; the nearest is {each}" for each in get_close_matches(name, list(names), 1))
