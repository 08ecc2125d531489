import json
import subprocess
from pathlib import Path
from unittest.mock import ANY

import nbformat
import pytest

from tests.kernel.invariants import check_session
from wuu_kernel.api import sessions, turns
from wuu_kernel.errors import Forbidden, InvalidRequest, NotFound, RequestConflict, SessionBusy
from wuu_kernel.records import events
from wuu_kernel.sdk import Image, Text, ToolOutput, Undone, text_of
from wuu_kernel.testing import Gate, call
from wuu_kernel.workspaces import find_workspace


async def listed(caller, **options):
    return [session.id for session in await caller.call(sessions.ListSessions(**options))]


async def found(host, query):
    return [hit.session.id for hit in await host.call(sessions.SearchSessions(query))]


async def test_a_name_or_a_request_id_finds_the_session_again(host):
    named = await host.create(name="sales")
    keyed = await host.create(request_id="r", title="Keyed")
    assert (await host.create(name="sales")).id == named.id
    assert (await host.create(request_id="r", title="Keyed")).id == keyed.id
    with pytest.raises(RequestConflict):
        await host.create(request_id="r", title="Other")
    with pytest.raises(RequestConflict, match="Fork it"):
        await host.create(name="sales", driver="single-turn")
    with pytest.raises(RequestConflict, match="other permissions"):
        await host.create(name="sales", mode="read_only")


async def test_an_inline_plugin_cannot_store_what_would_not_read_back(host, plugin):
    ctx = await plugin("careless")
    session = await ctx.call(sessions.CreateSession())
    with pytest.raises(InvalidRequest, match="title"):
        await ctx.call(sessions.UpdateSession(session.id, title=None))
    assert await listed(host) == [session.id]


def test_the_workspace_is_the_nearest_marked_folder(tmp_path):
    (tmp_path / "repo/.git").mkdir(parents=True)
    (tmp_path / "repo/inner/.wuu").mkdir(parents=True)
    (tmp_path / "repo/a/b").mkdir(parents=True)
    (tmp_path / "loose").mkdir()
    assert find_workspace(tmp_path / "repo/a/b/new.ipynb") == tmp_path / "repo"
    assert find_workspace(tmp_path / "repo/inner") == tmp_path / "repo/inner"
    assert find_workspace(tmp_path / "loose/x.ipynb") == tmp_path / "loose"


async def test_each_workspace_has_its_own_names_and_list(host):
    (host.root / "other/.wuu").mkdir(parents=True)
    here, there = await host.create(name="x"), await host.create(name="x", path="other/n.ipynb")
    assert await listed(host, path="other") == [there.id]
    assert await listed(host) == [there.id, here.id]


async def test_renaming_and_archiving(host, model):
    first, second = await host.create(name="a"), await host.create(name="b")
    with pytest.raises(RequestConflict, match="already named 'b'"):
        await host.call(sessions.UpdateSession(first.id, name="b"))
    await host.call(sessions.UpdateSession(first.id, name="c", title="Renamed", archived=True))
    assert (await host.create(name="c")).title == "Renamed"
    assert (await listed(host), await listed(host, archived=True)) == ([second.id], [first.id])
    model.add("Hello")
    await host.ask(first, "Back again")
    assert await listed(host) == [first.id, second.id]


async def test_instructions_reach_the_prompt(host, model):
    model.add("Ja")
    await host.ask(await host.create(instructions="Answer in German."), "Hi")
    assert "<addendum>\nAnswer in German.\n</addendum>" in model.requests[0].system


