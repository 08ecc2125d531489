"""Bounded summaries of live values. This file is also sent as source to notebook kernels.

So it imports no library, and keeps to old Python. Looking needs no approval, and therefore runs
none of the user's code: no `repr` of an unknown class, no property, no lazy query.
"""

from __future__ import annotations

import itertools
import json
import random
import re
import sys
import warnings
from typing import Any

SAMPLE_ROWS = 100_000
COLUMNS = 40
VARIABLES = 200
CHARACTERS = 6000

_SORTED_ITEMS = 10_000
_BRACKETS = {dict: "{}", list: "[]", tuple: "()", set: "{}", frozenset: "{}"}
_PLAIN_MODULES = ("datetime", "decimal", "fractions", "pathlib", "uuid")
_SECRET = re.compile(r"passw|secret|credential|(?:token|(?:api|access|private)_?key|pwd)$", re.I)
_ADDRESS_PASSWORD = re.compile(r"(?<=://)([^/:@\s]*):[^/@\s]+@")
_SHELL_NAMES = ("In", "Out", "exit", "quit", "get_ipython", "open")


def report(variables: dict[str, Any], names: list[str], marker: str) -> None:
    """Print the named variables in full, or with no names, all in brief."""
    listed = names or [
        name
        for name, value in list(variables.items())
        if name[:1] != "_" and name not in _SHELL_NAMES and type(value) is not type(sys)
    ]
    entries = [_entry(name, variables, bool(names)) for name in listed[-VARIABLES:]]
    print(f"\n{marker}{json.dumps([len(listed), entries])}")


def describe(name: str, value: Any) -> str:
    """What a value is and holds, in a few thousand characters at most."""
    return "\n".join([f"{name}: {_type(value)} {_brief(name, value)}", *_details(name, value)])[
        :CHARACTERS
    ]


def _entry(name: str, variables: dict[str, Any], full: bool) -> dict[str, str]:
    if name not in variables:
        return {"name": name, "type": "", "summary": f"{name} is not defined."}
    value = variables[name]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            summary = describe(name, value) if full else _brief(name, value)
    except Exception as error:
        summary = f"{name} cannot be summarised: {type(error).__name__}."
    return {"name": name, "type": _type(value), "summary": summary}


def _type(value: Any) -> str:
    package = str(type(value).__module__).partition(".")[0]
    return (
        type(value).__name__
        if package in ("builtins", "__main__")
        else f"{package}.{type(value).__name__}"
    )


def _is(value: Any, module: str, *names: str) -> bool:
    kinds = (getattr(sys.modules.get(module), name, None) for name in names)
    return any(isinstance(kind, type) and issubclass(type(value), kind) for kind in kinds)


def _brief(name: str, value: Any) -> str:
    if _is(value, "pandas", "DataFrame") or _is(value, "polars", "DataFrame"):
        columns = _short(list(value.columns[:13]), 12)
        rows, width = value.shape
        return f"{rows:,} row{'s' * (rows != 1)}, {width:,} column{'s' * (width != 1)} {columns}"
    if _is(value, "pandas", "Series", "Index") or _is(value, "polars", "Series"):
        return f"{len(value):,} values of {value.dtype}"
    if _is(value, "numpy", "ndarray"):
        return f"shape {value.shape} of {value.dtype}"
    if _is(value, "polars", "LazyFrame"):
        return "not collected"
    for kind in (str, bytes, dict, list, tuple, set, frozenset):
        if issubclass(type(value), kind):
            return f"of length {kind.__len__(value):,}: {_short(value, 5, name=name)}"
    return _short(value, 5, name=name)


def _short(value: Any, items: int, depth: int = 2, name: Any = "") -> str:
    """Like `repr`, and as quick for a huge value as for a small one."""
    kind = type(value)
    if issubclass(kind, (str, bytes)):
        if isinstance(name, str) and _SECRET.search(name):
            return "(hidden)"
        width = items * 16
        text = _ADDRESS_PASSWORD.sub(r"\1:(hidden)@", repr(value[: width + 200]))
        return text if len(text) <= width + 2 else f"{text[:width]}…"
    if issubclass(kind, (dict, list, tuple, set, frozenset)):
        return _collection(value, items if depth else 0, depth - 1, name)
    if kind is int and value.bit_length() > 400:
        return f"<int of {value.bit_length():,} bits>"
    if (
        _is(value, "numpy", "number", "bool_", "datetime64")
        or _is(value, "pandas", "Timestamp", "Timedelta", "Period", "Interval")
        or kind.__name__ in ("NAType", "NaTType")
    ):
        return str(value)
    if kind is float:
        return f"{value:.10g}" if value % 1 else repr(value)
    if value is None or kind in (int, bool, complex, range):
        return repr(value)
    if str(kind.__module__).partition(".")[0] in _PLAIN_MODULES:
        return str(value)[:200]
    return f"<{_type(value)}>"


def _collection(value: Any, items: int, depth: int, name: Any) -> str:
    base: Any = next(each for each in _BRACKETS if issubclass(type(value), each))
    size, inner = base.__len__(value), min(items, 5)
    # A set's order differs between processes, and its summary should not.
    sorting = base in (set, frozenset) and size <= _SORTED_ITEMS and items
    first = itertools.islice(base.__iter__(value), size if sorting else items)
    parts = [
        f"{_short(each, inner, depth)}: {_short(dict.get(value, each), inner, depth, each)}"
        if base is dict
        else _short(each, inner, depth, name)
        for each in first
    ]
    parts = sorted(parts)[:items] if sorting else parts
    return _BRACKETS[base][0] + ", ".join(parts + ["…"] * (size > len(parts))) + _BRACKETS[base][1]


