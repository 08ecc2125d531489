import os

import pytest

from wuu_kernel.testing import ScriptedModel, TestHost


@pytest.fixture(autouse=True)
def no_model_from_the_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("WUU_", "OPENAI_", "ANTHROPIC_", "OLLAMA_")):
            monkeypatch.delenv(name)


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
async def host(tmp_path, model):
    async with TestHost(tmp_path, model) as host:
        yield host


@pytest.fixture
async def session(host):
    return await host.create()


@pytest.fixture
async def ran(host):
    """Gives the host a `look` tool that is read-only and a `change` tool that is not."""
    ran = []

    def setup(ctx):
        @ctx.tool(read_only=True)
        def look(at: str) -> str:
            ran.append(f"look {at}")
            return f"saw {at}"

        @ctx.tool
        def change(what: str) -> str:
            ran.append(f"change {what}")
            return f"changed {what}"

    await host.activate("kit", setup)
    return ran


@pytest.fixture
def plugin(host):
    """Activates a plugin that may use sessions, and returns its context."""

    async def activate(id):
        contexts = []

        def setup(ctx):
            ctx.require("sessions", 1)
            contexts.append(ctx)

        await host.activate(id, setup)
        return contexts[0]

    return activate
