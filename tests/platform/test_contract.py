"""The one contract that every runtime keeps."""

import json
import shutil
from pathlib import Path

import pytest

from tests.platform import contract_plugin
from wuu_kernel.api import client, commands, management, turns
from wuu_kernel.api.sessions import Watch
from wuu_kernel.records.content import Image, text_of
from wuu_kernel.records.events import ToolFinished
from wuu_kernel.records.sessions import Origin
from wuu_kernel.testing import call

BINDING = {"kernel": "k1"}


class Subject:
    def __init__(self, host, folder, runtime):
        self.host, self.folder, self.runtime = host, folder, runtime

    async def activate(self):
        if self.runtime == "notebook":
            await self.host.client.define("subject", contract_plugin.setup, BINDING)
            return
        self.folder.mkdir(exist_ok=True)
        shutil.copy(contract_plugin.__file__, self.folder / "__init__.py")
        manifest = {"id": "subject", "runtime": {"kind": self.runtime}}
        Path(self.folder, "plugin.json").write_text(json.dumps(manifest))
        await self.host.install(self.folder)

    async def withdraw(self):
        if self.runtime == "notebook":
            await self.host.call(management.WithdrawPlugin("subject"))
        else:
            await self.host.call(management.EnablePlugin("subject", False))

    async def use(self, tool, **arguments):
        return await self.host.use(tool, arguments, binding=BINDING)

    async def said(self, tool, **arguments):
        return text_of((await self.use(tool, **arguments)).content)

    async def published(self, name):
        def found():
            events = (each for each in heard if isinstance(each, management.EventPublished))
            return [each for each in events if each.name == f"subject/{name}"]

        heard = self.host.client.heard
        await self.host.client.until(found)
        return found()[-1].data


@pytest.fixture(params=["inline", "process", "notebook"])
async def subject(request, host, tmp_path):
    def neighbour(ctx):
        def echo(text: str, caller: Origin) -> str:
            return f"{caller.kind} {caller.name}: {text}"

        ctx.provide("echo", 1, echo)
        host.neighbour = ctx

    await host.activate("neighbour", neighbour)
    await host.call(management.WatchPlugins())
    subject = Subject(host, tmp_path / "subject", request.param)
    await subject.activate()
    return subject


async def test_tools_take_and_give_typed_values_and_fail_cleanly(subject, host, model):
    assert await subject.said("move", point={"x": 1, "y": 2}, by=2) == '{"x":3,"y":4}'
    schema = next(tool for tool in model.requests[0].tools if tool.name == "move")
    assert schema.description == "Move a point."
    assert schema.parameters["properties"]["by"]["description"] == "How far."
    assert "Expected `object`, got `str`" in await subject.said("move", point="north")

    for how, text in {"politely": "Not today.", "rudely": "KeyError", "exit": "SystemExit"}.items():
        result = await subject.use("refuse", how=how)
        assert result.outcome == "error"
        assert text in text_of(result.content)
    assert (await host.plugin("subject")).state == "active"


async def test_a_tool_asks_first_shows_progress_and_returns_an_image(subject, host, model):
    session = await host.create(binding=BINDING)
    await host.call(Watch(session.id))
    model.add(call("draw"), "Done.")
    turn = await host.send(session, "Draw.")
    approval = await host.approval(session)
    assert (approval.plugin, approval.tool) == ("subject", "draw")
    await host.call(turns.AnswerApproval(approval.id, "once"))
    await host.wait(turn)

    [finished] = await host.logged(session, ToolFinished)
    assert finished.result.content[1] == Image(b"\x89PNG\r\n\x1a\n dot")
    streamed = [each for each in host.client.heard if isinstance(each, client.Streamed)]
    assert "drawing" in [delta.text for each in streamed for delta in each.deltas]


async def test_cancelling_a_call_reaches_the_tool_and_spares_the_plugin(subject, host, model):
    generation = (await host.plugin("subject")).generation
    model.add(call("wait"))
    turn = await host.send(await host.create(binding=BINDING), "Wait.")
    await subject.published("waiting")
    await host.call(turns.CancelTurn(turn.id))

    await subject.published("cancelled")
    assert (await host.wait(turn)).state == "interrupted"
    assert await subject.said("count") == "1"
    assert (await host.plugin("subject")).generation == generation


async def test_hooks_write_the_prompt_guard_calls_and_observe(subject, model):
    point = {"x": 0, "y": 0}
    assert await subject.said("move", point=point, by=13) == 'Denied by plugin "subject": Unlucky.'
    assert await subject.said("move", point=point, by=7) == "censored"
    assert "- Be brief." in model.requests[0].system
    assert "<house>\nsees others: True\n</house>" in model.requests[0].system
    assert await subject.published("completed") == "Done."


async def test_it_composes_through_services_commands_requests_events_and_timers(subject, host):
    await host.create(title="Sales")
    assert await subject.said("relay", text="hi") == "plugin subject: hi"
    run = commands.InvokeCommand("subject", "titles", "All: ", binding=BINDING)
    assert "Sales" in (await host.call(run)).text.removeprefix("All: ")
    assert await host.call(management.AskPlugin("subject", "whoami", binding=BINDING)) == "tester"
    await host.neighbour.publish("news")
    assert await subject.published("heard") == "neighbour/news"
    await subject.published("tick")


async def test_it_can_be_the_model_and_the_driver(subject, host):
    session = await host.create(model="parrot:grey", driver="one-step", binding=BINDING)
    assert (await host.ask(session, "crackers")).text == "Polly heard crackers"


async def test_storage_outlives_it_and_all_else_goes_in_reverse_order(subject, host, model):
    assert await subject.said("count") == "1"
    assert await subject.said("overwrite") == "conflict"
    await subject.use("learn")
    assert await subject.said("trick") == "learnt"

    await subject.withdraw()
    assert (host.root / "closed.txt").read_text() == "second first "
    assert "There is no tool named 'count'" in await subject.said("count")
    assert "Be brief." not in model.requests[-1].system
    assert await host.call(commands.ListCommands(BINDING)) == ()

    if subject.runtime == "notebook":
        await subject.activate()
    else:
        await host.call(management.EnablePlugin("subject"))
    assert await subject.said("count") == "2"
    assert len(list(host.home.glob("data/subject*/*/seen"))) == 1
