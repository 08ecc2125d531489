"""Which notebook kernel a turn works in. Everything goes through the server's own managers."""

import asyncio
import os
import time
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
from wuu_jupyter.notebooks.places import Places
from wuu_kernel.sdk import Binding, Session, ToolError, TurnRef


class ServerKernels(Kernels):
    def __init__(self, server: Any, idle_seconds: float) -> None:
        super().__init__()
        self.root = Path(server.root_dir).absolute()
        self.places = Places(self.root)
        self._server = server
        self._own = OwnKernels(server.kernel_manager, idle_seconds)
        self._opening = asyncio.Lock()

    @property
    def manager(self) -> Any:
        return self._server.kernel_manager

    async def locate(self, kernel: str) -> Place | None:
        if kernel not in self.manager:
            return None
        paths = (each["path"] for each in await self.sessions() if each["kernel"]["id"] == kernel)
        return Place(next((os.path.normpath(self.root / path) for path in paths), None))

    async def live_kernel(self, notebook: str) -> str | None:
        real = self.places.identify(notebook)
        own = (each for each in await self.sessions() if self.places.identify(each["path"]) == real)
        return next((each["kernel"]["id"] for each in own), None)

    async def sessions(self) -> list[dict[str, Any]]:
        """Jupyter's own sessions of notebooks that have a kernel."""
        sessions = await self._server.session_manager.list_sessions()
        return [each for each in sessions if each["type"] == "notebook" and each["kernel"]]

    async def bind(self, session: Session | None, binding: Binding) -> Binding:
        """Complete a binding. The notebook's path becomes absolute, since hosts share the store.

        `since` says from when the notebook's renames count.
        """
        bound = {key: value for key, value in binding.items() if key != "kernel" and value}
        kernel = None
        if "notebook" in bound:
            bound["notebook"] = os.path.normpath(self.root / bound["notebook"])
            kernel = await self.live_kernel(bound["notebook"])
        if kernel is None and (place := await self.locate(binding.get("kernel", ""))):
            kernel = binding["kernel"]
            if place.notebook:
                bound["notebook"] = place.notebook
        if "notebook" in bound:
            bound["since"] = str(time.time())
        return bound | {"kernel": kernel} if kernel else bound

    @asynccontextmanager
    async def kernel_for(self, turn: TurnRef) -> AsyncIterator[str]:
        kernel = turn.binding.get("kernel")
        if kernel not in self.manager and (notebook := self.places.follow_binding(turn.binding)):
            kernel = await asyncio.shield(self._open(notebook))
        if kernel and kernel in self.manager:
            yield kernel
        else:
            async with self._own.use(turn.session.id, turn.session.folder) as own:
                yield own

    async def close(self) -> None:
        await super().close()
        await self._own.close()

    async def _open(self, notebook: str) -> str | None:
        """The notebook's kernel. JupyterLab takes it up when somebody opens the notebook."""
        async with self._opening:
            if kernel := await self.live_kernel(notebook):
                return kernel
            if (path := self.places.name(notebook)) is None:
                return None
            try:
                model = await ensure_async(self._server.contents_manager.get(path, type="notebook"))
                name = model["content"]["metadata"].get("kernelspec", {}).get("name") or None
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
