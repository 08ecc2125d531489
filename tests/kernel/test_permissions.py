import pytest

from wuu_kernel.api import client, hooks, sessions, turns
from wuu_kernel.errors import Forbidden, InvalidRequest
from wuu_kernel.records import events
from wuu_kernel.sdk import Origin, Preview, Review, ToolPolicy, text_of
from wuu_kernel.testing import FakeClock, Gate, TestHost, call


async def answer(host, session, decision, reason=""):
    approval = await host.approval(session)
    assert await host.call(turns.AnswerApproval(approval.id, decision, reason))
    return approval


async def outcomes(host, session):
    return [each.result.outcome for each in await host.logged(session, events.ToolFinished)]


@pytest.fixture
async def judged(host):
    """A tool whose access is its argument, and a destructive one."""

    def setup(ctx):
        @ctx.tool(review=lambda access: Review(access, Preview("Title", "body")))
        def judged(access: str) -> str:
            return "done"

        @ctx.tool(destructive=True)
        def destroy() -> str:
            return "gone"

    await host.activate("judge", setup)


async def test_a_change_waits_for_an_approval_of_its_exact_arguments(host, model, session, ran):
    model.add(call("change", what="a"), call("change", what="b"), "Done")
    turn = await host.send(session, "Go")
    first = await host.approval(session)
    assert (first.tool, first.arguments, ran) == ("change", {"what": "a"}, [])
    await host.call(turns.AnswerApproval(first.id, "once"))
    second = await host.approval(session)
    assert (second.arguments, ran) == ({"what": "b"}, ["change a"])
    assert not await host.call(turns.AnswerApproval(first.id, "once"))
    await host.call(turns.AnswerApproval(second.id, "deny", "Not the raw table"))
    assert (await host.wait(turn)).state == "completed"
    assert ran == ["change a"]
    assert "Not the raw table" in text_of(model.requests[-1].messages[-1].results[0].content)
    answers = await host.logged(session, events.ApprovalAnswered)
    assert {each.by for each in answers} == {Origin("user", "tester")}


async def test_allowing_for_the_session_covers_that_tool_in_that_session(host, model, session, ran):
    model.add(call("change", what="a"), call("change", what="b"), "Done")
    turn = await host.send(session, "Go")
    await answer(host, session, "session")
    await host.wait(turn)
    assert ran == ["change a", "change b"]

    for other in (await host.create(), await host.call(sessions.ForkSession(session.id))):
        model.add(call("change", what="c"))
        await host.send(other, "Go")
        assert (await host.approval(other)).arguments == {"what": "c"}


async def test_a_destructive_tool_cannot_be_allowed_for_the_session(host, model, session, judged):
    model.add(call("destroy"))
    await host.send(session, "Go")
    approval = await host.approval(session)
    with pytest.raises(InvalidRequest, match="only be allowed once"):
        await host.call(turns.AnswerApproval(approval.id, "session"))


@pytest.mark.parametrize(
    ("mode", "approve", "access", "expected"),
    [
        ("ask", "ask", "read", "ok"),
        ("ask", "ask", "edit", "asks"),
        ("edit", "ask", "edit", "ok"),
        ("edit", "ask", "run", "asks"),
        ("all", "ask", "run", "ok"),
        ("all", "ask", "confirm", "asks"),
        ("all", "none", "run", "denied"),
        ("all", "caller", "run", "asks"),
        ("all", "nobody", "run", "ok"),
        ("ask", "all", "run", "ok"),
        ("ask", "all", "confirm", "asks"),
        ("ask", "none", "read", "ok"),
        ("ask", "nobody", "run", "denied"),
        ("read_only", "all", "edit", "denied"),
        ("read_only", "ask", "read", "ok"),
    ],
)
async def test_modes_and_callers_decide(host, model, judged, mode, approve, access, expected):
    session = await host.create(mode=mode)
    handle = await host.client.attach(session, approve=approve)
    model.add(call("judged", access=access), "Done")
    turn = await host.send(session, "Go", handle=handle)
    if expected == "asks":
        assert (await host.approval(session)).preview == Preview("Title", "body")
    else:
        assert (await host.wait(turn)).state == "completed"
        assert await outcomes(host, session) == [expected]


async def test_the_caller_hears_of_a_call_that_nobody_could_approve(host, model, session, ran):
    handle = await host.client.attach(session, approve="nobody")
    model.add(call("change", what="a"), "Done")
    await host.ask(session, "Go", handle=handle)
    assert client.DeniedUnattended(handle, "change") in host.client.heard


async def test_approve_all_covers_no_later_input(host, model, session, ran):
    handle = await host.client.attach(session, approve="all")
    model.add(call("change", what="a"), "Done", call("change", what="b"))
    await host.ask(session, "From the cell", handle=handle)
    await host.send(session, "From the panel")
    assert (await host.approval(session)).arguments == {"what": "b"}
    assert ran == ["change a"]


