"""Every format that was ever released still opens, whole, and its open work goes on."""

import json
import shutil
from pathlib import Path

import pytest

from tests.kernel.invariants import check_session
from tests.kernel.stores.save import Kit, contents
from wuu_kernel.api import sessions, turns
from wuu_kernel.records import events
from wuu_kernel.sdk import Undone
from wuu_kernel.store.schema import current_format
from wuu_kernel.testing import TestHost

STORES = Path(__file__).parent / "stores"

pytestmark = pytest.mark.parametrize("version", range(1, current_format() + 1))


@pytest.fixture
def saved(tmp_path, version):
    (tmp_path / "home").mkdir()
    shutil.copy(STORES / f"format-{version}.db", tmp_path / "home/store.db")
    return dict(map(json.loads, (STORES / f"format-{version}.jsonl").read_text().splitlines()))


def root_of(saved):
    return next(iter(saved.values()))["session"]["workspace"]


def within(old, new):
    """`new`, less the fields that records have gained since `old` was saved."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: within(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [*map(within, old, new)]
    return new


async def test_it_reads_as_it_was_written(tmp_path, saved):
    async with TestHost(tmp_path, server=False) as host:
        await host.host.workspaces.open(root_of(saved))
        read = await contents(host)
        assert read.keys() == saved.keys()
        assert within(saved, read) == saved
        assert len(await host.call(sessions.SearchSessions("cafe"))) == 2


async def test_its_open_work_goes_on(tmp_path, model, saved):
    model.otherwise, kit = "Done", Kit()
    named = {entry["session"]["name"]: id for id, entry in saved.items()}
    async with TestHost(tmp_path, model, {"kit": kit}) as host:
        await host.host.workspaces.open(root_of(saved))
        waiting = await host.call(sessions.GetSession(named["waiting"]))
        await host.call(turns.AnswerApproval((await host.approval(waiting)).id, "once"))
        ended = [await host.wait(turn) for turn in await host.call(turns.ListTurns(waiting.id))]
        assert ([turn.text for turn in ended], kit.changed) == (["Done"] * 2, ["after the upgrade"])
        await check_session(host, waiting)

        main = await host.call(sessions.GetSession(named["sales"]))
        assert (await kit.ctx.storage.get("key")).value == {"kept": True}
        last = (await host.call(turns.ListTurns(main.id)))[-1]
        assert await host.call(turns.UndoTurn(last.id)) == (Undone("Reverted b"),)
        [cut] = [each for each in await host.logged(main, events.ToolFinished) if each.full_length]
        assert (await host.call(sessions.ReadOutput(main.id, cut.result.call))).length == 17_000
