"""What the settings say of spending and permissions, private sessions included."""

import pytest

from wuu_kernel.api import sessions
from wuu_kernel.api.turns import AnswerApproval
from wuu_kernel.api.usage import ListLoosened, SummariseUsage
from wuu_kernel.errors import Forbidden
from wuu_kernel.records.events import TurnEnded
from wuu_kernel.sdk import Reply, Text, Usage
from wuu_kernel.testing import ScriptedModel, TestHost, call


def costing(tokens, cost=None):
    return Reply((Text("Ok"),), usage=Usage(tokens, 10, cost=cost))


class Night:
    """A plugin that works in a private session."""

    def __call__(self, ctx):
        self.ctx = ctx
        ctx.require("sessions", 1)

        @ctx.tool()
        def tidy() -> str:
            """Tidy up."""
            return "Tidy."

    async def begin(self):
        self.session = await self.ctx.call(sessions.CreateSession(visibility="plugin"))
        return await self.send()

    async def send(self):
        return await self.ctx.call(sessions.Send(self.session.id, "Work"))


async def test_totals_count_each_token_once_and_the_costliest_come_first(tmp_path):
    model = ScriptedModel(costing(5000), costing(100, 0.25), costing(200, 0.5))
    async with TestHost(tmp_path, model) as host:
        made = [await host.create() for _ in range(4)]
        for session in made[:3]:
            await host.ask(session, "Hi")
        await host.call(sessions.ForkSession(made[2].id))
        await host.call(sessions.UpdateSession(made[1].id, archived=True))
        summary = await host.connect(read_only=True).call(SummariseUsage(limit=2))
    assert summary.total == Usage(5300, 30, cost=0.75)
    assert (summary.spenders, summary.unpriced, summary.unattended_tokens) == (3, 1, 0)
    assert [each.id for each in summary.largest] == [made[2].id, made[1].id]


async def test_a_private_session_that_a_budget_paused_can_be_continued(tmp_path):
    night, model = Night(), ScriptedModel(costing(990), costing(90))
    budgets = {"budgets": {"unattended_tokens_per_day": 500}}
    async with TestHost(tmp_path, model, {"night": night}, budgets) as host:
        await host.wait(await night.begin())
        await host.call(sessions.Watch(night.session.id))
        await night.send()
        await host.client.until(lambda: any(each.pause for each in host.client.sessions))
        summary = await host.call(SummariseUsage())
        assert [(s.id, s.pause.reason) for s in summary.paused] == [(night.session.id, "tokens")]
        assert (summary.unattended_tokens, summary.unattended_allowance) == (1000, 500)

        await host.call(sessions.ContinueSession(night.session.id))
        await host.until(night.session, lambda log: completed(log) == 2)
        summary = await host.call(SummariseUsage())
    assert summary.paused == ()
    assert (summary.unattended_tokens, summary.unattended_allowance) == (1100, 1500)


def completed(log):
    return sum(isinstance(e.body, TurnEnded) and e.body.state == "completed" for e in log)


async def test_only_sessions_with_more_than_the_default_are_listed(tmp_path):
    async with TestHost(tmp_path) as host:
        made = {mode: await host.create(mode=mode) for mode in ("read_only", "ask", "edit", "all")}
        await host.create(parent=made["all"].id)
        assert [each.mode for each in await host.call(ListLoosened())] == ["all", "edit"]


async def test_a_private_sessions_grants_can_be_revoked_but_not_widened(tmp_path):
    night = Night()
    async with TestHost(tmp_path, ScriptedModel(call("tidy"), "Done"), {"night": night}) as host:
        turn = await night.begin()
        await host.call(AnswerApproval((await host.approval(night.session)).id, "session"))
        await host.wait(turn)
        assert [each.grants for each in await host.call(ListLoosened())] == [("night/tidy",)]

        for change in ({"mode": "all"}, {"grants": ("files/run_shell",)}, {"title": "Mine"}):
            with pytest.raises(Forbidden, match="private"):
                await host.call(sessions.UpdateSession(night.session.id, **change))
        await host.call(sessions.UpdateSession(night.session.id, grants=()))
        assert await host.call(ListLoosened()) == ()
