"""The hosts that a command can talk to: one in its own process, and those of running servers."""

from collections.abc import Iterator
from pathlib import Path

import click

from wuu_jupyter.client.connection import Connection, connection
from wuu_kernel.errors import WuuError
from wuu_kernel.rpc.calls import Call, R
from wuu_kernel.rpc.router import Router


def embedded() -> Connection:
    """A host on the shared store, until the command ends. Call it with `ask(request)`."""
    host = connection()
    click.get_current_context().find_root().call_on_close(host.close)
    return host


def ask_servers(request: Call[R]) -> Iterator[tuple[str, R | WuuError]]:
    """Make a call on each of this user's running Jupyter servers. Yields its URL and answer."""
    import asyncio

    from jupyter_core.paths import jupyter_runtime_dir
    from jupyter_server.serverapp import list_running_servers

    from wuu_jupyter.client.remote import Remote

    async def ask(info_file: Path) -> R | WuuError:
        remote = Remote(info_file, Router())
        try:
            await remote.open()
            try:
                return await remote.peer.call(request)
            finally:
                await remote.close()
        except WuuError as error:
            return error

    for server in list_running_servers():
        info_file = Path(jupyter_runtime_dir(), f"jpserver-{server['pid']}.json")
        yield server["url"], asyncio.run(ask(info_file))
