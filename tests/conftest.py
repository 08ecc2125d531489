"""Fixtures that several folders of tests share."""

import pytest

from tests.support.server import JupyterServer
from wuu_kernel.testing import ScriptedModel


@pytest.fixture(scope="session")
def shared_model_server():
    from wuu_kernel.testing.wire import ModelServer

    with ModelServer(ScriptedModel()) as server:
        yield server


@pytest.fixture
def script(shared_model_server):
    """An empty script for the model that child processes talk to. Fill it with `add`."""
    shared_model_server.model = ScriptedModel()
    return shared_model_server.model


@pytest.fixture(scope="session")
def start_jupyter(tmp_path_factory, shared_model_server):
    """Makes a `JupyterServer`, to use in a `with`, whose model answers from `script`."""

    def make(*, env=None, **options):
        env = shared_model_server.environment("anthropic") | (env or {})
        return JupyterServer(tmp_path_factory.mktemp("jupyter"), env=env, **options)

    return make
