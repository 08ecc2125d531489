"""A host with a fixed multi-tool turn, to be run in a child process and killed or frozen.

python scenario.py FOLDER before|after COMMIT    die at that commit
python scenario.py FOLDER in EFFECT              die inside that tool, after its side effect
python scenario.py FOLDER hold EFFECT            wait inside that tool for a line on stdin
"""

import asyncio
import os
import signal
import sys
from pathlib import Path

from wuu_kernel.api import hooks, sessions, turns
from wuu_kernel.sdk import AssistantMessage, UserMessage, text_of
from wuu_kernel.store import Store
from wuu_kernel.testing import ScriptedModel, TestHost, call

INPUTS = ("first", "second")
STEPS = (
    [call("read", name="read-1"), call("read", name="read-2"), call("send", name="mail-1")],
    [call("send", name="mail-2"), call("fetch", name="fetch"), call("pay", name="payment")],
)


def script(request):
    """The reply depends on the history alone, so it is the same on every host."""
    last = [each for each in request.messages if isinstance(each, UserMessage)][-1]
    taken = sum(isinstance(each, AssistantMessage) for each in request.messages)
    if text_of(last.content) == "first" and taken < len(STEPS):
        return STEPS[taken]
    return f"Answered {text_of(last.content)}"


def note(folder, name, line):
    with (folder / name).open("a") as file:
        file.write(f"{line}\n")


def noted(folder, name):
    return (folder / name).read_text().split() if (folder / name).exists() else []


def make_host(folder, inside=None, **config):
    async def effect(name: str) -> str:
        note(folder, "effects", name)
        if inside:
            await inside(name)
        return "done"

    async def hear(event):
        note(folder, "heard", event.turn.request_id)
        heard.set()

    def setup(ctx):
        ctx.add_tool(effect, name="read", read_only=True)
        ctx.add_tool(effect, name="send", read_only=True, concurrency_safe=False)
        ctx.add_tool(effect, name="fetch", read_only=True, concurrency_safe=False, repeatable=True)
        ctx.add_tool(effect, name="pay")
        ctx.hook(hooks.TURN_COMPLETED, durable=True)(hear)

    heard = asyncio.Event()
    host = TestHost(folder, ScriptedModel(otherwise=script), {"kit": setup}, **config)
    host.heard = heard
    return host


async def all_heard(host, folder):
    """Wait until the durable subscriber has heard of both turns, on this host or an earlier one."""
    while set(noted(folder, "heard")) != set(INPUTS):
        await host.heard.wait()
        host.heard.clear()


async def play(host, folder):
    """Send both inputs, approve whatever asks, and wait for the end."""
    session = await host.create(name="scenario")

    async def approve():
        while True:
            await host.call(turns.AnswerApproval((await host.approval(session)).id, "once"))

    approving = asyncio.create_task(approve())
    try:
        sent = []
        for text in INPUTS:
            sent.append(await host.send(session, text, request_id=text))
            note(folder, "accepted", text)
        return await host.call(sessions.GetSession(session.id)), [await host.wait(t) for t in sent]
    finally:
        approving.cancel()


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def die_at_commit(when, number):
    commit, count = Store._commit, 0

    def counted(self, db, erase):
        nonlocal count
        writes = db.total_changes != getattr(self, "changes_seen", 0)
        self.changes_seen = db.total_changes
        count += writes
        if writes and (when, count) == ("before", number):
            die()
        commit(self, db, erase)
        if writes and (when, count) == ("after", number):
            die()

    Store._commit = counted


async def main(folder, when, where):
    async def inside(name):
        if (when, name) == ("in", where):
            die()
        if (when, name) == ("hold", where):
            print("holding", flush=True)
            holding.set_result(asyncio.current_task())
            sys.stdin.readline()  # This blocks the whole host, so that it acts before it looks.

    if when in ("before", "after"):
        die_at_commit(when, int(where))
    if when != "hold":
        async with make_host(folder, inside) as host:
            await play(host, folder)
        return
    holding = asyncio.get_running_loop().create_future()
    async with make_host(folder, inside, lease_seconds=1) as host:
        await host.send(await host.create(name="scenario"), INPUTS[0], request_id=INPUTS[0])
        await asyncio.wait([await holding])


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), *sys.argv[2:]))
