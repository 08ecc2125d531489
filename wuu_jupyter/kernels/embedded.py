"""The notebook kernels of an embedded host: the caller's own process, and those that it starts."""

import asyncio
import os
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from wuu_jupyter.kernels.own import OwnKernels
from wuu_jupyter.kernels.protocol import CALLER
from wuu_jupyter.kernels.service import Kernels
from wuu_kernel.errors import ToolError
from wuu_kernel.records.plugins import TurnRef


class EmbeddedKernels(Kernels):
    @property
    def manager(self) -> Any:
        return self.own.manager

    @cached_property
    def own(self) -> OwnKernels:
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
        elif notebook:
            name = await asyncio.to_thread(_kernel_name, notebook)
            folder = str(Path(notebook).parent)
            async with self.own.use(os.path.realpath(notebook), folder, name) as own:
                yield own
        else:
            async with self.own.use(turn.session.id, turn.session.folder) as own:
                yield own

    async def live_kernel(self, notebook: str) -> str | None:
        return self.own.find(os.path.realpath(notebook))

    async def close(self) -> None:
        await super().close()
        if "own" in vars(self):
            await self.own.close()


class _Head(msgspec.Struct):
    metadata: dict[str, Any] = {}


def _kernel_name(notebook: str) -> str:
    from jupyter_client.kernelspec import KernelSpecManager

    try:
        metadata = msgspec.json.decode(Path(notebook).read_bytes(), type=_Head).metadata
    except (OSError, msgspec.DecodeError):  # It may be yet to be made.
        metadata = {}
    name = str(metadata.get("kernelspec", {}).get("name") or "python3")
    if name != "python3" and name.lower() not in KernelSpecManager().find_kernel_specs():
        raise ToolError(f"{Path(notebook).name} needs the kernel {name}, which is missing.")
    return name