async def test_a_private_session_is_its_owners_and_open_to_audit(host, model, plugin):
    owner, stranger = await plugin("owner"), await plugin("stranger")
    shared = await host.create()
    private = await owner.call(sessions.CreateSession(visibility="plugin"))
    model.add("Secret musings")
    await host.wait(await owner.call(sessions.Send(private.id, "Think")))

    assert await listed(host) == await listed(stranger) == [shared.id]
    assert await listed(owner, scope="owned") == await listed(host, scope="private") == [private.id]
    assert await found(host, "musings") == []
    assert "Secret musings" in await host.call(sessions.ExportSession(private.id))
    for request in (
        sessions.Send(private.id, "Hi"),
        sessions.UpdateSession(private.id, title="Mine"),
        sessions.ForkSession(private.id),
        sessions.DeleteSession(private.id),
    ):
        with pytest.raises(Forbidden):
            await host.call(request)
        with pytest.raises(NotFound):
            await stranger.call(request)
    with pytest.raises(NotFound):
        await stranger.call(sessions.ReadEvents(private.id))
    with pytest.raises(Forbidden):
        await stranger.call(sessions.DeleteSession(shared.id))

    await host.disable("owner")
    await host.call(sessions.DeleteSession(private.id))
    assert await listed(host, scope="private") == []


async def test_search_finds_what_was_said_done_and_returned(host, model, ran):
    first, second = await host.create(), await host.create(title="Quarterly churn")
    model.add(call("look", at="north_region"), "Le café a augmenté", "売上高は増加しました")
    await host.ask(first, "Plot revenue")
    assert await found(host, "REVEN") == [first.id]
    await host.ask(second, "Go")
    for query in ("cafe augmente", "north_region", "saw north"):
        assert await found(host, query) == [first.id]
    assert await found(host, "増加") == await found(host, "churn") == [second.id]
    for query in ('"', "revenue OR churn", "NEAR(", "*", "", "a\0b", "%"):
        assert await found(host, query) == []
    [hit] = await host.call(sessions.SearchSessions("café"))
    assert hit.excerpt == "Le café a augmenté"


async def test_deleting_leaves_no_trace_and_forks_stay_whole(host, model, session, plugin):
    ctx = await plugin("spawner")
    model.add("Shared answer", "zanzibar answer", "xylophone answer", "Fork answer")
    kept = await host.ask(session, "Shared question")
    await host.ask(session, "quetzal question")
    child = await ctx.call(sessions.CreateSession(parent=session.id, visibility="plugin"))
    await host.wait(await ctx.call(sessions.Send(child.id, "Child question")))
    fork = await host.call(sessions.ForkSession(session.id, kept.id))
    assert await found(host, "zanzibar") == [session.id]

    await host.call(sessions.DeleteSession(session.id))
    for gone in (session, child):
        with pytest.raises(NotFound):
            await host.call(sessions.GetSession(gone.id))
    await host.ask(fork, "Next")
    assert text_of(model.requests[-1].messages[1].parts) == "Shared answer"
    assert await found(host, "fork answer") == [fork.id]
    await host.host.close()
    stored = b"".join(file.read_bytes() for file in host.home.glob("store.db*"))
    assert b"Shared answer" in stored
    assert not any(word in stored for word in (b"zanzibar", b"quetzal", b"xylophone"))


async def test_a_working_session_cannot_be_deleted(host, model, session):
    model.add([Gate(), "Never"])
    await host.send(session, "Hi")
    with pytest.raises(SessionBusy):
        await host.call(sessions.DeleteSession(session.id))


async def test_a_fork_starts_from_any_turn(host, model, session, ran):
    gate = Gate()
    model.add([gate, call("look", at="x")], "One", "Two", "Three")
    model.otherwise = "Forked"
    one = await host.send(session, "1")
    await gate.reached()
    two, three = await host.send(session, "2"), await host.send(session, "3")
    await host.send(session, "steer", if_running="steer")
    gate.open()
    await host.wait(three)

    for options, expected in (
        ({"turn": one.id, "before": True}, 0),
        ({"turn": one.id}, 5),
        ({"turn": three.id, "before": True}, 7),
        ({"turn": two.id}, 7),
        ({}, 9),
    ):
        fork = await host.call(sessions.ForkSession(session.id, **options))
        assert (fork.forked_from, fork.usage.total_tokens) == (session.id, 0)
        await host.ask(fork, "Next")
        assert model.requests[-1].messages[:-1] == (*model.requests[3].messages, ANY)[:expected]
        await check_session(host, fork)


