"""Which notebook kernel a turn works in. Everything goes through the server's own managers."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import NoSuchKernel
from jupyter_core.utils import ensure_async
from tornado.web import HTTPError

from wuu_jupyter.kernels.own import OwnKernels
from wuu_jupyter.kernels.protocol import Place
from wuu_jupyter.kernels.service import Kernels
from wuu_kernel.sdk import Binding, Session, ToolError, TurnRef


class ServerKernels(Kernels):
    def __init__(self, server: Any, idle_seconds: float) -> None:
        super().__init__()
        self.root = Path(server.root_dir).absolute()
        self._server = server
        self._own = OwnKernels(server.kernel_manager, idle_seconds)
        self._opening = asyncio.Lock()

    @property
    def manager(self) -> Any:
        return self._server.kernel_manager

    async def locate(self, kernel: str) -> Place | None:
        if kernel not in self.manager:
            return None
        notebooks = await self._open_notebooks()
        return Place(next((path for path, id in notebooks.items() if id == kernel), None))

    async def bind(self, session: Session, binding: Binding) -> Binding:
        """Complete a binding. The notebook's path becomes absolute, since hosts share the store."""
        bound = {key: value for key, value in binding.items() if key != "kernel" and value}
        kernel = None
        if "notebook" in bound:
            bound["notebook"] = os.path.normpath(self.root / bound["notebook"])
            kernel = (await self._open_notebooks()).get(bound["notebook"])
        if kernel is None and (place := await self.locate(binding.get("kernel", ""))):
            kernel = binding["kernel"]
            if place.notebook:
                bound["notebook"] = place.notebook
        return bound | {"kernel": kernel} if kernel else bound

    @asynccontextmanager
    async def kernel_for(self, turn: TurnRef) -> AsyncIterator[str]:
        kernel = turn.binding.get("kernel")
        if kernel not in self.manager and "notebook" in turn.binding:
            kernel = await asyncio.shield(self._open(turn.binding["notebook"]))
        if kernel and kernel in self.manager:
            yield kernel
        else:
            async with self._own.use(turn.session.id, turn.session.folder) as own:
                yield own

    async def close(self) -> None:
        await super().close()
        await self._own.close()

    async def _open_notebooks(self) -> dict[str, str]:
        return {
            os.path.normpath(self.root / session["path"]): session["kernel"]["id"]
            for session in await self._server.session_manager.list_sessions()
            if session["type"] == "notebook" and session["kernel"]
        }

    async def _open(self, notebook: str) -> str | None:
        """The notebook's kernel. JupyterLab takes it up when somebody opens the notebook."""
        async with self._opening:
            if kernel := (await self._open_notebooks()).get(notebook):
                return kernel
            if not Path(notebook).is_relative_to(self.root):
                return None
            path = Path(notebook).relative_to(self.root).as_posix()
            try:
                model = await ensure_async(self._server.contents_manager.get(path, type="notebook"))
                name = model["content"]["metadata"].get("kernelspec", {}).get("name")
                session = await self._server.session_manager.create_session(
                    path=path, name=model["name"], type="notebook", kernel_name=name
                )
            except NoSuchKernel as error:
                raise ToolError(
                    f"{path} needs the kernel {error.name}, which is missing."
                ) from None
            except HTTPError as error:
                if error.status_code == 404:
                    return None
                raise ToolError(f"{path} cannot be opened: {error}") from None
            return str(session["kernel"]["id"])
