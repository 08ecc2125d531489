import re

import pytest

from tests.kernel.invariants import check_session
from wuu_kernel import limits
from wuu_kernel.api import hooks, sessions
from wuu_kernel.records import events
from wuu_kernel.sdk import ProviderError, Reply, Text, ToolMessage, text_of
from wuu_kernel.testing import call

WINDOW = 12_000


def worker(request):
    """Calls a bulky tool once for each input, and writes a summary when asked for one."""
    if not request.tools:
        return "SUMMARY"
    return "Done" if isinstance(request.messages[-1], ToolMessage) else call("bulk", size=4000)


@pytest.fixture(autouse=True)
async def bulk(host):
    def bulk(size: int) -> str:
        return "".join(f"{number:07}\n" for number in range(size // 8))

    await host.activate("kit", lambda ctx: ctx.add_tool(bulk, read_only=True))


async def test_compaction_starts_before_the_window_fills(host, model, session):
    model.otherwise, model.context_window = worker, WINDOW
    for number in range(20):
        assert (await host.ask(session, f"Task {number}")).text == "Done"
    assert await host.logged(session, events.StepFailed) == []
    assert len(await host.logged(session, events.HistoryCompacted)) >= 2
    last = model.requests[-1].messages
    assert "SUMMARY" in text_of(last[0].content)
    assert "Task 19" in repr(last)

    log = await check_session(host, session)
    assert "Task 0" in await host.call(sessions.ExportSession(session.id))
    steps = [event.seq for event in log if isinstance(event.body, events.StepStarted)]
    receipts = [await host.call(sessions.ReadReceipt(session.id, seq)) for seq in steps]
    assert [each.request for each in receipts] == model.requests
    assert "compaction" in [each.cause for each in receipts]
    summarised = next(each for each in model.requests if not each.tools)
    assert "User: Task 0" in text_of(summarised.messages[0].content)


async def test_an_overflow_compacts_and_tries_again(host, model, session):
    model.otherwise = worker
    for number in range(15):
        await host.ask(session, f"Task {number}")
    model.context_window = WINDOW
    assert (await host.ask(session, "One more")).text == "Done"
    assert len(await host.logged(session, events.StepFailed)) == 1
    assert "One more" in repr(model.requests[-1].messages)


async def test_a_refusal_is_no_summary(host, model, session):
    refusal = Reply((Text("I cannot"),), "refusal")
    model.otherwise = lambda request: worker(request) if request.tools else refusal
    model.context_window = WINDOW
    while (await host.ask(session, "Task")).state == "completed":
        pass
    assert any(not request.tools for request in model.requests)
    assert await host.logged(session, events.HistoryCompacted) == []


@pytest.mark.parametrize("earlier", [0, 3])
async def test_an_input_that_can_never_fit_fails_and_does_not_wedge_the_session(
    host, model, session, earlier
):
    model.otherwise, model.context_window = worker, WINDOW
    for _ in range(earlier):
        await host.ask(session, "Task")
    turn = await host.ask(session, "word " * 20_000)
    assert (turn.state, turn.error) == ("failed", "The prompt is too long.")
    assert (await host.ask(session, "Something short")).text == "Done"


@pytest.mark.parametrize(("cut", "state"), [(3, "completed"), (2, "failed"), (5, "failed")])
async def test_a_plugin_decides_but_cannot_split_a_call(host, model, session, cut, state):
    def setup(ctx):
        ctx.hook(hooks.BEFORE_COMPACTION)(lambda _: hooks.Note("the plan"))
        ctx.hook(hooks.COMPACTION)(lambda seen: hooks.Compaction(f"Kept {seen.keep[0]}", cut))

    await host.activate("mine", setup)
    model.add(call("bulk", size=8), "Done", ProviderError("Too long", "overflow"), "Fits now")
    await host.ask(session, "First")
    assert (await host.ask(session, "Second")).state == state
    assert ("Kept the plan" in repr(model.requests[-1])) == (state == "completed")
    await check_session(host, session)


async def test_long_output_is_cut_and_the_model_can_read_the_rest(host, model, plugin):
    def read_on(request):
        shown = text_of(request.messages[-1].results[0].content)
        assert len(shown) < limits.SHOWN_OUTPUT_CHARACTERS
        assert (shown[:7], shown[-8:]) == ("0000000", "0012499\n")
        return call("read_output", id=re.search(r"has the id (\w+)", shown)[1], offset=50_000)

    owner = await plugin("owner")
    private = await owner.call(sessions.CreateSession(visibility="plugin"))
    model.add(call("bulk", size=100_000), read_on, "Done")
    assert (await host.wait(await owner.call(sessions.Send(private.id, "Go")))).text == "Done"
    page = text_of(model.requests[-1].messages[-1].results[0].content)
    assert page.startswith("[Characters 50,000 to 62,000 of 100,000]\n0006250\n")
