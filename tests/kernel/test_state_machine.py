"""Random interleavings of send, steer, cancel, approve, crash and takeover on one real store."""

import asyncio
import itertools
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from tests.kernel.invariants import check_session
from wuu_kernel.api import sessions, turns
from wuu_kernel.errors import SessionBusy
from wuu_kernel.records import events
from wuu_kernel.sdk import Provider, ProviderStatus, Reply, Text, ToolMessage
from wuu_kernel.sessions import liveness
from wuu_kernel.testing import FakeClock, TestHost, call
from wuu_kernel.testing.strict import check_history

LEASE = 30
either_host = st.integers(0, 1)


class World(Provider):
    """The model and the tools. Each waits for a `step`, so work stays open between rules."""

    def __init__(self):
        self.effects = Counter()
        self.names = itertools.count()
        self.waiting = []
        self.free = False

    async def pause(self):
        if not self.free:
            self.waiting.append(asyncio.get_running_loop().create_future())
            await self.waiting[-1]

    def step(self):
        for each in self.waiting:
            if not each.done():
                each.set_result(None)
        self.waiting.clear()

    async def status(self):
        return ProviderStatus("World", ready=True)

    async def complete(self, request, emit):
        check_history(request.messages)
        await self.pause()
        if isinstance(request.messages[-1], ToolMessage):
            return Reply((Text("Done"),))
        return Reply(
            tuple(call(tool, name=f"{tool}{next(self.names)}") for tool in ("free", "ask"))
        )

    def setup(self, ctx):
        async def effect(name: str) -> None:
            self.effects[name] += 1
            await self.pause()

        ctx.add_tool(effect, name="free", read_only=True)
        ctx.add_tool(effect, name="ask")


@seed(20270102)
class Sessions(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.grace, liveness.GRACE_SECONDS = liveness.GRACE_SECONDS, 0
        self.folder = tempfile.TemporaryDirectory()
        self.runner = asyncio.Runner()
        self.world, self.clock = World(), FakeClock()
        self.sent, self.allowed = {}, set()
        self.hosts = [self.run(self.start()), self.run(self.start())]
        self.session = self.run(self.hosts[0].create())

    def run(self, work):
        return self.runner.run(asyncio.wait_for(work, 30))

    async def start(self):
        # The rules do all the sweeping, so that an example replays the same way.
        host = TestHost(
            Path(self.folder.name),
            self.world,
            {"world": self.world.setup},
            clock=self.clock,
            lease_seconds=LEASE,
            sweep_seconds=3600,
        )
        return await host.__aenter__()

    async def let_work_proceed(self, host):
        for _ in range(6):
            await host.call(sessions.GetSession(self.session.id))

    @rule(at=either_host, mode=st.sampled_from(["queue", "steer", "reject"]), key=st.integers(0, 9))
    def send(self, at, mode, key):
        sending = self.hosts[at].send(self.session, f"#{key}", request_id=str(key), if_running=mode)
        try:
            turn = self.run(sending)
        except SessionBusy:
            assert mode == "reject"
            assert key not in self.sent
        else:
            assert self.sent.setdefault(key, turn.id) == turn.id
        self.run(self.let_work_proceed(self.hosts[at]))

    @precondition(lambda self: self.sent)
    @rule(at=either_host, which=st.integers(0, 9))
    def cancel(self, at, which):
        turn = list(self.sent.values())[which % len(self.sent)]
        self.run(self.hosts[at].call(turns.CancelTurn(turn)))

    @precondition(lambda self: self.sent)
    @rule(at=either_host, decision=st.sampled_from(["once", "deny"]))
    def approve(self, at, decision):
        self.run(self.answer_all(self.hosts[at], decision))

    async def answer_all(self, host, decision):
        for approval in await host.call(turns.ListApprovals(self.session.id)):
            counted = await host.call(turns.AnswerApproval(approval.id, decision))
            if counted and decision == "once":
                self.allowed.add(approval.arguments["name"])

    @precondition(lambda self: self.sent)
    @rule(times=st.integers(1, 3))
    def step(self, times):
        for _ in range(times):
            self.world.step()
            for host in self.hosts:
                self.run(host.host.scheduler.sweep())
                self.run(self.let_work_proceed(host))

    @precondition(lambda self: self.sent)
    @rule(at=either_host)
    def crash(self, at):
        """The store goes first, so the host commits and releases nothing on its way out."""
        self.run(self.hosts[at].host.store.close())
        self.run(self.hosts[at].host.close())
        self.hosts[at] = self.run(self.start())

    @precondition(lambda self: self.sent)
    @rule(at=either_host)
    def take_over(self, at):
        """The other host does not know yet, and carries on with what it was doing."""
        self.clock.advance(LEASE + 1)
        self.run(self.hosts[at].host.scheduler.sweep())
        self.run(self.let_work_proceed(self.hosts[at]))
        self.world.step()
        self.run(self.let_work_proceed(self.hosts[1 - at]))

    async def finish(self):
        host = self.hosts[0]
        self.world.free = True
        self.world.step()
        self.clock.advance(LEASE + 1)
        while not all(turn.ended for turn in await host.call(turns.ListTurns(self.session.id))):
            for each in self.hosts:
                await each.host.scheduler.sweep()
            await self.answer_all(host, "once")
        log = await check_session(host, self.session)
        accepted = {event.turn for event in log if isinstance(event.body, events.InputAccepted)}
        assert accepted == set(self.sent.values())
        assert not [
            turn
            for turn in await host.call(turns.ListTurns(self.session.id))
            if turn.state == "failed"
        ]
        assert set(self.world.effects.values()) <= {1}, "no side effect twice"
        assert {name for name in self.world.effects if name.startswith("ask")} <= self.allowed

    def teardown(self):
        try:
            self.run(self.finish())
        finally:
            for host in self.hosts:
                self.run(host.host.close())
            self.runner.close()
            self.folder.cleanup()
            liveness.GRACE_SECONDS = self.grace


TestSessions = Sessions.TestCase
TestSessions.settings = settings(
    max_examples=60,
    stateful_step_count=25,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
