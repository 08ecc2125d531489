"""Hook order and failure, patches, and what a manifest alone contributes."""

import asyncio

import pytest

from tests.platform.packages import said
from wuu_kernel.api import hooks
from wuu_kernel.errors import Forbidden

SCRIPT = """
import json, sys, time
given = json.load(sys.stdin)
text = given.get("tool_input", given).get("text", "")
if sys.argv[1] == "tool":
    time.sleep(600) if text == "hang" else sys.exit("broken") if text == "fail" else print(text)
elif text == "exit":
    print("Blocked by code.", file=sys.stderr)
    sys.exit(2)
elif text == "json":
    print(json.dumps({"decision": "block", "reason": given["tool_name"]}))
elif text == "crash":
    sys.exit(1)
"""


def command(role):
    return {"command": "${WUU_PYTHON}", "args": ["-S", "run.py", role]}


def echoing(packages, **manifest):
    schema = {"properties": {"text": {"type": "string"}}}
    tool = {"name": "echo", "description": "Echo.", "parameters": schema, "timeout": 2}
    tools = [tool | command("tool")]
    return packages.write("x", None, files={"run.py": SCRIPT}, tools=tools, **manifest)


async def test_a_manifest_tool_is_one_command_a_call(host, packages):
    await host.install(echoing(packages))
    assert await said(host, "echo", text="é; $(date)") == "é; $(date)"
    assert await said(host, "echo", text="fail") == "The command exited with code 1.\nbroken"
    assert "not of type 'string'" in await said(host, "echo", text=1)
    assert "more than 2 s" in await said(host, "echo", text="hang")


async def test_a_command_hook_blocks_and_fails_closed(host, packages):
    guard = {"PreToolUse": [{"matcher": "ech*|other", **command("hook")}]}
    await host.install(echoing(packages, hooks=guard))
    assert await said(host, "echo", text="fine") == "fine"
    assert await said(host, "echo", text="exit") == 'Denied by plugin "x": Blocked by code.'
    assert await said(host, "echo", text="json") == 'Denied by plugin "x": echo'
    assert "exited with code 1" in await said(host, "echo", text="crash")

    refusal = {"UserPromptSubmit": [{"command": "echo Closed. >&2; exit 2"}]}
    await host.install(echoing(packages, hooks=refusal))
    with pytest.raises(Forbidden, match="Closed"):
        await host.send(await host.create(), "Hi.")


async def test_a_model_hook_can_keep_a_turn_going(host, packages, model):
    await host.install(
        packages.write("x", None, hooks={"Stop": [{"type": "prompt", "prompt": "Cite."}]})
    )
    model.add("Claim.", '{"decision": "block", "reason": "No source."}', "Cited.", "{}")
    assert (await host.ask(await host.create(), "Go.")).text == "Cited."
    assert "No source." in model.requests[2].messages[-1].content[0].text


async def test_hooks_run_by_priority_and_a_failing_observer_harms_nothing(host, model):
    order = []

    def at(priority):
        def setup(ctx):
            ctx.hook(hooks.PRE_STEP, priority=priority)(lambda step: order.append(ctx.id))
            ctx.hook(hooks.STOPPING)(lambda stopping: 1 / 0)

        return setup

    for id, priority in {"c": 0, "a": 5, "b": 0}.items():
        await host.activate(id, at(priority))
    model.add("Hello.")
    assert (await host.ask(await host.create(), "Hi.")).state == "completed"
    assert order == ["b", "c", "a"]


async def test_a_patch_changes_a_description_while_its_plugin_is_there(host, model):
    async def description():
        model.add("Hello.")
        await host.ask(await host.create(), "Hi.")
        return next(t.description for t in model.requests[-1].tools if t.name == "read_output")

    plain = await description()
    await host.activate("x", lambda ctx: ctx.patch_tool("read_output", append="Be sparing."))
    assert await description() == f"{plain}\n\nBe sparing."
    await host.disable("x")
    assert await description() == plain


async def test_any_plugin_hears_of_child_sessions(host, model):
    heard = asyncio.Queue()

    def setup(ctx):
        ctx.hook(hooks.CHILD_STARTED)(heard.put)
        ctx.hook(hooks.CHILD_ENDED)(heard.put)

    await host.activate("x", setup)
    parent, model.otherwise = await host.create(), "Done."
    await host.ask(parent, "Hi.")
    await host.ask(await host.create(parent=parent.id), "Hi.")
    events = [await heard.get(), await heard.get()]
    assert [(e.parent, e.state) for e in events] == [
        (parent.id, "running"),
        (parent.id, "completed"),
    ]
