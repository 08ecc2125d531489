"""What a View draws: a tree of kit components, text and widgets, and its form on the wire."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from wuu_widgets.ui.comms import Comms

Callback: TypeAlias = Callable[..., object]

Child: TypeAlias = object
"""A `Node`, a widget, text, or any iterable of these. None and False draw nothing."""


@dataclass(frozen=True)
class Node:
    """One component of the kit. `props` are named as in JavaScript."""

    kind: str
    children: tuple[Child, ...]
    props: Mapping[str, Any]


def node(kind: str, /, *children: Child, **props: Any) -> Node:
    return Node(kind, children, {name: value for name, value in props.items() if value is not None})


def text_of(value: object) -> str:
    """A file's name may hold half of a surrogate pair, which JSON cannot carry."""
    return str(value).encode(errors="replace").decode()


@dataclass
class Encoder:
    """Turns one drawing into JSON. Its callbacks stay here, and go by their positions."""

    comms: Comms
    callbacks: list[Callback] = field(default_factory=list)

    def child(self, child: Child) -> Any:
        if child is None or child is False:
            return None  # It keeps its place, so that its siblings keep what was typed into them.
        if isinstance(child, Node):
            return {
                "$": child.kind,
                "props": {name: self._prop(value) for name, value in child.props.items()},
                "children": [self.child(each) for each in child.children],
            }
        if hasattr(type(child), "model_id"):
            return {"$": "Widget", "props": {"model": self.comms.id_of(child)}, "children": []}
        if isinstance(child, Iterable) and not isinstance(child, str | bytes | Mapping):
            return [self.child(each) for each in child]
        return text_of(child)

    def _prop(self, value: Any) -> Any:
        if isinstance(value, bool | int | float | dict):
            return value
        if isinstance(value, list | tuple):
            return [each if isinstance(each, dict) else self.child(each) for each in value]
        if callable(value):
            self.callbacks.append(value)
            return {"$": "callback", "index": len(self.callbacks) - 1}
        return self.child(value)
