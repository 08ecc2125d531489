"""A host inside the caller's process, for when no Jupyter server owns it."""

import getpass
import os
from pathlib import Path

from wuu_jupyter.hosting import BUNDLED, default_home
from wuu_jupyter.kernels.embedded import EmbeddedKernels
from wuu_jupyter.kernels.lenders import Lender
from wuu_jupyter.kernels.protocol import CALLER
from wuu_jupyter.notebooks.embedded import EmbeddedNotebooks
from wuu_kernel.host import Host, HostConfig
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.rpc.router import Endpoint


class Embedded:
    """Starts the host, and connects `endpoint` to it through `peer`."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._kernels = EmbeddedKernels()
        self._notebooks = EmbeddedNotebooks(self._kernels)
        self._endpoint = endpoint
        self.host = Host(
            HostConfig(
                home=default_home(),
                root=Path.cwd(),
                server=False,
                bundled=BUNDLED,
                builtin={"jupyter": self._notebooks.setup},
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
        await self._notebooks.close()
        await self._kernels.close()


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return str(os.getuid())
