"""Saves a store of the current format, with what it reads as, for all later versions to open.

Run it once when the format changes: python -m tests.kernel.stores.save
Never replace the files of a format that has been released.
"""

import asyncio
import json
import shutil
import tempfile
from pathlib import Path

import msgspec

from wuu_kernel.api import hooks, sessions, turns
from wuu_kernel.records import events
from wuu_kernel.sdk import (
    Attachment,
    Image,
    Presentation,
    Preview,
    ProviderError,
    Reasoning,
    Text,
    ToolOutput,
    Undone,
)
from wuu_kernel.store.schema import current_format
from wuu_kernel.testing import FakeClock, Gate, ScriptedModel, TestHost, call


class Kit:
    """A plugin that uses every part of the store."""

    def __init__(self):
        self.changed = []
        self.told = asyncio.Queue()

    def __call__(self, ctx):
        self.ctx = ctx
        ctx.require("sessions", 1)
        ctx.add_tool(lambda: [Text("x" * 17_000), Image(b"png")], name="bulk", read_only=True)
        ctx.add_tool(self.change, undo=lambda data, turn: Undone(f"Reverted {data}"))
        ctx.hook(hooks.PRE_STEP)(lambda _: hooks.Note("A note", key="k"))
        ctx.hook(hooks.COMPACTION)(lambda _: hooks.Compaction("A summary", 1))
        ctx.hook(hooks.TURN_COMPLETED, durable=True)(self.hear)

    def change(self, what: str):
        self.changed.append(what)
        return ToolOutput((Text("Changed"),), data={"n": 1}, preview=Preview("t", "+a"), undo=what)

    async def hear(self, event):
        self.told.put_nowait(event.turn.id)


async def contents(host):
    """All that the public API tells of a store, as JSON."""
    read = {}
    for scope, archived in (("shared", False), ("shared", True), ("private", False)):
        listing = sessions.ListSessions(scope=scope, archived=archived)
        for session in await host.call(listing):
            log = await host.events(session)
            steps = [event.seq for event in log if isinstance(event.body, events.StepStarted)]
            receipts = [await host.call(sessions.ReadReceipt(session.id, seq)) for seq in steps]
            read[session.id] = {
                "session": msgspec.structs.replace(session, read_only=None),
                "turns": await host.call(turns.ListTurns(session.id)),
                "events": log,
                "last_request": receipts[-1:],
            }
    return json.loads(msgspec.json.encode(read))


async def fill(host, model, kit):
    gate = Gate()
    main = await host.create(
        name="sales", instructions="Be brief.", binding={"notebook": "a.ipynb"}
    )
    model.add(
        ProviderError("Busy", "transient", 0),
        [Reasoning("Hm", {"signature": "s"}), gate, call("change", what="a"), call("bulk")],
        "Le café est prêt",
    )
    attached = (Attachment("df", (Text("3 rows"),)),)
    first = await host.send(main, "Plot revenue", request_id="first", attachments=attached)
    await gate.reached()
    await host.send(main, "In euros", if_running="steer")
    await host.call(turns.CancelTurn((await host.send(main, "Never mind")).id))
    gate.open()
    await host.call(turns.AnswerApproval((await host.approval(main)).id, "session"))
    await host.wait(first)
    await host.call(turns.UndoTurn(first.id))
    model.add(ProviderError("Too long", "overflow"), call("change", what="b"), "Done")
    await host.ask(main, "Again")

    planned = await host.call(sessions.ForkSession(main.id, first.id, driver="plan-execute"))
    model.add("1. Think", "Thought", ["Stopped here", gate := Gate()])
    stopped = await host.send(planned, "Plan")
    await gate.reached()
    await host.call(turns.CancelTurn(stopped.id))
    await host.wait(stopped)
    await host.call(sessions.UpdateSession(planned.id, archived=True))

    child = await kit.ctx.call(sessions.CreateSession(parent=main.id, visibility="plugin"))
    model.add("Child answer")
    await host.wait(
        await kit.ctx.call(sessions.Send(child.id, "Long", presentation=Presentation("S")))
    )
    await kit.ctx.storage.put("key", {"kept": True})
    await host.call(sessions.SearchSessions("cafe"))

    waiting = await host.create(name="waiting")
    model.add(call("change", what="after the upgrade"))
    await host.send(waiting, "Left running")
    await host.send(waiting, "Left queued")
    await host.approval(waiting)


async def main():
    folder = Path(tempfile.gettempdir()) / "wuu-saved-store"
    folder.mkdir()
    model, kit = ScriptedModel(), Kit()
    try:
        async with TestHost(folder, model, {"kit": kit}, clock=FakeClock()) as host:
            for plugin in list(host.workspace.plugins.generations):
                if plugin not in ("kit", "scripted", "loop", "plan_execute"):
                    await host.disable(plugin)
            await fill(host, model, kit)
            read = await contents(host)
        saved = Path(__file__).with_name(f"format-{current_format()}.db")
        shutil.copy(folder / "home/store.db", saved)
        saved.with_suffix(".jsonl").write_text("".join(f"{json.dumps(e)}\n" for e in read.items()))
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    asyncio.run(main())
