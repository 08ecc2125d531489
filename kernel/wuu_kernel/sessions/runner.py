"""Takes one claimed turn to its end: prepare, recover, drive, settle."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from wuu_kernel.api.guest import Deliver, Drive
from wuu_kernel.errors import (
    CheckpointRefused,
    Disconnected,
    LeaseLost,
    ServiceUnavailable,
    StaleGeneration,
    StoreError,
    WuuError,
)
from wuu_kernel.gateways.models import resolve_model
from wuu_kernel.gateways.tools import recover_calls
from wuu_kernel.plugins.catalog import Catalog
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.records.events import TurnStarted
from wuu_kernel.records.plugins import DriverDescriptor
from wuu_kernel.records.sessions import Session
from wuu_kernel.sessions.active import ActiveTurn, Surroundings
from wuu_kernel.sessions.driving import Driving
from wuu_kernel.sessions.feed import Feed
from wuu_kernel.sessions.history import History
from wuu_kernel.sessions.journal import Journal
from wuu_kernel.sessions.prefix import offer_tools, refresh_prefix
from wuu_kernel.sessions.replay import load_history
from wuu_kernel.sessions.standing import Standing
from wuu_kernel.store import Claim, leases, writing
from wuu_kernel.store.work import Work
from wuu_kernel.store.writing import Ending
from wuu_kernel.workspaces import Workspace

log = logging.getLogger(__name__)

STOP_SECONDS = 3.0
SETTLE_RETRY_SECONDS = 1.0
STOPPED = Ending("interrupted", "Stopped.")


def missing_driver(session: Session, catalog: Catalog) -> str | None:
    if session.driver in catalog.drivers:
        return None
    return (
        f'This session runs on the driver "{session.driver}", which is not available. '
        "Enable its plugin, or fork the session onto another driver."
    )


class Runner:
    """`history` is the session's, as of this claim, if the host still has it in memory."""

    def __init__(
        self, host: Surroundings, feed: Feed, claim: Claim, history: History | None
    ) -> None:
        self.claim = claim
        self._host = host
        self._feed = feed
        self._session = claim.lineage[0]
        self._journal = Journal(host.store, host.clock, claim, history or History(), self._fail)
        self._warm = history is not None
        self._draft = feed.open_draft(self._session.id)
        self._standing = Standing(claim.work)
        self._turn: ActiveTurn | None = None
        self._driving: Driving | None = None
        self._deliver: Callable[[], None] | None = None
        self._work: asyncio.Task[Ending] | None = None
        # Set from outside to end the turn early. None means: write nothing, and leave it open.
        self._halt: asyncio.Future[Ending | None] = asyncio.get_running_loop().create_future()

    @property
    def history(self) -> History | None:
        """The history, if it has seen all that the store has."""
        if self._turn and self._driving and self._driving.in_step:
            return None if self._turn.history.open_calls else self._turn.history
        return None

    async def run(self, workspace: Callable[[str], Awaitable[Workspace]]) -> None:
        self._work = work = asyncio.create_task(self._attempt(workspace))
        if self._halt.done():
            work.cancel()
        try:
            await asyncio.wait([work, self._halt], return_when=asyncio.FIRST_COMPLETED)  # type: ignore[type-var]
            ending = self._halt.result() if self._halt.done() else work.result()
            await self._wind_down()
            if ending:
                await self._settle(ending)
        finally:
            self._cancel_work()
            self._journal.close()
            self._feed.close_draft(self._session.id, self._draft)

    def observe(self, work: Work) -> None:
        """React to what anyone, on any host, has done to this turn in the store."""
        if work.epoch > self.claim.work.epoch:
            self.halt(None)
        if work.stopping:
            self.halt(STOPPED)
        waited = self._standing.work.steering
        self._standing.update(work)
        if self._standing.work.steering and not waited and self._deliver:
            self._deliver()

    def halt(self, ending: Ending | None) -> None:
        if self._halt.done():
            return
        self._halt.set_result(ending)
        if ending is None:
            self._journal.close()
        self._cancel_work()

    async def suspend(self) -> None:
        """Commit what has gathered and leave the turn open, for the next host to resume."""
        if not self._halt.done() and not self._journal.closed:
            self.halt(None)
            await self._journal.write(writing.append)

    async def _attempt(self, workspace: Callable[[str], Awaitable[Workspace]]) -> Ending:
        try:
            turn = await self._prepare(await workspace(self._session.workspace))
            if self.claim.work.needs_caller and turn.handle is None:
                return Ending("interrupted", leases.CALLER_GONE)
            await self._drive(turn)
            ending = Ending("completed")
        except CheckpointRefused as error:
            reason = (
                f'The driver "{self._session.driver}" cannot go on from its checkpoint. {error} '
                "Fork the session to carry on."
            )
            ending = Ending("interrupted", reason, read_only=reason)
        except WuuError as error:
            ending = Ending("failed", str(error))
        except Exception as error:
            log.exception("A turn failed")
            ending = Ending("failed", f"The turn failed with {type(error).__name__}. See the log.")
        except asyncio.CancelledError:
            ending = Ending("failed", "The driver's work was cancelled.")
        # A budget holds even if the driver has swallowed the error.
        pause = self._turn.pause if self._turn else None
        return Ending("interrupted", pause.message, pause) if pause else ending

    async def _prepare(self, workspace: Workspace) -> ActiveTurn:
        claim, journal = self.claim, self._journal
        if self._warm:
            journal.history.inputs[claim.turn.id] = claim.input
            journal.history.apply(claim.turn.id, TurnStarted(claim.work.attempts))
        else:
            store = self._host.store
            journal.history = await load_history(store, self._session.id, self._session.last_seq)
        plugins = workspace.plugins
        self._turn = ActiveTurn(self._host, claim, plugins, journal, self._draft, self._standing)
        self._driving = Driving(self._turn)
        return self._turn

    async def _drive(self, turn: ActiveTurn) -> None:
        assert self._driving
        driving, resume = self._driving, self.claim.work.attempts > 1
        tools = offer_tools(turn) if self._driver(turn)[1].uses_tools else ()
        turn.model = await resolve_model(turn.session.model, turn.catalog(), self._host.settings)
        if resume:
            await recover_calls(turn, self.claim.work.calls)
        if turn.history.answer is None:
            await refresh_prefix(turn, tools)
        while True:
            generation, descriptor = self._driver(turn)
            driving.origin, driving.version = generation.origin, descriptor.version
            try:
                with turn.dispatch(generation, drives=driving) as ref:
                    self._deliver = lambda: generation.notify(Deliver(ref.execution))  # noqa: B023
                    answer, checkpoint = turn.history.answer, driving.checkpoint
                    return await generation.call(
                        Drive(descriptor.id, ref, resume, answer, checkpoint)
                    )
            except (StaleGeneration, Disconnected):
                if self._driver(turn)[0] is generation:
                    raise
            # The driver was upgraded under the turn: its successor takes over from the checkpoint.
            if driving.operation:
                await asyncio.wait([driving.operation])
            await recover_calls(turn, {})
            resume = True

    def _driver(self, turn: ActiveTurn) -> tuple[Generation, DriverDescriptor]:
        if problem := turn.session.read_only or missing_driver(turn.session, turn.catalog()):
            raise ServiceUnavailable(problem)
        return turn.catalog().drivers[turn.session.driver]

    async def _wind_down(self) -> None:
        """Give cancelled work a moment to record how far it got. After that it is ignored."""
        if not self._halt.done():
            self._cancel_work()
        if running := self._running_tasks():
            await asyncio.wait(running, timeout=STOP_SECONDS)
        self._journal.close()
        self._feed.close_draft(self._session.id, self._draft)

    async def _settle(self, ending: Ending) -> None:
        ending = self._journal.scrubber.record(ending)
        while True:
            try:
                return await self._journal.write(writing.settle, ending)
            except LeaseLost:
                return None
            except StoreError as error:
                self._feed.report_stall(self._session, self.claim.turn.id, error)
                await asyncio.sleep(SETTLE_RETRY_SECONDS)

    def _fail(self, error: WuuError) -> None:
        self.halt(None if isinstance(error, LeaseLost) else Ending("failed", str(error)))

    def _cancel_work(self) -> None:
        if self._turn:
            self._turn.revoke_dispatches()
        for task in self._running_tasks():
            task.cancel()

    def _running_tasks(self) -> list[asyncio.Task[object]]:
        tasks = (self._driving.operation if self._driving else None, self._work)
        return [task for task in tasks if task and not task.done()]
