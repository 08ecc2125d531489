"""Runs the turns that this host claims, keeps their leases, and notices what other hosts do."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from wuu_kernel.errors import WuuError
from wuu_kernel.rpc.calls import Link
from wuu_kernel.scope import Scope
from wuu_kernel.sessions.active import Surroundings
from wuu_kernel.sessions.feed import Feed
from wuu_kernel.sessions.history import History
from wuu_kernel.sessions.runner import Runner
from wuu_kernel.store import Changes, Claim, Tx, leases, reading
from wuu_kernel.store.work import RUNNING, OpenTurn
from wuu_kernel.store.writing import Ending
from wuu_kernel.workspaces import Workspaces

log = logging.getLogger(__name__)

WARM_SESSIONS = 64


@dataclass(frozen=True)
class _Survey:
    version: int
    waiting: list[str]
    holds_turns: bool


def _survey(tx: Tx) -> _Survey:
    return _Survey(reading.data_version(tx), leases.waiting_sessions(tx), leases.holds_turns(tx))


class Scheduler:
    def __init__(
        self,
        host: Surroundings,
        feed: Feed,
        workspaces: Workspaces,
        lease_seconds: float,
        on_activity: Callable[[], None],
    ) -> None:
        self.runners: dict[str, Runner] = {}
        self._host = host
        self._feed = feed
        self._workspaces = workspaces
        self._renew_seconds = lease_seconds / 3
        self._on_activity = on_activity
        self._scope = Scope("The scheduler")
        self._histories: OrderedDict[str, tuple[int, History]] = OrderedDict()
        self._version: int | None = None
        self._renewed = host.clock.now()

    def on_commit(self, changes: Changes) -> None:
        for turn, work in changes.work.items():
            if turn in self.runners:
                self.runners[turn].observe(work)
        for change in changes.lifecycle:
            if change.turn and change.turn.ended and change.turn.id in self.runners:
                self._keep_history(self.runners.pop(change.turn.id))
        for session in changes.deleted:
            self._histories.pop(session.id, None)
        for claim in changes.claims:
            if not self._scope.closed:
                self._start(claim)

    async def sweep(self) -> None:
        store, now = self._host.store, self._host.clock.now()
        survey = await store.read(_survey)
        if not survey.holds_turns:
            self._renewed = now
        elif abs(now - self._renewed) >= self._renew_seconds:
            await store.write(leases.renew)
            self._renewed = now
            await self._give_up_strays()
            if self.runners:
                self._on_activity()
        if survey.version != self._version:
            runners = dict(self.runners)
            self._check_runners(runners, await store.read(leases.open_work))
            await self._feed.refresh()
            self._version = survey.version
        for session in survey.waiting:
            await store.write(leases.advance, session)
        await self._drop_detached_handles()

    def drop_handles(self, link: Link) -> None:
        """A caller has gone. Its queued turns are interrupted when they come up."""
        handles = self._host.handles
        gone = {id for id, handle in handles.items() if handle.link is link}
        for id in gone:
            del handles[id]
        for runner in list(self.runners.values()):
            if runner.claim.work.needs_caller and runner.claim.work.handle in gone:
                runner.halt(Ending("interrupted", leases.CALLER_GONE))

    async def close(self) -> None:
        runners = list(self.runners.values())
        for outcome in await asyncio.gather(*map(Runner.suspend, runners), return_exceptions=True):
            if outcome:
                log.warning("A turn's last events could not be stored: %s", outcome)
        await self._scope.close()
        with suppress(WuuError):
            if await self._host.store.read(leases.holds_anything):
                await self._host.store.write(leases.release)

    def _start(self, claim: Claim) -> None:
        session, turn = claim.lineage[0], claim.turn
        epoch, history = self._histories.pop(session.id, (None, None))
        if turn.seq == 1 and claim.work.attempts == 1 and session.last_seq == 2:
            history = History()
        elif epoch != claim.work.epoch - 1:
            history = None
        if turn.id in self.runners:
            self.runners[turn.id].halt(None)
        self.runners[turn.id] = runner = Runner(self._host, self._feed, claim, history)
        task = self._scope.spawn(f"turn {turn.id}", runner.run(self._workspaces.open))
        task.add_done_callback(partial(self._forget, runner))
        self._on_activity()

    def _forget(self, runner: Runner, _: object) -> None:
        if self.runners.get(runner.claim.turn.id) is runner:
            del self.runners[runner.claim.turn.id]

    def _keep_history(self, runner: Runner) -> None:
        """It stays valid for as long as nobody else claims the session."""
        history, turn = runner.history, runner.claim.turn
        if history:
            history.inputs.clear()
            self._histories[turn.session] = (runner.claim.work.epoch, history)
            if len(self._histories) > WARM_SESSIONS:
                self._histories.popitem(last=False)

    def _check_runners(self, runners: dict[str, Runner], mine: list[OpenTurn]) -> None:
        work = {row.turn.id: row.work for row in mine}
        for turn, runner in runners.items():
            if turn in work:
                runner.observe(work[turn])
            else:
                runner.halt(None)

    async def _give_up_strays(self) -> None:
        """If a fault has ended a runner early, renewing its lease would hang the turn for good."""
        for row in await self._host.store.read(leases.open_work):
            if row.place == RUNNING and row.turn.id not in self.runners:
                await self._host.store.write(leases.give_up, row.turn.id, row.work.epoch)

    async def _drop_detached_handles(self) -> None:
        handles = self._host.handles
        if detached := {id for id, handle in handles.items() if handle.detached}:
            mine = await self._host.store.read(leases.open_work)
            in_use = {id for row in mine for id in (row.work.handle, row.work.approver)}
            for id in detached - in_use:
                handles.pop(id, None)
