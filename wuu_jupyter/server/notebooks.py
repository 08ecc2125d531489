"""The notebooks of a server, which are reached only through its own managers."""

import asyncio
from pathlib import PurePosixPath
from typing import Any

from wuu_jupyter.notebooks.service import Notebooks
from wuu_jupyter.notebooks.shared import Shared
from wuu_jupyter.notebooks.stored import Stored
from wuu_jupyter.server.exclusion import exclude_readers
from wuu_jupyter.server.kernels import ServerKernels
from wuu_kernel.errors import ToolError


class ServerNotebooks(Notebooks):
    def __init__(self, server: Any, kernels: ServerKernels, patience: float) -> None:
        super().__init__(kernels, kernels.places, patience)
        self._server = server
        self._sessions = kernels.sessions
        events, schema = self.contents.event_logger, self.contents.event_schema_id
        events.add_listener(schema_id=schema, listener=self._hear)
        exclude_readers(self.contents, self._file_lock)

    @property
    def contents(self) -> Any:
        return self._server.contents_manager

    @property
    def kernel_specs(self) -> Any:
        return self._server.kernel_spec_manager

    def contents_path(self, path: str) -> str:
        name = self.places.name(path)
        if name is None:
            raise ToolError(f"{path} is outside the Jupyter server's folder.")
        if not self.contents.allow_hidden and any(part[:1] == "." for part in name.split("/")):
            raise ToolError(f"{name} is hidden, and this Jupyter server serves no hidden files.")
        return name

    def stored(self) -> Stored:
        apps = self._server.extension_manager.extension_apps.get("jupyter_server_ydoc")
        return Shared(self.contents, next(iter(apps))) if apps else Stored(self.contents)

    async def check_free(self, path: str) -> None:
        """The server knows of all its own tabs."""

    async def release(self, path: str) -> None:
        for session in await self._sessions():
            if self.places.identify(session["path"]) == path:
                await self._server.session_manager.delete_session(session["id"])

    def _file_lock(self, path: str) -> asyncio.Lock | None:
        """Only for the notebooks that the agent works in."""
        if not self._documents or not path.lower().endswith(".ipynb") or "\0" in path:
            return None
        document = self._documents.get(self.places.identify(path))
        return document.file_lock if document else None

    async def _hear(self, logger: Any, schema_id: str, data: dict[str, Any]) -> None:
        if data["action"] != "rename":
            return
        old, new = (self.places.identify(data[key].strip("/")) for key in ("source_path", "path"))
        moved = self.renamed(old, new)
        # Only an open tab takes its kernel along, and the agent's notebook may have none.
        for session in await self._sessions():
            real = moved.get(self.places.identify(session["path"]))
            if real and (path := self.places.name(real)):
                name = PurePosixPath(path).name
                await self._server.session_manager.update_session(
                    session["id"], path=path, name=name
                )
