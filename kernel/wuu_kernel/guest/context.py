"""The `ctx` that a plugin's `setup` receives."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar, Unpack, overload

from wuu_kernel.api.guest import Initialize, RoleChanged
from wuu_kernel.api.hooks import LIFECYCLE_POINTS, POINTS, Point
from wuu_kernel.api.plugin import Redeclare
from wuu_kernel.clock import Clock
from wuu_kernel.errors import PluginError
from wuu_kernel.guest.contributions import Contributions
from wuu_kernel.guest.drivers import Driver
from wuu_kernel.guest.functions import TypedFunction, run, schema_of
from wuu_kernel.guest.providers import Provider
from wuu_kernel.guest.services import Service, Storage
from wuu_kernel.guest.tools import Tool, ToolFlags
from wuu_kernel.records.plugins import HookSpec, MethodSpec, PromptText, ServiceSpec, TurnRef
from wuu_kernel.records.sessions import Origin
from wuu_kernel.records.tools import Review, ToolSchema, Undone
from wuu_kernel.rpc.calls import Call, Link, R
from wuu_kernel.scope import Effect, Scope

F = TypeVar("F", bound=Callable[..., Any])
P = TypeVar("P")
T = TypeVar("T")

Hook = Callable[[P], R | Awaitable[R | None] | None]


class Context:
    """Everything registered here belongs to this generation, and goes when it goes.

    Any function may be sync or async; sync ones run in a thread. Registering also works after
    `setup`, on the event loop, and applies from the next turn.
    """

    def __init__(self, request: Initialize, link: Link, clock: Clock) -> None:
        self.id = request.plugin
        self.workspace = Path(request.workspace)
        self.options = request.options
        self.clock = clock
        self.log = logging.getLogger(f"wuu_plugins.{self.id}")
        self.storage = Storage(link, "workspace")
        self.user_storage = Storage(link, "user")
        self.role = RoleChanged(background=False, server=False)
        self._request = request
        self._link = link
        self._scope = Scope(f'Plugin "{self.id}"')
        self._contributions = Contributions()
        self._started = asyncio.Event()
        self._redeclaring = False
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

    def prompt(self, section: str, text: str, *, bullet: bool = False) -> Effect:
        """Add fixed text to a section of the system prompt. For changing text, hook `PROMPT`."""
        entry = PromptText(section, text, bullet)
        return self._register("prompt", self._contributions.prompt, str(next(self._serial)), entry)

    def hook(
        self, point: Point[P, R] | str, *, priority: int = 0, durable: bool = False
    ) -> Callable[[Hook[P, R]], Hook[P, R]]:
        """Run a function at a point. A `durable` one hears each lifecycle event at least once."""
        name = point if isinstance(point, str) else point.name
        if name not in POINTS:
            raise PluginError(f"There is no hook point {name!r}. There are: {', '.join(POINTS)}.")
        if durable and name not in LIFECYCLE_POINTS:
            raise PluginError(f"Only hooks on {', '.join(LIFECYCLE_POINTS)} can be durable.")

        def register(function: Hook[P, R]) -> Hook[P, R]:
            spec = HookSpec(f"{name}#{next(self._serial)}", name, priority, durable)
            self._register("hook", self._contributions.hooks, spec.id, (spec, function))
            return function

        return register

    def provider(self, name: str, provider: Provider) -> Effect:
        """Serve the models called `name:...`."""
        return self._register("provider", self._contributions.providers, name, provider)

    def driver(self, driver: Driver) -> Effect:
        self._scope.add(f"driver {driver.descriptor.id}", driver.shutdown)
        return self._register("driver", self._contributions.drivers, driver.descriptor.id, driver)

    def provide(self, name: str, version: int, *methods: Callable[..., Any]) -> Effect:
        """Offer typed functions as a service. A parameter of type `Origin` gets the caller."""
        typed = {method.__name__: TypedFunction(method, injected=Origin) for method in methods}
        specs = tuple(
            MethodSpec(
                method.name, method.description, method.parameters, schema_of(method.returns)
            )
            for method in typed.values()
        )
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
            except SystemExit as error:
                raise PluginError(f"A background task called sys.exit({error.code!r}).") from error

        return self._scope.spawn(getattr(work, "__name__", "task"), when_started())

    def every(self, seconds: float, action: Callable[[], object]) -> asyncio.Task[None]:
        """Run a function again and again, but only on the host that holds the background role."""

        async def timer() -> None:
            while True:
                await self.clock.sleep(seconds)
                try:
                    if self.role.background:
                        await run(action)
                except Exception:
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
