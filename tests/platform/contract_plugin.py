"""One plugin that uses the whole SDK, and is the same code in every runtime."""

import asyncio
from dataclasses import dataclass

from wuu_kernel.sdk import (
    Driver,
    DriverDescriptor,
    Execution,
    Image,
    Invocation,
    Origin,
    PromptText,
    Provider,
    ProviderStatus,
    Reply,
    Text,
    ToolError,
    ToolOutput,
    errors,
    hooks,
    sessions,
)


@dataclass
class Point:
    x: int
    y: int


class Parrot(Provider):
    async def status(self):
        return ProviderStatus("Parrot", ready=True)

    async def complete(self, request, emit):
        return Reply((Text(f"Polly heard {request.messages[-1].content[-1].text}"),))


class OneStep(Driver):
    descriptor = DriverDescriptor("one-step", "One step", uses_tools=False)

    async def start(self, run):
        await run.request()

    async def resume(self, run, checkpoint):
        await run.request()


def setup(ctx):
    tools(ctx)
    hooking(ctx)
    composing(ctx)
    ctx.prompt("rules", "Be brief.")
    ctx.provider("parrot", Parrot())
    ctx.driver(OneStep())

    for name in ("first", "second"):

        def clean_up(name=name):
            with (ctx.workspace / "closed.txt").open("a") as file:
                file.write(f"{name} ")

        ctx.on_close(clean_up)


def tools(ctx):
    @ctx.tool(read_only=True, capability="geometry")
    def move(point: Point, by: int = 1) -> Point:
        """Move a point.

        Args:
            by: How far.
        """
        return Point(point.x + by, point.y + by)

    @ctx.tool
    async def draw(execution: Execution):
        execution.progress("drawing")
        await asyncio.sleep(0.1)
        return [Text("a dot"), Image(b"\x89PNG\r\n\x1a\n dot")]

    @ctx.tool(read_only=True)
    def refuse(how: str):
        if how == "exit":
            raise SystemExit(3)
        raise ToolError("Not today.") if how == "politely" else KeyError("lost")

    @ctx.tool(read_only=True)
    async def wait():
        await ctx.publish("waiting")
        try:
            await asyncio.Event().wait()
        finally:
            ctx.spawn(lambda: ctx.publish("cancelled"))

    @ctx.tool(read_only=True)
    async def count():
        (ctx.data_folder() / "seen").touch()
        return (await ctx.storage.update("n", lambda n: (n or 0) + 1)).value

    @ctx.tool(read_only=True)
    async def overwrite():
        try:
            await ctx.storage.put("n", 0, if_version=10**6)
        except errors.RequestConflict:
            return "conflict"

    @ctx.tool(read_only=True)
    async def learn():
        ctx.add_tool(lambda: "learnt", name="trick", read_only=True)


def hooking(ctx):
    @ctx.hook(hooks.PROMPT)
    def list_tools(draft):
        has_others = any(tool.name == "read_output" for tool in draft.tools)
        return hooks.PromptAddition((PromptText("house", f"sees others: {has_others}"),))

    @ctx.hook(hooks.BEFORE_TOOL)
    def guard(call):
        if call.arguments.get("by") == 13:
            return hooks.Veto("Unlucky.")
        return None

    @ctx.hook(hooks.AFTER_TOOL)
    async def censor(outcome):
        if outcome.call.arguments.get("by") == 7:
            return ToolOutput((Text("censored"),))
        return None

    @ctx.hook(hooks.TURN_COMPLETED)
    async def completed(event):
        await ctx.publish("completed", event.turn.text)


def composing(ctx):
    ctx.require("sessions", 1)
    echo = ctx.require("echo", 1)

    @ctx.tool(read_only=True)
    async def relay(text: str):
        return await echo.call("echo", text=text)

    @ctx.command
    async def titles(invocation: Invocation):
        """List the titles."""
        found = await ctx.call(sessions.ListSessions())
        return invocation.text + ", ".join(session.title for session in found)

    @ctx.on_request
    def whoami(caller: Origin) -> str:
        return caller.name

    @ctx.on("neighbour/*")
    async def heard(event):
        await ctx.publish("heard", event.name)

    async def tick():
        await ctx.publish("tick")

    ctx.every(0.05, tick)
