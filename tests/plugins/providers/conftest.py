import os

import pytest

from tests.plugins.providers.rig import Rig


@pytest.fixture
def unset(monkeypatch):
    """No variable of the person who runs the tests takes part."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "OLLAMA_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
async def rig(unset, monkeypatch, shared_model_server, script):
    server = shared_model_server
    server.bodies.clear()
    ollama = {"OLLAMA_HOST": server.url, "OLLAMA_API_KEY": server.key}
    for name, value in (
        server.environment("anthropic") | server.environment("openai") | ollama
    ).items():
        monkeypatch.setenv(name, value)
    rig = Rig(server)
    yield rig
    for clean_up in rig.clean_ups:
        await clean_up()
