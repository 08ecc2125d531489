"""The kit's containers. They own the spacing, so that what they hold needs no margins.

A `key` ties what a person has typed or opened to the thing shown, rather than to its position.
"""

from typing import TypedDict, Unpack

from wuu_widgets.ui.tree import Child, Node, node


class Heading(TypedDict, total=False):
    """`actions` are controls beside the title."""

    title: Child
    description: Child
    actions: Child
    key: str


def Page(*children: Child, **heading: Unpack[Heading]) -> Node:
    """The frame of a View in the main area or in the settings."""
    return node("Page", *children, **heading)


def Panel(*children: Child, **heading: Unpack[Heading]) -> Node:
    """The frame of a View in a sidebar, the bottom panel or an overlay."""
    return node("Panel", *children, **heading)


def Section(*children: Child, **heading: Unpack[Heading]) -> Node:
    return node("Section", *children, **heading)


def Card(*children: Child, **heading: Unpack[Heading]) -> Node:
    return node("Card", *children, **heading)


def Stack(*children: Child, tight: bool = False, key: str | None = None) -> Node:
    return node("Stack", *children, tight=tight, key=key)


def Row(*children: Child, spread: bool = False, key: str | None = None) -> Node:
    """It wraps when it is too long. With `spread`, its first child takes the spare width."""
    return node("Row", *children, spread=spread, key=key)


def Fold(*children: Child, title: str, open: bool = False, key: str | None = None) -> Node:
    return node("Fold", *children, title=title, open=open, key=key)
