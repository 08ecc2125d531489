import asyncio
import itertools
import os
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing

import pytest

from tests.kernel import scenario
from tests.kernel.invariants import check_session
from wuu_kernel.api import turns
from wuu_kernel.records import events
from wuu_kernel.sdk import text_of
from wuu_kernel.testing import Gate, TestHost

EFFECTS = ["read-1", "read-2", "mail-1", "mail-2", "fetch", "payment"]


def command(folder, when, where):
    return [sys.executable, scenario.__file__, str(folder), when, str(where)]


async def crash(folder, when, where):
    """Whether the process died, rather than getting to the end."""
    done = await asyncio.to_thread(subprocess.run, command(folder, when, where), timeout=60)
    assert done.returncode in (0, -signal.SIGKILL)
    return done.returncode != 0


async def restart_and_check(folder):
    """Returns the outcome of each effect's call."""
    async with scenario.make_host(folder) as host:
        session = await host.create(name="scenario")
        stored = {turn.request_id for turn in await host.call(turns.ListTurns(session.id))}
        assert stored >= set(scenario.noted(folder, "accepted")), "no accepted input is lost"
        session, ended = await scenario.play(host, folder)
        assert [turn.text for turn in ended] == ["Answered first", "Answered second"]
        await check_session(host, session)
        await scenario.all_heard(host, folder)
        steps = await host.logged(session, events.StepCompleted)
        results = [each.result for each in await host.logged(session, events.ToolFinished)]

    names = {call.id: call.arguments[9:-2] for step in steps for call in step.reply.calls}
    outcomes = {names[result.call]: result.outcome for result in results}
    effects = Counter(scenario.noted(folder, "effects"))
    assert sorted(outcomes) == sorted(EFFECTS)
    for name, outcome in outcomes.items():
        allowed = {"ok": {1}, "unknown": {0, 1}, "not_run": {0}}[outcome]
        assert effects[name] in ({1, 2} if (name, outcome) == ("fetch", "ok") else allowed), name
    return outcomes


@pytest.mark.parametrize("when", ["before", "after"])
async def test_a_kill_at_any_commit_loses_and_repeats_nothing(tmp_path, when):
    seen = set()
    for number in itertools.count(1):
        folder = tmp_path / str(number)
        died = await crash(folder, when, number)
        seen.update((await restart_and_check(folder)).values())
        if not died:
            break
    assert number > 12
    assert seen == {"ok", "unknown", "not_run"}


@pytest.mark.parametrize(
    ("effect", "outcome", "runs"),
    [("mail-2", "unknown", 1), ("payment", "unknown", 1), ("fetch", "ok", 2)],
)
async def test_a_kill_inside_a_tool_repeats_only_a_repeatable_one(tmp_path, effect, outcome, runs):
    assert await crash(tmp_path, "in", effect)
    assert (await restart_and_check(tmp_path))[effect] == outcome
    assert scenario.noted(tmp_path, "effects").count(effect) == runs


async def test_a_turn_that_keeps_crashing_is_marked_interrupted(tmp_path, model):
    for attempt in range(3):
        gate = Gate()
        model.add([gate, "Never"])
        async with TestHost(tmp_path, model) as host:
            if attempt == 0:
                session = await host.create()
                turn = await host.send(session, "Hi")
            await gate.reached()
    model.add("Fresh start")
    async with TestHost(tmp_path, model) as host:
        turn = await host.wait(turn)
        assert (turn.state, len(model.requests)) == ("interrupted", 3)
        assert "stopped 3 times" in turn.error
        assert (await host.ask(session, "Again")).text == "Fresh start"
        await check_session(host, session)


def dump(folder):
    queries = ("* FROM events", "record, work, host FROM turns", "* FROM sessions")
    with closing(sqlite3.connect(folder / "home/store.db")) as db:
        return [db.execute(f"SELECT {query}").fetchall() for query in queries]


def freeze(process, folder):
    """Stop a process at a moment when it holds no lock, or nobody could take over."""
    with closing(sqlite3.connect(folder / "home/store.db", isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        db.execute("ROLLBACK")


async def test_a_frozen_host_writes_nothing_after_a_takeover(tmp_path):
    folder, pipes = tmp_path, {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    successor, gate = scenario.make_host(folder), Gate()
    successor.model.add([gate, "Answered first"])
    with subprocess.Popen(command(folder, "hold", "mail-2"), **pipes) as frozen:
        try:
            assert await asyncio.to_thread(frozen.stdout.readline) == b"holding\n"
            freeze(frozen, folder)
            async with successor:
                await gate.reached()
                before = dump(folder), scenario.noted(folder, "effects")
                frozen.send_signal(signal.SIGCONT)
                await asyncio.to_thread(frozen.communicate, b"go on\n", 60)
                assert frozen.returncode == 0
                assert (dump(folder), scenario.noted(folder, "effects")) == before
        finally:
            frozen.kill()
    outcomes = await restart_and_check(folder)
    assert (outcomes["mail-2"], outcomes["payment"]) == ("unknown", "not_run")


async def test_the_model_is_told_to_look_before_it_retries(tmp_path):
    assert await crash(tmp_path, "in", "mail-1")
    async with scenario.make_host(tmp_path) as host:
        await scenario.play(host, tmp_path)
        lost = host.model.requests[0].messages[-1].results[-1]
    assert "Look at the current state before you try it again" in text_of(lost.content)
