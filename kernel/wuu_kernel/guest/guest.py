"""Serves the host's calls from what a plugin's `setup` has registered."""

import asyncio
import inspect
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from wuu_kernel.api import guest as api
from wuu_kernel.api.hooks import POINTS
from wuu_kernel.api.plugin import Update
from wuu_kernel.clock import Clock
from wuu_kernel.errors import InvalidRequest, PluginError, ServiceUnavailable, WuuError
from wuu_kernel.guest.context import Context
from wuu_kernel.guest.drivers import Driver, Run
from wuu_kernel.guest.functions import run, to_json
from wuu_kernel.guest.services import convert
from wuu_kernel.guest.tools import Execution, failure_of, output_of
from wuu_kernel.guest.views import GuestViews
from wuu_kernel.records.models import ProviderStatus, Reply
from wuu_kernel.records.plugins import CommandResult, Declaration
from wuu_kernel.records.tools import Review, ToolOutput, Undone
from wuu_kernel.rpc.calls import Call, Link, R
from wuu_kernel.rpc.router import Router, serves
from wuu_kernel.scrubbing import Scrubber

T = TypeVar("T")

Setup = Callable[[Context], object]


class Guest:
    """One generation of a plugin. It is the host's `Link` to it inline, and else an `Endpoint`."""

    _ctx: Context

    def __init__(self, setup: Setup, host: Link, clock: Clock) -> None:
        self._setup = setup
        self._host = host
        self._clock = clock
        self._router = Router(self, GuestViews(lambda: self._ctx))
        self._runs: dict[str, tuple[Driver, Run]] = {}
        self.declared = self._router.declared
        self.notify = self._router.notify

    async def call(self, request: Call[R]) -> R:
        try:
            return await self._router.call(request)
        except WuuError:
            raise
        except (Exception, SystemExit) as error:
            self._ctx.log.exception("%s failed", request.method)
            problem = f"{type(error).__name__}: {error}{_place(error)}"
            raise PluginError(
                Scrubber().text(f'Plugin "{self._ctx.id}" failed with {problem}')
            ) from error

    async def close(self) -> None:
        if hasattr(self, "_ctx"):
            await self._ctx._scope.close()

    @serves
    async def initialize(self, request: api.Initialize) -> Declaration:
        self._ctx = Context(request, self._host, self._clock)
        if inspect.iscoroutine(setting_up := self._setup(self._ctx)):
            await setting_up
        return self._ctx._contributions.declare()

    @serves
    def start(self, request: api.Start) -> None:
        self._ctx._started.set()

    @serves
    def change_role(self, request: api.RoleChanged) -> None:
        self._ctx.role = request

    @serves
    def change_options(self, request: api.OptionsChanged) -> None:
        self._ctx.options.update(request.options)
        for listener in self._ctx._on_options:
            self._ctx.spawn(partial(run, listener))

    @serves
    def ping(self, request: api.Ping) -> None:
        pass

    @serves
    async def shut_down(self, request: api.Shutdown) -> None:
        await self.close()

    @serves
    async def review_tool(self, request: api.ReviewTool) -> Review:
        tool = self._find("tool", self._ctx._contributions.tools, request.name)
        keywords = tool.bind(request.arguments, Execution(request.turn, request.call, self._host))
        if tool.review is None:
            return Review("read" if tool.spec.read_only else "run")
        review: Review = convert(await run(tool.review, **keywords), Review, "The review")
        return review

    @serves
    async def run_tool(self, request: api.RunTool) -> ToolOutput:
        tool = self._find("tool", self._ctx._contributions.tools, request.name)
        execution = Execution(request.turn, request.call, self._host)
        try:
            return output_of(await run(tool.function, **tool.bind(request.arguments, execution)))
        except (Exception, SystemExit) as error:
            return failure_of(error)

    @serves
    async def undo_tool(self, request: api.UndoTool) -> Undone:
        tool = self._find("tool", self._ctx._contributions.tools, request.name)
        if tool.undo is None:
            raise ServiceUnavailable(f"The tool {request.name} cannot undo its calls.")
        result = await run(tool.undo, request.data, request.turn)
        undone: Undone = convert(result, Undone, "The result of undoing")
        return undone

    @serves
    async def run_hook(self, request: api.RunHook) -> Any:
        spec, function = self._find("hook", self._ctx._contributions.hooks, request.hook)
        point = POINTS[spec.point]
        result = await run(function, convert(request.payload, point.payload, "The hook's payload"))
        return None if point.kind == "observe" else result

    @serves
    async def serve(self, request: api.Serve) -> Any:
        _, methods = self._find("service", self._ctx._contributions.services, request.service)
        if request.name not in methods:
            raise InvalidRequest(f"The service {request.service} has no method {request.name!r}.")
        method = methods[request.name]
        return to_json(await run(method.function, **method.bind(request.params, request.caller)))

    @serves
    async def serve_client(self, request: api.ServeClient) -> Any:
        method = self._find("request", self._ctx._contributions.requests, request.name)
        return to_json(await run(method.function, **method.bind(request.params, request.caller)))

    @serves
    async def run_command(self, request: api.RunCommand) -> CommandResult:
        _, function = self._find("command", self._ctx._contributions.commands, request.command)
        result = await run(function, request.invocation)
        return result if isinstance(result, CommandResult) else CommandResult(str(result or ""))

    @serves
    async def complete(self, request: api.Complete) -> Reply:
        provider = self._find("provider", self._ctx._contributions.providers, request.provider)
        notify, execution = self._host.notify, request.execution
        return await provider.complete(
            request.request, lambda delta: notify(Update(execution, (delta,)))
        )

    @serves
    async def provider_status(self, request: api.GetProviderStatus) -> ProviderStatus:
        providers = self._ctx._contributions.providers
        return await self._find("provider", providers, request.provider).status()

    @serves
    async def list_models(self, request: api.ListModels) -> tuple[str, ...]:
        providers = self._ctx._contributions.providers
        return await self._find("provider", providers, request.provider).models()

    @serves
    async def drive(self, request: api.Drive) -> None:
        driver = self._find("driver", self._ctx._contributions.drivers, request.driver)
        turn = Run(request, self._host)
        self._runs[request.turn.execution] = (driver, turn)
        try:
            if request.resume:
                await driver.resume(turn, request.checkpoint)
            else:
                await driver.start(turn)
        except asyncio.CancelledError:
            await driver.cancel(turn)
            raise
        finally:
            del self._runs[request.turn.execution]

    @serves
    def deliver(self, request: api.Deliver) -> None:
        if request.execution in self._runs:
            driver, turn = self._runs[request.execution]
            driver.deliver(turn)

    def _find(self, kind: str, table: dict[str, T], name: str) -> T:
        if name not in table:
            raise ServiceUnavailable(f'Plugin "{self._ctx.id}" has withdrawn the {kind} "{name}".')
        return table[name]


def _place(error: BaseException) -> str:
    """The last line outside the plugin kernel that the error passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = (str(Path(__file__).parents[1]), str(Path(traceback.__file__).parent / "asyncio"))
    frame = next((each for each in reversed(frames) if not each.filename.startswith(ours)), None)
    return f" ({Path(frame.filename).name}, line {frame.lineno})" if frame else ""
