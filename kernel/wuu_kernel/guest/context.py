"""The `ctx` that a plugin's `setup` receives."""

import asyncio
import inspect
import itertools
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar, Unpack, overload

from wuu_kernel.api.guest import Initialize, RoleChanged
from wuu_kernel.api.hooks import EVENT, LIFECYCLE_POINTS, POINTS, Point, Published
from wuu_kernel.api.plugin import Publish, Redeclare
from wuu_kernel.clock import Clock
from wuu_kernel.errors import PluginError
from wuu_kernel.guest.contributions import Contributions
from wuu_kernel.guest.drivers import Driver
from wuu_kernel.guest.functions import TypedFunction, run, to_json
from wuu_kernel.guest.logs import plugin_logger
from wuu_kernel.guest.providers import Provider
from wuu_kernel.guest.services import Service, Storage
from wuu_kernel.guest.tools import Tool, ToolFlags
from wuu_kernel.guest.views import ViewFunction
from wuu_kernel.records.manifest import CommandSpec
from wuu_kernel.records.plugins import HookSpec, PromptText, ServiceSpec, ToolPatch, TurnRef
from wuu_kernel.records.sessions import Origin
from wuu_kernel.records.tools import Review, ToolSchema, Undone
from wuu_kernel.records.views import ViewSpec
from wuu_kernel.rpc.calls import Call, Link, R
from wuu_kernel.scope import Effect, Scope

F = TypeVar("F", bound=Callable[..., Any])
P = TypeVar("P")
T = TypeVar("T")

Hook = Callable[[P], R | Awaitable[R | None] | None]


