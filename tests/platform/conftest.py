import os

import pytest

from tests.platform.packages import Packages
from wuu_kernel.testing import ScriptedModel, TestHost


@pytest.fixture(autouse=True)
def nothing_from_the_environment(monkeypatch):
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
def packages(tmp_path):
    return Packages(tmp_path / "sources")
