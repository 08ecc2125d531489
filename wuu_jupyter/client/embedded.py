"""A host inside the caller's process, for when no Jupyter server owns it."""

import getpass
import os
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from wuu_jupyter.hosting import BUNDLED, default_home
from wuu_jupyter.kernels.lenders import Lender
from wuu_jupyter.kernels.own import OwnKernels
from wuu_jupyter.kernels.protocol import CALLER
from wuu_jupyter.kernels.service import Kernels
from wuu_kernel.errors import ToolError
from wuu_kernel.host import Host, HostConfig
from wuu_kernel.records.plugins import TurnRef
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.rpc.router import Endpoint


class Embedded:
    """Starts the host, and connects `endpoint` to it through `peer`."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._kernels = _EmbeddedKernels()
        self._endpoint = endpoint
        self.host = Host(
            HostConfig(
                home=default_home(),
                root=Path.cwd(),
                server=False,
                bundled=BUNDLED,
                builtin={"jupyter": self._kernels.setup},
            )
        )

    async def open(self) -> None:
        await self.host.start()
        lender = Lender(self._kernels.lenders)
        self.peer = Peer(self._endpoint, lambda data: self._connection.receive(data))
        self._connection = self.host.connect(self.peer.receive, user=_user(), servers=(lender,))
        lender.link = self._connection.peer
        self._kernels.lenders.set(CALLER, lender)

    async def link(self) -> Peer:
        return self.peer

    async def close(self) -> None:
        # The host goes first, so that unfinished turns are kept for their caller's return.
        await self.host.close()
        self._connection.close()
        self.peer.close()
        await self._kernels.close()


class _EmbeddedKernels(Kernels):
    @property
    def manager(self) -> Any:
        return self._own.manager

    @cached_property
    def _own(self) -> OwnKernels:
        from jupyter_client.multikernelmanager import AsyncMultiKernelManager
        from jupyter_core.paths import jupyter_runtime_dir

        Path(jupyter_runtime_dir()).mkdir(mode=0o700, parents=True, exist_ok=True)
        manager = AsyncMultiKernelManager(
            kernel_manager_class="jupyter_client.manager.AsyncKernelManager",
            connection_dir=jupyter_runtime_dir(),
        )
        return OwnKernels(manager, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    @asynccontextmanager
    async def kernel_for(self, turn: TurnRef) -> AsyncIterator[str]:
        kernel, notebook = turn.binding.get("kernel"), turn.binding.get("notebook")
        if kernel == CALLER:
            yield CALLER
        elif kernel:
            raise ToolError(
                "This turn's notebook kernel is on a Jupyter server, out of reach here."
            )
        else:
            folder = str(Path(notebook).parent) if notebook else turn.session.folder
            async with self._own.use(turn.session.id, folder) as own:
                yield own

    async def close(self) -> None:
        await super().close()
        if "_own" in vars(self):
            await self._own.close()


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return str(os.getuid())