class Context:
    """Everything registered here belongs to this generation, and goes when it goes.

    Any function may be sync or async; sync ones run in a thread. Registering also works after
    `setup`, on the event loop, and applies from the next turn. `options` is kept up to date.
    """

    def __init__(self, request: Initialize, link: Link, clock: Clock) -> None:
        self.id = request.plugin
        self.workspace = Path(request.workspace)
        self.home = Path(request.home)
        self.options = dict(request.options)
        self.clock = clock
        self.log = plugin_logger(self.id)
        self.storage = Storage(link, "workspace")
        self.user_storage = Storage(link, "user")
        self.role = RoleChanged(background=False, server=False)
        self._request = request
        self._link = link
        self._scope = Scope(f'Plugin "{self.id}"')
        self._contributions = Contributions()
        self._started = asyncio.Event()
        self._redeclaring = False
        self._on_options: list[Callable[[], object]] = []
        self._serial = itertools.count(1)

    def data_folder(self, *, user: bool = False) -> Path:
        """The plugin's own folder for this workspace, or for the user. It outlives upgrades."""
        folder = Path(self._request.user_data if user else self._request.workspace_data)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    @overload
    def tool(self, function: F, /) -> F: ...
    @overload
    def tool(
        self,
        /,
        *,
        name: str | None = None,
        review: Callable[..., Review | Awaitable[Review]] | None = None,
        undo: Callable[[Any, TurnRef], Undone | Awaitable[Undone]] | None = None,
        **flags: Unpack[ToolFlags],
    ) -> Callable[[F], F]: ...
    def tool(self, function: Any = None, /, **options: Any) -> Any:
        """Offer a typed function to the model. Its docstring describes it and its parameters.

        `review` takes the same arguments as the function, and judges each call. `undo` takes the
        `undo` of an earlier `ToolOutput` and its turn, and reverts that call.
        """

        def register(function: F) -> F:
            self.add_tool(function, **options)
            return function

        return register if function is None else register(function)

    def add_tool(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        review: Callable[..., Review | Awaitable[Review]] | None = None,
        undo: Callable[[Any, TurnRef], Undone | Awaitable[Undone]] | None = None,
        schema: ToolSchema | None = None,
        **flags: Unpack[ToolFlags],
    ) -> Effect:
        """Like `tool`, but it can be withdrawn, and can bring its own JSON Schema.

        With a `schema`, the function takes `(arguments, execution)`.
        """
        tool = Tool.of(function, name, review, schema, undo, **flags)
        return self._register("tool", self._contributions.tools, tool.spec.schema.name, tool)

    def patch_tool(self, tool: str, *, replace: str | None = None, append: str = "") -> Effect:
        """Change the description of another plugin's tool, whenever that tool is there."""
        patch = ToolPatch(tool, replace, append)
        return self._register("patch", self._contributions.patches, tool, patch)

    def prompt(self, section: str, text: str, *, bullet: bool = False) -> Effect:
        """Add fixed text to a section of the system prompt. For changing text, hook `PROMPT`."""
        entry = PromptText(section, text, bullet)
        return self._register("prompt", self._contributions.prompt, str(next(self._serial)), entry)

    def hook(
        self,
        point: Point[P, R] | str,
        *,
        priority: int = 0,
        durable: bool = False,
        match: str = "*",
    ) -> Callable[[Hook[P, R]], Hook[P, R]]:
        """Run a function at a point. A `durable` one hears each lifecycle event at least once."""
        name = point if isinstance(point, str) else point.name
        if name not in POINTS:
            raise PluginError(f"There is no hook point {name!r}. There are: {', '.join(POINTS)}.")
        if durable and name not in LIFECYCLE_POINTS:
            raise PluginError(f"Only hooks on {', '.join(LIFECYCLE_POINTS)} can be durable.")

        def register(function: Hook[P, R]) -> Hook[P, R]:
            spec = HookSpec(f"{name}#{next(self._serial)}", name, priority, durable, match)
            self._register("hook", self._contributions.hooks, spec.id, (spec, function))
            return function

        return register

    def on(self, pattern: str) -> Callable[[Hook[Published, None]], Hook[Published, None]]:
        """Hear the events whose names, `plugin/event`, match a glob pattern."""
        return self.hook(EVENT, match=pattern)

    async def publish(self, name: str, data: Any = None) -> None:
        """Tell other plugins and watching clients of the event `ID/name`."""
        await self._link.call(Publish(name, to_json(data)))

    def command(self, function: F, /) -> F:
        """Offer a command to people. The function takes an `Invocation`, and may return text or a
        `CommandResult`. The first line of its docstring is its title."""
        title, _, description = (inspect.getdoc(function) or function.__name__).partition("\n")
        spec = CommandSpec(function.__name__, title.rstrip("."), description.strip())
        entry: tuple[CommandSpec, Callable[..., Any]] = spec, function
        self._register("command", self._contributions.commands, spec.id, entry)
        return function

    def on_request(self, function: F, /) -> F:
        """Let clients, such as the plugin's own UI, call a typed function. Plugins cannot."""
        method = TypedFunction(function, injected=Origin)
        self._register("request", self._contributions.requests, method.name, method)
        return function

    def on_options(self, listener: Callable[[], object]) -> Effect:
        """Run a function after a live setting has changed `options`."""
        self._on_options.append(listener)
        return self._scope.add("options listener", lambda: self._on_options.remove(listener))

    def add_view(self, spec: ViewSpec, function: ViewFunction) -> Effect:
        """Offer a View. `wuu_widgets.ui` has the easy way to write one."""
        return self._register("view", self._contributions.views, spec.id, (spec, function))

    def provider(self, name: str, provider: Provider) -> Effect:
        """Serve the models called `name:...`."""
        return self._register("provider", self._contributions.providers, name, provider)

    def driver(self, driver: Driver) -> Effect:
        self._scope.add(f"driver {driver.descriptor.id}", driver.shutdown)
        return self._register("driver", self._contributions.drivers, driver.descriptor.id, driver)

    def provide(self, name: str, version: int, *methods: Callable[..., Any]) -> Effect:
        """Offer typed functions as a service. A parameter of type `Origin` gets the caller."""
        typed = {method.__name__: TypedFunction(method, injected=Origin) for method in methods}
        specs = tuple(method.spec() for method in typed.values())
        service = (ServiceSpec(name, version, specs), typed)
        return self._register("service", self._contributions.services, name, service)

    def require(self, name: str, version: int) -> Service:
        """Declare, during `setup`, that the plugin needs a service. Nothing else gives access."""
        if self._started.is_set() and self._contributions.requires.get(name) != version:
            raise PluginError(f"Require the service {name} during setup.")
        self._contributions.requires[name] = version
        return Service(name, self._link)

    async def call(self, request: Call[R]) -> R:
        """Call one of the plugin kernel's services, such as `sessions.Send(...)`."""
        return await self._link.call(request)

    def notify(self, request: Call[None]) -> None:
        """Like `call`, for the notification `Update`."""
        self._link.notify(request)

    def spawn(self, work: Callable[[], Awaitable[object]]) -> asyncio.Task[None]:
        """Run a background task, from when the generation is active until it is shut down."""

        async def when_started() -> None:
            await self._started.wait()
            try:
                await work()
            except (Exception, SystemExit):
                self.log.exception("A background task failed")

        return self._scope.spawn(getattr(work, "__name__", "task"), when_started())

    def every(self, seconds: float, action: Callable[[], object]) -> asyncio.Task[None]:
        """Run a function again and again, but only on the host that holds the background role."""
        if not seconds > 0:
            raise PluginError(f"A timer needs a period above 0 s, not {seconds!r}.")

        async def timer() -> None:
            while True:
                await self.clock.sleep(seconds)
                try:
                    if self.role.background:
                        await run(action)
                except (Exception, SystemExit):
                    self.log.exception("A timer failed")

        return self.spawn(timer)

    def on_close(self, clean_up: Callable[[], object]) -> Effect:
        """Run a function, sync or async, on the event loop when the generation is shut down."""
        return self._scope.add(getattr(clean_up, "__name__", "clean-up"), clean_up)

    def _register(self, kind: str, table: dict[str, T], name: str, entry: T) -> Effect:
        if name in table:
            raise PluginError(f'Plugin "{self.id}" registers the {kind} "{name}" twice.')

        def withdraw() -> None:
            del table[name]
            self._redeclare()

        effect = self._scope.add(f"{kind} {name}", withdraw)
        table[name] = entry
        self._redeclare()
        return effect

    def _redeclare(self) -> None:
        """Tell the host once about all the changes made in this turn of the event loop."""

        async def declare() -> None:
            self._redeclaring = False
            await self._link.call(Redeclare(self._contributions.declare()))

        if self._started.is_set() and not self._redeclaring and not self._scope.closed:
            self._redeclaring = True
            self._scope.spawn("declare", declare())
