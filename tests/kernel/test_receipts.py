import itertools

import pytest

from wuu_kernel.api import hooks, sessions
from wuu_kernel.api.guest import Complete
from wuu_kernel.errors import NotFound
from wuu_kernel.records import events
from wuu_kernel.sdk import Image, PromptText, Reasoning, Text
from wuu_kernel.testing import ScriptedModel, TestHost, call
from wuu_kernel.testing.wire import ModelServer


async def receipts(host, session):
    log = await host.events(session)
    steps = [event.seq for event in log if isinstance(event.body, events.StepStarted)]
    return [await host.call(sessions.ReadReceipt(session.id, seq)) for seq in steps]


def extends(earlier, later):
    prefix = (earlier.model, earlier.system, earlier.tools, earlier.messages)
    return prefix == (later.model, later.system, later.tools, later.messages[: len(prefix[3])])


def thinking(text):
    return [Reasoning("Hm", {"signature": text}), text]


async def test_each_request_extends_the_last_unless_a_recorded_cause_changed_it(tmp_path, model):
    memory = ["Likes tea"]

    def remembering(ctx):
        ctx.tool(name="look", read_only=True)(lambda: "seen")
        ctx.hook(hooks.PROMPT)(lambda _: hooks.PromptAddition((PromptText("memory", memory[0]),)))
        ctx.hook(hooks.PRE_STEP)(lambda _: hooks.Note("The switch is on", key="switch"))

    model.add([Reasoning("Hm", {"signature": "s"}), call("look")])
    model.otherwise = thinking("Answer")
    async with TestHost(tmp_path, model, {"memory": remembering}) as host:
        session = await host.create()
        await host.ask(session, "With a call")
        memory[0] = "Likes coffee"
        await host.ask(session, "After a changed section")
    async with TestHost(tmp_path, model, {"memory": remembering}) as host:
        await host.ask(session, "After a restart")
        await host.activate("extra", lambda ctx: ctx.tool(name="more")(lambda: None))
        await host.ask(session, "With another tool")
        await host.disable("memory")
        await host.ask(session, "Without the plugin")
        await host.call(sessions.UpdateSession(session.id, model="scripted:other"))
        await host.ask(session, "With another model")
        rebuilt = await receipts(host, session)

    assert [receipt.request for receipt in rebuilt] == model.requests
    assert [receipt.cause for receipt in rebuilt] == [
        *[None] * 4,
        "the tools changed",
        'plugin "memory" was disabled',
        "the model changed",
    ]
    for earlier, later in itertools.pairwise(rebuilt):
        assert extends(earlier.request, later.request) == (later.cause is None)
    changed, with_tool, without = model.requests[2], model.requests[4], model.requests[5]
    assert "Likes tea" in changed.system
    assert "Likes coffee" in repr(changed.messages)
    assert repr(model.requests[3].messages).count("The switch is on") == 1
    assert "signature" in repr(changed.messages)
    assert "signature" not in repr(with_tool.messages)
    assert "Likes coffee" in with_tool.system
    assert "Likes" not in without.system


@pytest.mark.parametrize("dialect", ["anthropic", "openai", "openai-chat"])
async def test_a_receipt_sent_again_is_the_body_that_the_server_received(
    tmp_path, monkeypatch, dialect
):
    script = ScriptedModel(call("plot"), "One", "Two", otherwise="Again")
    plot = lambda: [Text("A plot"), Image(b"\x89PNG\r\n\x1a\n")]  # noqa: E731
    plugins = {"kit": lambda ctx: ctx.tool(name="plot", read_only=True)(plot)}
    with ModelServer(script) as server:
        for name, value in server.environment(dialect).items():
            monkeypatch.setenv(name, value)
        async with TestHost(tmp_path, plugins=plugins) as host:
            session = await host.create(model=f"{dialect}:script")
            for text in ("Plot", "Thanks"):
                assert (await host.ask(session, text)).state == "completed"
        async with TestHost(tmp_path) as host:
            provider = host.workspace.plugins.catalog().providers[dialect][0]
            for receipt in await receipts(host, session):
                await provider.call(Complete(receipt.provider, "", receipt.request))
        assert len(server.bodies) == 6
        assert server.bodies[:3] == server.bodies[3:]


async def test_only_a_step_has_a_receipt(host, model, session):
    model.add("Hello")
    await host.ask(session, "Hi")
    for seq in (0, 1, 99):
        with pytest.raises(NotFound):
            await host.call(sessions.ReadReceipt(session.id, seq))


async def test_the_store_grows_linearly(host, model, session):
    model.otherwise = "An answer " * 10
    sizes = []
    for _ in range(3):
        for _ in range(60):
            await host.ask(session, "A question " * 50)
        sizes.append((host.home / "store.db").stat().st_size)
    assert sizes[2] - sizes[1] < 1.25 * (sizes[1] - sizes[0]) < 60 * 3000
