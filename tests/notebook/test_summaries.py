"""Summaries of values are right, bounded, and run none of the user's code."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from wuu_plugins.notebook.summaries import CHARACTERS, describe

DATA = {"sold": [3.0, None, 5.0], "region": ["n", "n", "s"], "mixed": [[1], [2], None]}


class Query:
    def __init__(self):
        self.table = "sales"

    def __repr__(self):
        raise AssertionError("This would run the query.")

    def __getattr__(self, name):
        raise AssertionError("So would this.")


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_shows_its_columns_statistics_and_first_rows(library):
    text = describe("df", library.DataFrame(DATA))
    assert text.startswith(f"df: {library.__name__}.DataFrame 3 rows, 3 columns")
    assert "1 of 3 missing, min 3.0, max 5.0, mean 4.0" in text
    assert "0 of 3 missing, distinct 2, commonest ['n', 's']" in text
    assert "\n  3.0 | 'n' | [1]\n" in text


@pytest.mark.parametrize("wrap", [pd.Series, pl.Series, np.asarray])
def test_a_large_value_is_sampled_at_random_and_says_so(wrap):
    text = describe("big", wrap(np.arange(1_000_000) % 10))
    assert "random sample of 100,000" in text
    assert "min 0, max 9, mean 4." in text


@pytest.mark.parametrize(
    ("value", "part"),
    [
        (pd.DataFrame(), "0 rows, 0 columns"),
        (pl.DataFrame(), "0 rows, 0 columns"),
        (pd.DataFrame({"a": [1]}), "1 row, 1 column "),
        (pd.DataFrame(np.ones((2, 5000))), "The other 4,960 columns"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "1 | 2"),
        (pd.DataFrame({"q": [Query()]}), "Query>"),
        (pd.Series(pd.to_datetime(["2024-01-02", None])), "1 of 2 missing, min 2024-01-02"),
        (pd.Series([1, None], dtype="Int64"), "1 of 2 missing, min 1"),
        (pd.Series([None], dtype=float), "1 of 1 missing"),
        (pd.MultiIndex.from_tuples([(1, "a")]), "(1, 'a')"),
        (pl.Series([datetime.date(2024, 1, 2)]), "min 2024-01-02"),
        (pl.Series([1.0, float("nan")]), "1 of 2 missing, min 1.0, max 1.0, mean 1.0"),
        (pl.LazyFrame(DATA), "not collected"),
        (np.array([[1, np.nan], [3, 2]]), "1 of 4 missing, min 1.0, max 3.0"),
        (np.array([1, np.inf]), "0 of 2 missing, min 1.0, max inf"),
        (np.ma.array([1, 99], mask=[0, 1]), "1 of 2 missing, min 1, max 1"),
        (np.array(5), "First values: [5]"),
        (np.array(["a"]), "First values: ['a']"),
        (list(range(100_000)), "length 100,000: [0, 1, 2, 3, 4, …]"),
        ("x" * 100_000, "length 100,000"),
        (set("abcdefgh"), "{'a', 'b', 'c', 'd', 'e', …}"),
        ([10**5000], "int of 16,610 bits"),
        ({"user": "analyst", "password": "hunter2"}, "'password': (hidden)"),
        ("postgres://analyst:hunter2@db/sales", "analyst:(hidden)@db"),
        ([Query()], "Query>"),
    ],
    ids=lambda value: value[:30] if type(value) is str else type(value).__name__,
)
def test_odd_values(value, part):
    text = describe("value", value)
    assert part in text
    assert len(text) <= CHARACTERS


def test_an_unknown_object_shows_its_attributes_without_being_asked():
    assert describe("query", Query()).endswith("Attributes: {'table': 'sales'}")
