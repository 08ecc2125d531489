"""A turn while it runs on this host: what its runner and the gateways share."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from wuu_kernel.api.hooks import P, Point, R
from wuu_kernel.api.plugin import KeepUndo
from wuu_kernel.api.sessions import Approve
from wuu_kernel.clock import Clock
from wuu_kernel.plugins import hooks
from wuu_kernel.plugins.active import ActivePlugins
from wuu_kernel.plugins.catalog import Catalog
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.records.models import Delta
from wuu_kernel.records.plugins import TurnRef
from wuu_kernel.records.sessions import Pause
from wuu_kernel.sessions.draft import Draft
from wuu_kernel.sessions.handles import Handle
from wuu_kernel.sessions.journal import Journal
from wuu_kernel.sessions.standing import Standing
from wuu_kernel.settings import Settings
from wuu_kernel.store import Claim, Store

if TYPE_CHECKING:
    from wuu_kernel.sessions.driving import Driving


@dataclass(frozen=True)
class Dispatch:
    """One call into a plugin or a caller. Only a driver's dispatch `drives`."""

    turn: "ActiveTurn"
    generation: Generation | None
    on_update: Callable[[Iterable[Delta]], None] | None = None
    drives: "Driving | None" = None
    on_undo: Callable[[KeepUndo], None] | None = None


@dataclass
class Surroundings:
    """The parts of the host that every turn uses."""

    store: Store
    clock: Clock
    settings: Settings
    dispatches: dict[str, Dispatch] = field(default_factory=dict)
    handles: dict[str, Handle] = field(default_factory=dict)
    undoing: dict[str, asyncio.Task[Any]] = field(default_factory=dict)
    blind_models: set[str] = field(default_factory=set)


class ActiveTurn:
    """`offered` maps each tool that the model was offered to its plugin, or None for the caller."""

    def __init__(
        self,
        host: Surroundings,
        claim: Claim,
        plugins: ActivePlugins,
        journal: Journal,
        draft: Draft,
        standing: Standing,
    ) -> None:
        self.host = host
        self.claim = claim
        self.session = claim.lineage[0]
        self.journal = journal
        self.history = journal.history
        self.draft = draft
        self.handle = host.handles.get(claim.work.handle or "")
        self.standing = standing
        self.model = ""
        self.offered: dict[str, str | None] = {}
        self.steps = claim.work.steps
        self.plugin_events = 0
        self.pause: Pause | None = None
        self._plugins = plugins

    @property
    def approver(self) -> Handle | None:
        return self.host.handles.get(self.standing.work.approver or "")

    @property
    def approve(self) -> Approve:
        rule = self.standing.work.approve
        return "ask" if rule == "all" and self.approver is None else rule

    def catalog(self) -> Catalog:
        return self._plugins.catalog(self.claim.turn.binding)

    @contextmanager
    def dispatch(
        self,
        generation: Generation | None,
        on_update: Callable[[Iterable[Delta]], None] | None = None,
        drives: "Driving | None" = None,
        on_undo: Callable[[KeepUndo], None] | None = None,
    ) -> Iterator[TurnRef]:
        id, turn = secrets.token_hex(12), self.claim.turn
        self.host.dispatches[id] = Dispatch(self, generation, on_update, drives, on_undo)
        try:
            yield TurnRef(
                id, self.session, turn.id, turn.origin, turn.binding, self.claim.work.handle
            )
        finally:
            self.host.dispatches.pop(id, None)

    def hooks(
        self, point: Point[P, R], payload: Callable[[TurnRef], P]
    ) -> AsyncIterator[tuple[Generation, R]]:
        @contextmanager
        def build(generation: Generation) -> Iterator[P]:
            with self.dispatch(generation) as ref:
                yield payload(ref)

        return hooks.answers(self.catalog, point, build)

    async def decide(
        self, point: Point[P, R], payload: Callable[[TurnRef], P]
    ) -> tuple[Generation, R] | None:
        """The answer of a `decision` point. An `observe` point has none."""
        found = [answer async for answer in self.hooks(point, payload)]
        return found[0] if found else None

    def revoke_dispatches(self) -> None:
        for id in [id for id, each in self.host.dispatches.items() if each.turn is self]:
            del self.host.dispatches[id]
