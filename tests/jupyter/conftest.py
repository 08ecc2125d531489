import pytest

from tests.support.server import isolated_environment
from wuu_jupyter.client.connection import connection


@pytest.fixture
def env(tmp_path, shared_model_server, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return isolated_environment(tmp_path) | shared_model_server.environment("anthropic")


@pytest.fixture
def embedded(env, monkeypatch):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    yield
    connection().close()
