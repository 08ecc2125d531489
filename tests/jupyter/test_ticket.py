"""What sets the agent's requests apart from the user's cells in an IPython kernel."""

import asyncio

import pytest
from jupyter_client.multikernelmanager import AsyncMultiKernelManager

from tests.support.server import isolated_environment
from wuu_jupyter.kernels.channel import Channel
from wuu_jupyter.kernels.protocol import Work


@pytest.fixture
async def clients(tmp_path):
    manager = AsyncMultiKernelManager(connection_dir=str(tmp_path))
    kernel = await manager.start_kernel(env=isolated_environment(tmp_path))
    user = manager.get_kernel(kernel).client()
    user.start_channels()
    try:
        await user.wait_for_ready(60)
        channel = Channel(manager, kernel)
        async with channel.connected():
            await channel.until_free("python")
            yield user, channel
    finally:
        user.stop_channels()
        await manager.shutdown_all(now=True)


async def test_a_request_that_was_overtaken_by_a_cell_never_runs(clients):
    user, channel = clients
    await user.execute("runs = 0", reply=True)
    assert await channel.run(Work("runs += 1", None), print) is None
    await channel.until_free("python")
    ran = await asyncio.wait_for(channel.run(Work("runs", None), print), 60)
    assert ran.outputs[0]["data"]["text/plain"] == "0"


async def test_only_the_users_exit_ends_the_kernel(clients):
    user, channel = clients
    ran = await channel.run(Work("exit()", None), print)
    assert ran.outputs[0]["ename"] == "SystemExit"
    reply = await user.execute("exit()", reply=True)
    assert reply["content"]["payload"] == [{"source": "ask_exit", "keepkernel": False}]
