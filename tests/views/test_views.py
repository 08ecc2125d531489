"""Views in Python, driven over the wire."""

import asyncio
import base64
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import comm
import ipywidgets
import numpy as np
import pandas as pd
import pytest
from ipywidgets.widgets.widget import _instances

from wuu_kernel.api.views import SendToView
from wuu_kernel.errors import (
    Forbidden,
    InvalidRequest,
    NotFound,
    PluginError,
    StaleGeneration,
    WuuError,
)
from wuu_kernel.testing import FakeClock, TestHost
from wuu_widgets import ui
from wuu_widgets.ui.testing import TestView

PLUGINS = Path(__file__).parent / "plugins"


@pytest.fixture
async def host(tmp_path):
    async with TestHost(tmp_path) as host:
        yield host


async def viewing(host, function, declare=None, **mount):
    await host.activate("p", lambda ctx: ui.view(ctx, "v", **declare or {})(function))
    return TestView(host, "p", "v", **mount)


def counter(view):
    count = view.state.get("count", 0)
    return ui.Panel(f"count {count}", ui.Button("Add", lambda: view.set(count=count + 1)))


@pytest.mark.parametrize("runtime", ["inline", "process", "notebook"])
async def test_a_view_works_alike_in_each_runtime(host, runtime):
    from tests.views.plugins.tasks import setup

    if runtime == "inline":
        await host.activate("tasks", setup)
    elif runtime == "process":
        await host.install(PLUGINS / "tasks.py")
    else:
        await host.client.define("tasks", setup, {"kernel": "k"})

    mounted = partial(TestView, host, "tasks", binding={"kernel": "k"})
    async with mounted("tasks") as page, mounted("summary") as tool:
        assert "No tasks yet." in page.text
        await page.submit("Add", name="Report")
        assert "Report\nDaily" in page.text
        await tool.until(lambda: "**1** scheduled" in tool.text)
        with pytest.raises(PluginError, match=r"^There is already a task called Report\.$"):
            await page.submit("Add", name="Report")
        await page.click("Delete Report")
        assert "No tasks yet." in page.text


async def test_each_mount_has_its_own_state(host):
    async with await viewing(host, counter) as one, TestView(host, "p", "v") as other:
        await one.click("Add")
        await one.click("Add")
        await other.click("Add")
        assert ("count 2" in one.text, "count 1" in other.text) == (True, True)


async def test_a_click_goes_to_the_drawing_that_was_seen(host):
    names = ["a", "b", "c"]

    def rows():
        return [ui.Button(name, partial(names.remove, name)) for name in names]

    async with await viewing(host, rows) as view:
        await view.click("a")
        await view.send({"type": "call", "id": 0, "drawing": 1, "index": 1, "arguments": []})
        await view.until(lambda: view.text != "b\nc")
        assert names == ["c"]


async def test_a_click_on_a_long_gone_drawing_is_refused(host):
    async with await viewing(host, counter) as view:
        for _ in range(40):
            await view.click("Add")
        await view.send({"type": "call", "id": 0, "drawing": 1, "index": 0, "arguments": []})
        await view.until(lambda: view.heard[-1].get("id") == 0)
        assert "changed in the meantime" in view.heard[-1]["error"]
        assert "count 40" in view.text


async def test_a_blocked_callback_holds_up_nothing_and_outlasts_its_mount(host):
    started, go_on, saved = threading.Event(), threading.Event(), threading.Event()

    def save():
        started.set()
        go_on.wait(30)
        saved.set()

    async with await viewing(host, lambda view: [ui.Button("Save", save), counter(view)]) as view:
        await view.send({"type": "call", "id": 0, "drawing": 1, "index": 0, "arguments": []})
        await asyncio.to_thread(started.wait)
        await view.click("Add")
        assert not saved.is_set()
    go_on.set()
    assert await asyncio.to_thread(saved.wait, 30)


async def test_a_view_that_failed_to_draw_recovers(host):
    async with await viewing(
        host, lambda view: view.context["name"], context={"name": "a"}
    ) as view:
        await view.send({"type": "context", "context": {}})
        await view.until(lambda: view.heard[-1].get("error") == "KeyError: 'name'")
        await view.send({"type": "context", "context": {"name": "a"}})
        await view.until(lambda: view.heard[-1].get("tree") == "a")


async def test_a_view_redraws_on_its_timer_and_sends_only_changes(tmp_path):
    clock, values, drawn = FakeClock(), list("baa"), asyncio.Queue()

    async def latest():
        drawn.put_nowait(None)
        return values.pop()

    async with TestHost(tmp_path, clock=clock) as host:
        async with await viewing(host, latest, {"every": 5}) as view:
            for _ in range(2):
                await drawn.get()
                clock.advance(5)
            await view.until(lambda: view.text == "b")
        assert [each["tree"] for each in view.heard if "tree" in each] == ["a", "b"]