def _details(name: str, value: Any) -> list[str]:
    if _is(value, "pandas", "Index"):
        value = sys.modules["pandas"].Series(value[:SAMPLE_ROWS].to_flat_index()).to_frame()
        return _pandas(value)
    if _is(value, "pandas", "DataFrame", "Series"):
        return _pandas(value.to_frame() if value.ndim == 1 else value)
    if _is(value, "polars", "DataFrame", "Series"):
        return _polars(value.to_frame() if len(value.shape) == 1 else value)
    if _is(value, "numpy", "ndarray"):
        return _numpy(value)
    if issubclass(type(value), (str, bytes, dict, list, tuple, set, frozenset)):
        longer = _short(value, 30, name=name)
        return [longer] if longer != _short(value, 5, name=name) else []
    try:
        fields = dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        return []
    public = {key: each for key, each in fields.items() if str(key)[:1] != "_"}
    return [f"Attributes: {_short(public, 30)}"] if public else []


def _sample(size: int) -> tuple[list[int] | None, str]:
    """Random rows, since evenly spaced ones mislead on data with a period."""
    if size <= SAMPLE_ROWS:
        return None, "Over all the data:"
    rows = sorted(random.Random(0).sample(range(size), SAMPLE_ROWS))
    return rows, f"Estimates from a random sample of {SAMPLE_ROWS:,}, so rare values may be missed:"


def _column(name: Any, dtype: Any, missing: int, size: int, facts: dict[str, Any]) -> str:
    told = [f"{_short(name, 4)} {str(dtype)[:60]}", f"{missing:,} of {size:,} missing"]
    return "  " + ", ".join(
        told + [f"{key} {_short(each, 3, name=name)}" for key, each in facts.items()]
    )


def _table(columns: list[Any], rows: list[Any], width: int) -> list[str]:
    lines = [
        "  " + " | ".join(_short(each, 2, 1, name) for name, each in zip(columns, row))  # noqa: B905
        for row in rows
    ]
    more = [f"The other {width - COLUMNS:,} columns are not shown."] if width > COLUMNS else []
    return [*more, "First rows:", *lines]


def _pandas(frame: Any) -> list[str]:
    rows, scope = _sample(len(frame))
    part = frame.iloc[:, :COLUMNS]
    sample = part if rows is None else part.take(rows)
    lines = [f"Index: {type(frame.index).__name__} {_short(list(frame.index.names), 5)}", scope]
    for at, name in enumerate(part.columns):
        column = sample.iloc[:, at]
        values, kind = column.dropna(), getattr(column.dtype, "kind", "O")
        facts: dict[str, Any] = {}
        if len(values) and kind in "iufMm":
            facts = {"min": values.min(), "max": values.max()}
            facts.update({"mean": float(values.mean())} if kind in "iuf" else {})
        elif len(values) and sys.modules["pandas"].api.types.infer_dtype(values) in (
            "string",
            "categorical",
            "boolean",
        ):
            counts = values.value_counts()
            facts = {"distinct": int((counts > 0).sum()), "commonest": list(counts.index[:3])}
        lines.append(_column(name, column.dtype, len(column) - len(values), len(column), facts))
    head = list(part.head(5).itertuples(index=False, name=None))
    return lines + _table(list(part.columns), head, frame.shape[1])


def _polars(frame: Any) -> list[str]:
    rows, scope = _sample(frame.height)
    part = frame[:, :COLUMNS] if frame.width else frame
    lines = [scope]
    for column in (part if rows is None else part[rows]).get_columns():
        dtype = column.dtype
        values = (column.drop_nans() if dtype.is_float() else column).drop_nulls()
        facts: dict[str, Any] = {}
        if len(values) and (dtype.is_numeric() or dtype.is_temporal()):
            facts = {"min": values.min(), "max": values.max()}
            facts.update({"mean": values.mean()} if dtype.is_numeric() else {})
        elif len(values) and str(dtype).startswith(("String", "Categorical", "Enum", "Boolean")):
            counts = values.rename("value").value_counts(sort=True)
            facts = {"distinct": counts.height, "commonest": counts["value"][:3].to_list()}
        lines.append(_column(column.name, dtype, len(column) - len(values), len(column), facts))
    return lines + _table(part.columns, part.head(5).rows(), frame.width)


def _numpy(array: Any) -> list[str]:
    numpy = sys.modules["numpy"]
    lines = []
    if array.size and array.dtype.kind in "iufb":
        rows, scope = _sample(array.size)
        values = numpy.ma.asarray(array.flat[slice(None) if rows is None else rows]).compressed()
        values, size = values[~numpy.isnan(values)], min(array.size, SAMPLE_ROWS)
        facts = (
            {"min": values.min(), "max": values.max(), "mean": float(values.mean())}
            if values.size
            else {}
        )
        lines = [scope, _column("values", array.dtype, size - values.size, size, facts)]
    return [*lines, f"First values: {_short(numpy.asarray(array).flat[:11].tolist(), 10)}"]
