import pytest

from tests.notebook.rig import Agent, write


@pytest.fixture(scope="module")
def server(start_jupyter):
    with start_jupyter() as server:
        yield server


@pytest.fixture
def path(server):
    """Each test writes it anew, so that all of them share its kernel."""
    return write(server.root / "Ventes d'été 2024.ipynb", load="x = 1", show="print(x)")


@pytest.fixture
def agent(server, script, path):
    agent = Agent(server, script, path)
    yield agent
    agent.socket.close()