async def test_approve_all_does_not_cover_steering_from_elsewhere(host, model, session, ran):
    gate = Gate()
    handle = await host.client.attach(session, approve="all")
    model.add([gate, "Working"], call("change", what="steered"))
    await host.send(session, "From the cell", handle=handle)
    await gate.reached()
    await host.send(session, "From the panel", if_running="steer")
    gate.open()
    await host.approval(session)
    assert ran == []


async def test_waiting_never_approves(tmp_path, model):
    clock, ran = FakeClock(), []
    plugins = {"kit": lambda ctx: ctx.tool(name="change")(lambda: ran.append(1))}
    async with TestHost(tmp_path, model, plugins, clock=clock) as host:
        session = await host.create()
        model.add(call("change"), "Done")
        turn = await host.send(session, "Go")
        approval = await host.approval(session)
        clock.advance(365 * 24 * 3600)
        await host.host.scheduler.sweep()
        assert (await host.approval(session), ran) == (approval, [])
        await answer(host, session, "once")
        assert (await host.wait(turn)).state == "completed"


async def test_an_approval_outlives_its_host(tmp_path, model):
    ran = []
    plugins = {"kit": lambda ctx: ctx.tool(name="change")(lambda: ran.append(1))}
    model.add(call("change"), "Done")
    async with TestHost(tmp_path, model, plugins) as host:
        session = await host.create()
        turn = await host.send(session, "Go")
        before = await host.approval(session)
    async with TestHost(tmp_path, model, plugins) as host:
        assert await answer(host, session, "once") == before
        assert (await host.wait(turn)).state == "completed"
        assert len(await host.logged(session, events.ApprovalRequested)) == 1
    assert ran == [1]


async def test_stop_closes_an_open_approval(host, model, session, ran):
    model.add(call("change", what="a"))
    turn = await host.send(session, "Go")
    approval = await host.approval(session)
    await host.call(turns.CancelTurn(turn.id))
    await host.wait(turn)
    assert not await host.call(turns.AnswerApproval(approval.id, "once"))
    assert (await outcomes(host, session), ran) == (["not_run"], [])


async def test_a_read_only_user_can_look_and_do_nothing(host, model, session, ran):
    model.add(call("change", what="a"))
    turn = await host.send(session, "Go")
    approval = await host.approval(session)
    reader = host.connect(read_only=True)
    assert await reader.call(turns.ListApprovals(session.id)) == (approval,)
    for request in (
        turns.AnswerApproval(approval.id, "once"),
        turns.CancelTurn(turn.id),
        sessions.Send(session.id, "Hi"),
        sessions.UpdateSession(session.id, mode="all"),
        sessions.DeleteSession(session.id),
    ):
        with pytest.raises(Forbidden):
            await reader.call(request)


async def test_a_hook_can_have_a_free_call_confirmed(host, model, ran):
    veto = hooks.Veto("It is production", "confirm")
    await host.activate("guard", lambda ctx: ctx.hook(hooks.BEFORE_TOOL)(lambda _: veto))
    session = await host.create(mode="all")
    model.add(call("look", at="x"))
    await host.send(session, "Go")
    assert not (await host.approval(session)).grantable


async def test_a_child_has_no_more_permission_than_its_parent(host, model, ran, plugin):
    ctx = await plugin("spawner")
    parent = await host.create(mode="edit", policy=ToolPolicy(deny=("look",)))
    with pytest.raises(Forbidden, match='no looser permission mode than "edit"'):
        await ctx.call(sessions.CreateSession(parent=parent.id, mode="all"))
    with pytest.raises(Forbidden, match='"ask"'):
        await ctx.call(sessions.CreateSession(mode="edit"))
    wide = ToolPolicy(allow=("*",))
    child = await ctx.call(sessions.CreateSession(parent=parent.id, policy=wide))
    with pytest.raises(Forbidden, match="Only the user"):
        await ctx.call(sessions.UpdateSession(child.id, mode="all"))

    await host.call(sessions.UpdateSession(parent.id, mode="read_only"))
    model.add([call("look", at="x"), call("change", what="y")], "Done")
    await host.wait(await ctx.call(sessions.Send(child.id, "Go")))
    assert "look" not in [tool.name for tool in model.requests[0].tools]
    assert (await outcomes(host, child), ran) == (["error", "denied"], [])


