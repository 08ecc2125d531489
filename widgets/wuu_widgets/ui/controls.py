"""The kit's controls.

A callback may be sync or async. The View is drawn again after it, and what it raises is shown at
the control. A field works by itself with `on_change`, or in a `Form` under its `name`.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypedDict, Unpack

from wuu_widgets.ui.tree import Callback, Child, Node, node, text_of


class Field(TypedDict, total=False):
    """`hide_label` keeps the label for screen readers alone."""

    name: str
    description: str
    error: str | None
    disabled: bool
    required: bool
    hide_label: bool
    key: str


def Button(
    text: str = "",
    on_click: Callable[[], object] | None = None,
    *,
    variant: Literal["primary", "secondary", "quiet", "danger"] | None = None,
    icon: str | None = None,
    title: str | None = None,
    confirm: str | None = None,
    disabled: bool = False,
) -> Node:
    """One with only an `icon` needs a `title`. `confirm` is a question to ask first."""
    return node(
        "Button",
        text or None,
        onClick=on_click,
        variant=variant,
        icon=icon,
        title=title,
        confirm=confirm,
        disabled=disabled,
    )


def ToolbarToggle(
    text: str,
    value: bool,
    on_change: Callable[[bool], object],
    *,
    icon: str | None = None,
    title: str | None = None,
    disabled: bool = False,
) -> Node:
    return node(
        "ToolbarToggle",
        text or None,
        value=bool(value),
        onChange=on_change,
        icon=icon,
        title=title,
        disabled=disabled,
    )


def TextInput(
    label: str,
    value: str = "",
    on_change: Callable[[str], object] | None = None,
    *,
    type: Literal["text", "password", "number", "search"] = "text",
    placeholder: str | None = None,
    monospace: bool = False,
    on_input: Callable[[str], object] | None = None,
    **field: Unpack[Field],
) -> Node:
    """`on_change` is called on Enter and on leaving the field, `on_input` at each keystroke."""
    options = {"type": type, "placeholder": placeholder, "monospace": monospace}
    return _field("TextInput", label, str(value), on_change, field, onInput=on_input, **options)


def TextArea(
    label: str,
    value: str = "",
    on_change: Callable[[str], object] | None = None,
    *,
    rows: int = 4,
    placeholder: str | None = None,
    monospace: bool = False,
    **field: Unpack[Field],
) -> Node:
    """`on_change` is called on leaving the field."""
    options = {"rows": rows, "placeholder": placeholder, "monospace": monospace}
    return _field("TextArea", label, value, on_change, field, **options)


def Checkbox(
    label: str,
    value: bool = False,
    on_change: Callable[[bool], object] | None = None,
    **field: Unpack[Field],
) -> Node:
    return _field("Checkbox", label, bool(value), on_change, field)


def Select(
    label: str,
    options: Iterable[str] | Mapping[str, str],
    value: str | None = None,
    on_change: Callable[[str], object] | None = None,
    **field: Unpack[Field],
) -> Node:
    """`options` are the values, or a mapping from each value to its label."""
    labels = options if isinstance(options, Mapping) else {each: each for each in options}
    chosen = None if value is None else text_of(value)
    choices = [{"value": text_of(each), "label": text_of(text)} for each, text in labels.items()]
    return _field("Select", label, chosen, on_change, field, options=choices)


def Form(
    *children: Child,
    on_submit: Callback,
    submit: str = "Save",
    on_cancel: Callable[[], object] | None = None,
    key: str | None = None,
) -> Node:
    """`on_submit` gets the named fields as keywords. If it raises, what was entered stays."""
    return node(
        "Form",
        *children,
        onSubmit=lambda values: on_submit(**values),
        submit=submit,
        onCancel=on_cancel,
        key=key,
    )


def _field(
    kind: str, label: str, value: object, on_change: Callback | None, field: Field, **props: Any
) -> Node:
    props |= field
    props["hideLabel"] = props.pop("hide_label", None)
    return node(kind, label=label, value=value, onChange=on_change, **props)