async def test_a_view_is_told_its_session_and_who_is_looking(host):
    session = await host.create(name="sales")

    def facts(view):
        return [view.session.name, view.caller.name]

    async with await viewing(host, facts, session=session.id) as view:
        assert view.text == "sales\ntester"


async def test_an_upgrade_ends_its_views_at_once(host):
    async with await viewing(host, counter) as view:
        await view.click("Add")
        again = await viewing(host, counter)
        with pytest.raises(StaleGeneration):
            await asyncio.wait_for(view.ended, 10)
    async with again:
        assert "count 0" in again.text


async def test_a_crash_ends_its_views_and_the_restart_serves_them_again(host):
    first = await host.install(PLUGINS / "gadgets.py")
    async with TestView(host, "gadgets", "process") as view:
        with pytest.raises(WuuError):
            await view.click("Crash")
    await host.until_plugin("gadgets", lambda now: now.generation not in (None, first.generation))
    async with TestView(host, "gadgets", "process") as again:
        assert again.text != view.text


async def test_a_reader_cannot_mount_and_no_one_drives_anothers_mount(host):
    with pytest.raises(Forbidden):
        async with await viewing(host, counter, read_only=True):
            pass
    async with TestView(host, "p", "v"):
        with pytest.raises(NotFound):
            await host.call(SendToView("test", '{"type": "refresh"}'))


async def test_mistakes_are_named(host):
    async with await viewing(host, counter) as view:
        with pytest.raises(InvalidRequest, match="does not understand"):
            await view.send({"type": "call", "index": "x"})
        await view.click("Add")
    for plugin, id, reason in [("p", "w", "It has: v"), ("q", "v", '"q" is not active')]:
        with pytest.raises(NotFound, match=reason):
            async with TestView(host, plugin, id):
                pass
    outside = ipywidgets.Label()
    with pytest.raises(PluginError, match="made outside the View"):
        async with await viewing(host, lambda: outside):
            pass
    with pytest.raises(PluginError, match="area"):
        await viewing(host, counter, {"area": "left"})


async def test_data_is_drawn_as_it_is(host):
    sales = pd.DataFrame({"file": ["caf\udce9.csv"], "total": [0], "late": [False]}, dtype=object)

    def table():
        rows = sales.itertuples(index=False)
        return [ui.Table(sales.columns, rows), ui.Checkbox("Late", np.False_)]

    async with await viewing(host, table) as view:
        assert view.find("Table")[0]["props"]["rows"] == [["caf?.csv", "0", "False"]]
        assert view.find("Checkbox")[0]["props"]["value"] is False


async def test_a_drawing_past_the_limit_is_refused(host):
    with pytest.raises(PluginError, match="the limit is"):
        async with await viewing(host, lambda: "x" * 33 * 2**20):
            pass


async def test_a_widget_is_synced_both_ways_and_closed_with_its_socket(host):
    made, closed = [], threading.Event()

    class Picture(ipywidgets.Image):
        def close(self):
            super().close()
            closed.set()

    def picture():
        made.append(Picture(value=b"\x00\xff"))
        return made[0]

    async with await viewing(host, picture) as view:
        id = view.tree["props"]["model"]
        [opened] = [each for each in view.heard if each.get("comm") == id]
        assert opened["buffers"] == [base64.b64encode(b"\x00\xff").decode()]
        update = {"method": "update", "state": {}, "buffer_paths": [["value"]]}
        message = {"type": "comm_msg", "comm": id, "id": "m", "data": update, "buffers": ["AQI="]}
        await view.send(message)
        assert bytes(made[0].value) == b"\x01\x02"
        assert not closed.is_set()
    assert await asyncio.to_thread(closed.wait, 30)


async def test_only_a_kept_widget_outlasts_its_drawing(host):
    def both(view):
        return [view.keep("kept", ipywidgets.Label), ipywidgets.Label(), ui.Button("Go", dict)]

    async with await viewing(host, both) as view:
        kept, passing = (each["props"]["model"] for each in view.find("Widget"))
        await view.click("Go")
        closed = [each["comm"] for each in view.heard if each["type"] == "comm_close"]
        assert (kept in closed, passing in closed) == (False, True)
        assert view.find("Widget")[0]["props"]["model"] == kept


async def test_the_other_widgets_of_the_process_are_left_alone(host):
    async with await viewing(host, ipywidgets.IntSlider) as view:
        ours, theirs = view.tree["props"]["model"], ipywidgets.IntSlider().model_id
        for known in (comm.get_comm_manager().comms, _instances):
            assert (ours in known, theirs in known) == (False, True)


def test_the_kit_imports_no_widget_library():
    check = "import sys, wuu_widgets.ui; print({'ipywidgets', 'IPython'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
