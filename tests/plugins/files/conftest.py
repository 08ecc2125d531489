import pytest

from wuu_kernel.api import turns
from wuu_kernel.records import events
from wuu_kernel.sdk import text_of
from wuu_kernel.testing import TestHost, call


class Agent:
    """Makes one tool call a turn, in a session of a real host."""

    def __init__(self, host, session):
        self.host, self.session = host, session
        self.root = host.root

    async def start(self, tool, **arguments):
        self.host.model.script.clear()
        self.host.model.add(call(tool, **arguments), "Done")
        self.turn = await self.host.send(self.session, "Go")

    async def finish(self):
        await self.host.wait(self.turn)
        self.finished = (await self.host.logged(self.session, events.ToolFinished))[-1]
        return self.finished.result.outcome, text_of(self.finished.result.content)

    async def ask(self, tool, **arguments):
        """Start a call, and return its approval."""
        await self.start(tool, **arguments)
        self.approval = await self.host.approval(self.session)
        return self.approval

    async def answer(self, decision="once"):
        await self.host.call(turns.AnswerApproval(self.approval.id, decision))
        return await self.finish()

    async def ok(self, tool, **arguments):
        await self.start(tool, **arguments)
        outcome, text = await self.finish()
        assert outcome == "ok", text
        return text

    async def fails(self, tool, **arguments):
        await self.start(tool, **arguments)
        outcome, text = await self.finish()
        assert outcome == "error", text
        return text

    async def undo(self, turn=None):
        undone = await self.host.call(turns.UndoTurn((turn or self.turn).id))
        return [(each.reverted, each.text) for each in undone]

    def put(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


@pytest.fixture(autouse=True)
def no_model_from_the_environment(monkeypatch):
    monkeypatch.delenv("WUU_MODEL", raising=False)


@pytest.fixture
def agent_on():
    async def agent_on(host, mode="all", session=None, **options):
        return Agent(host, session or await host.create(mode=mode, **options))

    return agent_on


@pytest.fixture
async def host(tmp_path):
    async with TestHost(tmp_path) as host:
        yield host


@pytest.fixture
async def agent(host, agent_on):
    """Its session allows everything that a mode can allow."""
    return await agent_on(host)


@pytest.fixture
async def asking(host, agent_on):
    return await agent_on(host, "ask")
