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


def server_files() -> Iterator[Path]:
    """The info files of this user's running Jupyter servers."""
    import psutil
    from jupyter_core.paths import jupyter_runtime_dir

    for path in sorted(Path(jupyter_runtime_dir()).glob("jpserver-*.json")):
        pid = path.stem.removeprefix("jpserver-")
        if pid.isdigit() and psutil.pid_exists(int(pid)):
            yield path


def ask_server(info_file: Path, request: Call[R]) -> R | WuuError:
    import asyncio

    from wuu_jupyter.client.remote import Remote

    async def ask() -> R:
        remote = Remote(info_file, Router())
        await remote.open()
        try:
            return await remote.peer.call(request)
        finally:
            await remote.close()

    try:
        return asyncio.run(ask())
    except WuuError as error:
        return error
