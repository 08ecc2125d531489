"""A user's cell that slips in between the probe and the agent's request."""

import asyncio

from jupyter_client.multikernelmanager import AsyncMultiKernelManager

from tests.support.server import isolated_environment
from wuu_jupyter.kernels.channel import Channel


async def test_a_request_that_was_overtaken_by_a_cell_never_runs(tmp_path):
    manager = AsyncMultiKernelManager(connection_dir=str(tmp_path))
    kernel = await manager.start_kernel(env=isolated_environment(tmp_path))
    user = manager.get_kernel(kernel).client()
    user.start_channels()
    try:
        await user.wait_for_ready(60)
        channel = Channel(manager, kernel)
        async with channel.connected():
            await channel.until_free("python")
            await user.execute("runs = 0", reply=True)
            assert await channel.run("runs += 1", [], print) is None
            await channel.until_free("python")
            ran = await asyncio.wait_for(channel.run("runs", [], print), 60)
        assert ran.outputs[0]["data"]["text/plain"] == "0"
    finally:
        user.stop_channels()
        await manager.shutdown_all(now=True)
