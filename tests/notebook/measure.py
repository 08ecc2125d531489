"""The figures in docs/notebook-agent.md. Run `pytest -s tests/notebook/measure.py`."""

import time

from nbformat.v4 import new_code_cell, new_output

from tests.notebook.rig import Agent, write
from tests.notebook.tab import Tab
from tests.notebook.test_tabs import browser, page, run, server  # noqa: F401
from wuu_kernel.testing import call

FLOOD = "for _ in range(1000): print(('x' * 99 + '\\n') * 1000, end='')"
LOAD = """import numpy as np, pandas as pd, polars as pl
rows = 10_000_000
in_numpy = np.random.rand(rows, 4)
in_polars = pl.DataFrame(in_numpy).with_columns(key=pl.int_range(rows).mod(1000).cast(pl.String))
in_pandas = pd.DataFrame(in_numpy).assign(key=np.array(['a', 'b'], object)[np.arange(rows) % 2])"""


def timed(label, agent, step):
    began = time.perf_counter()
    assert agent.one(step).ok
    print(f"{label:36}{time.perf_counter() - began:6.2f} s")


def large_cell(number):
    outputs = [new_output("stream", text="out\n" * 50)]
    return new_code_cell(f"{'# filler ' * 20}\nv{number} = {number}", outputs=outputs)


def test_measure(server, script, page):  # noqa: F811
    large = write(server.root / "large.ipynb", **{f"c{n}": large_cell(n) for n in range(2000)})
    small = write(server.root / "small.ipynb")
    in_large, in_small = Agent(server, script, large), Agent(server, script, small)
    in_large.one(call("inspect_variables"))
    in_small.one(run(LOAD))
    print()
    for name in ("in_pandas", "in_polars", "in_numpy"):
        timed(f"summarise {name}", in_small, call("inspect_variables", names=[name]))
    tab = Tab(page, server).visit()
    for holder in ("no tab", "in a tab"):
        if holder == "in a tab":
            tab.open(small)
        timed(f"{holder}: insert and run, small", in_small, run("1"))
        timed(f"{holder}: print 100 MB", in_small, run(FLOOD))
        if holder == "in a tab":
            tab.open(large)
        timed(f"{holder}: read, large", in_large, call("read_notebook", find="v1000 "))
        edit = call("edit_cell", cell="c1000", source=f"v1000 = {holder!r}")
        timed(f"{holder}: edit, large", in_large, edit)
        timed(f"{holder}: insert and run, large", in_large, run("1"))
