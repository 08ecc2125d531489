"""The kit's things to read. No string that is given here is ever parsed as HTML."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

from wuu_widgets.ui.tree import Child, Node, node


def Text(text: Child, variant: Literal["muted", "strong", "small", "done"] | None = None) -> Node:
    return node("Text", text, variant=variant)


def Badge(
    text: Child, tone: Literal["muted", "info", "success", "warning", "danger"] = "muted"
) -> Node:
    return node("Badge", text, tone=tone)


def Icon(name: str, label: str | None = None) -> Node:
    """With no `label`, screen readers skip it."""
    return node("Icon", name=name, label=label)


def Markdown(text: str) -> Node:
    return node("Markdown", text=text)


def Code(text: str, language: str | None = None) -> Node:
    return node("Code", text=text, language=language)


def Progress(label: str, value: float, max: float = 1) -> Node:
    return node("Progress", label=label, value=float(value), max=float(max))


def SessionLink(text: Child, session: str) -> Node:
    return node("SessionLink", text, session=session)


def LiveDuration(since: datetime | float, until: datetime | float | None = None) -> Node:
    """The time from `since` to `until`, or else to now, which the browser counts by itself."""
    start, end = (
        each.timestamp() if isinstance(each, datetime) else each and float(each)
        for each in (since, until)
    )
    return node("LiveDuration", since=start, until=end)


def Table(
    columns: Sequence[str],
    rows: Iterable[Iterable[Child]],
    *,
    keys: Iterable[str] | None = None,
    label: str | None = None,
    empty: Child = None,
) -> Node:
    """A column with an empty heading holds controls. `empty` is shown when there are no rows.

    `keys` name the rows. Without them the first column does, if it is text and has no repeats.
    """
    return node(
        "Table",
        columns=list(columns),
        rows=[[str(cell) if cell is False else cell for cell in row] for row in rows],
        keys=None if keys is None else list(keys),
        label=label,
        empty=empty,
    )


def Notice(
    text: Child, tone: Literal["info", "warning", "error"] = "info", *, actions: Child = None
) -> Node:
    return node("Notice", text, tone=tone, actions=actions)


def EmptyState(title: str, description: str | None = None, *actions: Child) -> Node:
    return node("EmptyState", *actions, title=title, description=description)


def LoadingState(text: str = "Loading…") -> Node:
    return node("LoadingState", text)


def ErrorState(error: str | BaseException | None, *actions: Child) -> Node:
    """It draws nothing while there is no error."""
    return node("ErrorState", *actions, error=error or None)


def Fallback() -> Node:
    """In a Presenter or a Surface, the native UI that this View wraps."""
    return node("Fallback")
