"""One activated version of a plugin, and the runtime that its code lives in."""

import asyncio
import itertools
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol

from wuu_kernel.api.guest import RunTool, Shutdown
from wuu_kernel.errors import Disconnected, PluginError, StaleGeneration, WuuError
from wuu_kernel.packages.package import Package
from wuu_kernel.plugins.report import Report
from wuu_kernel.records.manifest import Manifest, RuntimeSpec
from wuu_kernel.records.plugins import Declaration, Trust
from wuu_kernel.records.sessions import Binding, Origin
from wuu_kernel.rpc.calls import Call, Link, R
from wuu_kernel.rpc.router import Endpoint

if TYPE_CHECKING:
    from wuu_kernel.runtimes.declared import DeclaredWork

log = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 2.0

_numbers = itertools.count(1)


class Runtime(Protocol):
    """Where one generation's code runs. It calls `lost` if that place goes by itself."""

    async def start(self, host: Endpoint, lost: Callable[[str], None]) -> Link: ...

    async def stop(self) -> None: ...


@dataclass(frozen=True)
class Candidate:
    """A plugin that is ready to be activated. With a `binding`, it serves only turns bound so.

    `package` gives its manifest, its hash and the immutable folder that it runs from.
    """

    id: str
    runtime: Runtime
    trust: Trust
    options: dict[str, Any] = field(default_factory=dict)
    binding: Binding = field(default_factory=dict)
    package: Package | None = None
    declared: "DeclaredWork | None" = None
    report: Report = field(default_factory=Report)
    workspace_gave_options: bool = False

    @property
    def manifest(self) -> Manifest:
        return self.package.manifest if self.package else Manifest(self.id)

    @property
    def space(self) -> str:
        """The name of its storage and data folders."""
        return self.package.space if self.package else self.id

    @property
    def patience(self) -> float:
        return (self.manifest.runtime or RuntimeSpec()).patience


class Generation:
    """`state` only moves forward. The host calls it up to `active`; it may call the host's
    required services from `starting` through `draining`. It is `down` once its runtime is `lost`.

    Its `key` is its plugin's id, unless it is bound: two notebooks may each define an id.
    """

    link: Link
    host: Endpoint
    state: Literal["unseen", "starting", "active", "down", "draining", "closing", "closed"]

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate
        self.plugin = candidate.id
        self.key = "@".join((candidate.id, *candidate.binding.values()))
        self.origin = Origin("plugin", candidate.id)
        self.number = next(_numbers)
        self.declaration = Declaration()
        self.options = candidate.options
        self.state = "unseen"
        self.lost: str | None = None
        self.observing = asyncio.Lock()
        self.declaring = asyncio.Lock()
        self.retiring = asyncio.Event()
        self.unheard = 0
        self._in_flight: set[asyncio.Timeout] = set()
        self._idle = asyncio.Event()

    def displaces(self, other: "Generation") -> bool:
        return other.key == self.key or other.key in self.candidate.manifest.replaces

    async def call(self, request: Call[R]) -> R:
        if self.state == "down":
            raise PluginError(
                f"{self.lost} Wait for its restart, or run: wuu plugin disable {self.plugin}"
            )
        if self.state not in ("unseen", "starting", "active"):
            raise self.stale()
        deadline, declared = asyncio.timeout(None), self.candidate.declared
        try:
            async with deadline:
                self._in_flight.add(deadline)
                self._idle.clear()
                if declared and declared.serves(request):
                    return await declared.call(request, self.host)  # type: ignore[no-any-return]
                return await self._call_code(request)
        except TimeoutError:
            if deadline.expired():
                raise self.stale() from None
            raise
        finally:
            self._in_flight.discard(deadline)
            if not self._in_flight:
                self._idle.set()

    def notify(self, request: Call[None]) -> None:
        if self.state not in ("closing", "closed"):
            self.link.notify(request)

    def stale(self) -> StaleGeneration:
        return StaleGeneration(f'Plugin "{self.plugin}" was replaced or disabled.')

    def complain(self, problem: str) -> None:
        """Add a diagnostic. Only its first time goes to the log."""
        if self.candidate.report.note(problem):
            log.warning("%s", next(reversed(self.candidate.report.diagnostics)))

    def retire(self, grace: float) -> Coroutine[Any, Any, None]:
        """Refuse new work from this moment. Awaiting the result gives calls in flight `grace`
        seconds, and releases everything."""
        self.state = "draining" if grace else "closing"
        self.retiring.set()
        return self._drain_and_close(grace)

    async def _call_code(self, request: Call[R]) -> R:
        """A tool may hang while its process still answers, so only a time-out can tell."""
        runtime = self.candidate.manifest.runtime
        tool = request.name if isinstance(request, RunTool) else None
        if not (tool and runtime and runtime.timeout):
            return await self.link.call(request)
        try:
            async with asyncio.timeout(runtime.timeout):
                return await self.link.call(request)
        except TimeoutError:
            problem = f"The tool {tool} answered nothing for {runtime.timeout:g} s."
            self.complain(problem)
            raise Disconnected(problem) from None

    async def _drain_and_close(self, grace: float) -> None:
        try:
            if grace and self._in_flight:
                async with asyncio.timeout(grace):
                    await self._idle.wait()
        except TimeoutError:
            pass
        finally:
            await self._close()

    async def _close(self) -> None:
        self.state = "closing"
        for deadline in self._in_flight:
            if not deadline.expired():
                deadline.reschedule(0)
        try:
            if hasattr(self, "link"):
                await asyncio.wait_for(self.link.call(Shutdown()), SHUTDOWN_SECONDS)
        except (WuuError, TimeoutError) as error:
            log.debug('Plugin "%s" did not shut down cleanly: %r', self.plugin, error)
        finally:
            self.state = "closed"
            await self.candidate.runtime.stop()
