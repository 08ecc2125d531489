import asyncio
import sqlite3
import stat
from contextlib import closing, contextmanager

import pytest

from tests.kernel.invariants import check_session
from wuu_kernel.api import sessions, turns
from wuu_kernel.errors import StoreError
from wuu_kernel.records import events
from wuu_kernel.sessions import runner
from wuu_kernel.store import schema
from wuu_kernel.testing import Gate, TestHost, call


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(schema, "LOCK_WAIT_SECONDS", 0.05)
    monkeypatch.setattr(runner, "SETTLE_RETRY_SECONDS", 0.01)


@contextmanager
def locked(host):
    with closing(sqlite3.connect(host.home / "store.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


async def limit_pages(host, pages):
    """SQLite then fails just as it does on a full disk."""
    await host.host.store.read(lambda tx: tx.execute(f"PRAGMA max_page_count = {pages}").fetchall())


async def test_the_store_is_its_owners_alone_and_fully_durable(host, model, session):
    files = list(host.home.glob("store.db*"))
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    pragmas = ("PRAGMA journal_mode", "PRAGMA synchronous")
    assert await host.host.store.read(lambda tx: [*map(tx.value, pragmas)]) == ["persist", 2]


async def test_a_locked_store_accepts_nothing_and_says_why(host, model, session):
    with locked(host), pytest.raises(StoreError, match="Another process has it locked"):
        await host.send(session, "Hi")
    assert (await host.events(session), model.requests) == ([], [])
    model.add("Hello")
    assert (await host.ask(session, "Hi")).state == "completed"


async def test_a_store_locked_in_mid_turn_dispatches_nothing(host, model, session, ran):
    gate = Gate()
    model.add([gate, call("look", at="x")], "Later")
    await host.call(sessions.Watch(session.id))
    turn = await host.send(session, "Go")
    await gate.reached()
    with locked(host):
        gate.open()
        with pytest.raises(StoreError, match="locked"):
            await host.wait(turn)
    assert "locked" in host.client.sessions[-1].read_only
    await host.client.until(lambda: host.client.events[-1].type == "turn.ended")
    turn = await host.call(turns.GetTurn(turn.id))
    assert (turn.state, ran, len(model.requests)) == ("failed", [], 1)
    assert "locked" in turn.error
    [finished] = await host.logged(session, events.ToolFinished)
    assert finished.result.outcome == "not_run"
    assert (await host.ask(session, "Again")).text == "Later"
    await check_session(host, session)


async def test_a_full_disk_dispatches_nothing_and_loses_nothing(host, model, session, ran):
    gate = Gate()
    model.add([gate, "long " * 10_000, call("look", at="x")])
    turn = await host.send(session, "Go")
    await gate.reached()
    await limit_pages(host, 1)
    gate.open()
    with pytest.raises(StoreError, match="Free some disk space"):
        await host.wait(turn)
    await limit_pages(host, 10**9)
    await host.until(session, lambda log: log[-1].type == "turn.ended")
    turn = await host.call(turns.GetTurn(turn.id))
    assert (turn.state, len(turn.text), ran) == ("failed", 50_000, [])
    await check_session(host, session)


async def test_one_refused_write_does_not_undo_those_committed_with_it(host):
    names = ["a", "b", "a", "c", "b"]
    made = [await host.create() for _ in names]
    renames = (sessions.UpdateSession(s.id, name=n) for s, n in zip(made, names, strict=True))
    results = await asyncio.gather(*map(host.call, renames), return_exceptions=True)
    assert sum(isinstance(each, Exception) for each in results) == 2
    listed = await host.call(sessions.ListSessions())
    assert sorted(each.name for each in listed if each.name) == ["a", "b", "c"]


async def test_a_store_from_a_newer_version_is_refused_untouched(tmp_path):
    path = tmp_path / "home/store.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA user_version = 99; CREATE TABLE t (x)")
    before = path.read_bytes()
    with pytest.raises(StoreError, match=r"has format 99.*Upgrade wuu-jupyter"):
        await TestHost(tmp_path).host.start()
    assert path.read_bytes() == before


async def test_a_file_that_is_no_store_is_refused_untouched(tmp_path):
    path = tmp_path / "home/store.db"
    path.parent.mkdir()
    path.write_text("My notes. " * 100)
    with pytest.raises(StoreError, match="Move the file away"):
        await TestHost(tmp_path).host.start()
    assert path.read_text() == "My notes. " * 100


async def test_a_migration_applies_whole_or_not_at_all(tmp_path, monkeypatch):
    async with TestHost(tmp_path) as host:
        session = await host.create(name="kept")

    def add_table(db):
        db["labels"].create({"session": str})

    def broken(db):
        db.execute("SELECT * FROM missing")

    released = list(schema.MIGRATIONS)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, add_table, broken])
    with pytest.raises(StoreError, match="no such table"):
        await TestHost(tmp_path).host.start()
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, add_table])
    async with TestHost(tmp_path) as host:
        assert (await host.create(name="kept")).id == session.id
        assert await host.host.store.read(lambda tx: tx.value("SELECT count(*) FROM labels")) == 0