async def test_a_child_forked_in_mid_turn_has_a_valid_history(host, model, session, plugin):
    ctx, children = await plugin("spawner"), []

    @ctx.tool(read_only=True)
    async def spawn() -> None:
        create = sessions.CreateSession(parent=session.id, context="fork", visibility="plugin")
        children.append(await ctx.call(create))

    model.add(call("spawn"), "Done", "Child answer")
    await host.ask(session, "The task")
    turn = await host.wait(await ctx.call(sessions.Send(children[0].id, "Your part")))
    assert turn.text == "Child answer"
    assert text_of(model.requests[-1].messages[0].content) == "The task"
    await check_session(host, children[0])


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


async def test_a_worktree_keeps_changes_apart_and_is_never_lost(host, model):
    with pytest.raises(InvalidRequest, match="needs a git repository"):
        await host.create(isolation="worktree")
    (host.root / "data.csv").write_text("a")
    (host.root / ".gitignore").write_text("*.parquet")
    for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(host.root, *step)
    clean, changed, ignored = [await host.create(isolation="worktree") for _ in range(3)]
    Path(ignored.folder, "results.parquet").write_text("hours of work")
    Path(changed.folder, "data.csv").write_text("b")
    assert (host.root / "data.csv").read_text() == "a"
    model.add("Hello")
    await host.ask(changed, "Where are you?")
    assert f"<cwd>\n{changed.folder}\n</cwd>" in model.requests[0].system
    for session in (clean, changed, ignored):
        await host.call(sessions.DeleteSession(session.id))
    assert Path(ignored.folder, "results.parquet").exists()
    assert not Path(clean.folder).exists()
    assert Path(changed.folder, "data.csv").read_text() == "b"


async def test_exports(host, model):
    def setup(ctx):
        @ctx.tool(capability="code.python")
        def python(code: str):
            return [Text("```\n42"), Image(b"png")]

    await host.activate("kit", setup)
    session = await host.create(title="<b>Sales</b>")
    model.add(call("python", code="6 * 7"), call("python", code="rm()"), "It is **42** <img src=x>")
    turn = await host.send(session, "Compute")
    for decision in ("once", "deny"):
        await host.call(turns.AnswerApproval((await host.approval(session)).id, decision))
    await host.wait(turn)

    markdown = await host.call(sessions.ExportSession(session.id, "markdown"))
    assert "```python\n6 * 7\n```\n\n````\n```\n42\n````" in markdown
    assert "It is **42** &#60;img src=x>" in markdown
    assert "<" not in markdown

    lines = (await host.call(sessions.ExportSession(session.id, "jsonl"))).splitlines()
    assert json.loads(lines[0])["id"] == session.id
    assert len(lines) == 1 + len(await host.events(session))

    notebook = nbformat.reads(await host.call(sessions.ExportSession(session.id, "notebook")), 4)
    nbformat.validate(notebook)
    [code] = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert (code.source, code.outputs[1].data["image/png"]) == ("6 * 7", "cG5n")


async def test_undo_reverts_each_change_once_and_tells_the_model(host, model):
    values, edited_since = [], {"b"}

    def remove(value, turn):
        if value in edited_since:
            return Undone(f"Left {value}", reverted=False)
        values.remove(value)
        return Undone(f"Removed {value}")

    def add(value: str):
        values.append(value)
        return ToolOutput(undo=value)

    await host.activate("kit", lambda ctx: ctx.tool(undo=remove)(add))
    session = await host.create(mode="all")
    model.add([call("add", value=value) for value in "abc"], "Done", "Understood", "Understood")
    turn = await host.ask(session, "Add")
    assert all(each.undoable for each in await host.logged(session, events.ToolFinished))
    undone = await host.call(turns.UndoTurn(turn.id))
    assert [each.text for each in undone] == ["Removed c", "Left b", "Removed a"]
    edited_since.clear()
    assert await host.call(turns.UndoTurn(turn.id)) == (Undone("Removed b"),)
    assert (values, await host.call(turns.UndoTurn(turn.id))) == ([], ())
    for each in (await host.call(sessions.ForkSession(session.id)), session):
        await host.ask(each, "And now?")
        told = text_of(model.requests[-1].messages[-1].content)
        assert "Variables were not rolled back.\n- Removed c" in told