@pytest.mark.parametrize("approve", ["all", "ask"])
async def test_a_childs_calls_fall_under_its_parents_caller(host, model, ran, plugin, approve):
    ctx = await plugin("spawner")
    parent = await host.create()

    @ctx.tool(read_only=True)
    async def delegate() -> str:
        child = await ctx.call(sessions.CreateSession(parent=parent.id, visibility="plugin"))
        turn = await ctx.call(sessions.Send(child.id, "Do it"))
        return (await ctx.call(turns.WaitForTurn(turn.id))).text

    handle = await host.client.attach(parent, approve=approve)
    model.add(call("delegate"), call("change", what="a"), "Child done", "Done")
    turn = await host.send(parent, "Go", handle=handle)
    if approve == "ask":
        approval = await answer(host, parent, "once")
        assert approval.session != parent.id
    assert (await host.wait(turn)).text == "Done"
    assert ran == ["change a"]
    opened = [each for each in host.client.heard if isinstance(each, client.ApprovalOpened)]
    assert len(opened) == (approve == "ask")


async def test_a_callers_tools_need_no_approval_and_serve_only_its_turns(host, model, session):
    def double(n: int) -> int:
        return 2 * n

    handle = await host.client.attach(session, double, approve="none")
    model.add(call("double", n=4), "Done", "Later")
    await host.ask(session, "Go", handle=handle)
    assert text_of(model.requests[-1].messages[-1].results[0].content) == "8"
    await host.ask(session, "From the panel")
    assert "double" not in [tool.name for tool in model.requests[-1].tools]


async def test_steering_tightens_the_rule_for_children_and_for_good(tmp_path, model):
    ran, gate = [], Gate()

    def setup(ctx):
        ctx.require("sessions", 1)
        ctx.add_tool(lambda: ran.append(1), name="change")

        @ctx.tool(read_only=True, repeatable=True)
        async def delegate() -> None:
            child = await ctx.call(sessions.CreateSession(parent=session.id, request_id="child"))
            turn = await ctx.call(sessions.Send(child.id, "Do it", request_id="task"))
            await ctx.call(turns.WaitForTurn(turn.id))

    model.add([gate, "Working"], call("delegate"), call("change"), "Child done", call("change"))
    async with TestHost(tmp_path, model, {"kit": setup}, server=False) as host:
        session = await host.create()
        await host.send(session, "Cell", handle=await host.client.attach(session, approve="all"))
        await gate.reached()
        await host.send(session, "Panel", if_running="steer")
        gate.open()
        in_child = await host.approval(session)
    async with TestHost(tmp_path, model, {"kit": setup}, server=False) as host:
        await host.client.attach(session, approve="all")
        assert await answer(host, session, "deny") == in_child
        assert (await host.approval(session)).session == session.id
    assert ran == []


@pytest.mark.parametrize(("approve", "if_running"), [("none", "queue"), ("caller", "steer")])
async def test_a_stricter_rule_outlives_its_caller(host, model, ran, approve, if_running):
    session, script, gate = await host.create(mode="all"), host.connect(), Gate()
    model.add([gate, "Working"], call("change", what="a"), "Done")
    await host.send(session, "First")
    await gate.reached()
    handle = await script.attach(session, approve=approve, needs_caller=False)
    turn = await script.call(sessions.Send(session.id, "Go", None, if_running, handle=handle))
    script.close()
    gate.open()
    if approve == "caller":
        await answer(host, session, "deny")
    await host.wait(turn)
    assert (await outcomes(host, session), ran) == (["denied"], [])


@pytest.mark.parametrize("answer_first", [True, False])
async def test_a_denial_holds_when_the_guard_that_asked_is_gone(tmp_path, model, answer_first):
    ran = []
    kit = {"kit": lambda ctx: ctx.add_tool(lambda: ran.append(1), name="look", read_only=True)}
    guard = {"guard": lambda ctx: ctx.hook(hooks.BEFORE_TOOL)(lambda _: hooks.Veto("", "confirm"))}
    model.add(call("look"), "Done")
    async with TestHost(tmp_path, model, kit | guard) as host:
        session = await host.create()
        turn = await host.send(session, "Go")
        denial = turns.AnswerApproval((await host.approval(session)).id, "deny")
    async with TestHost(tmp_path, model, kit, server=False) as host:
        steps = [sessions.Attach(session.id), denial]
        for request in reversed(steps) if answer_first else steps:
            await host.call(request)
        await host.wait(turn)
        assert (await outcomes(host, session), ran) == (["denied"], [])


async def test_a_shared_child_keeps_the_limits_of_its_deleted_parent(host):
    parent = await host.create(mode="all", policy=ToolPolicy(allow=("read_*", "run_python")))
    child = await host.create(parent=parent.id, policy=ToolPolicy(("read_file", "run_*", "x")))
    await host.call(sessions.UpdateSession(parent.id, mode="read_only"))
    await host.call(sessions.DeleteSession(parent.id))
    child = await host.call(sessions.GetSession(child.id))
    names = ("read_file", "read_output", "run_python", "run_shell", "x")
    assert [*filter(child.policy.allows, names)] == ["read_file", "run_python"]
    assert (child.parent, child.mode) == (None, "read_only")
