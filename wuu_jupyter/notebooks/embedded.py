"""The notebooks of an embedded host, which are files, and never those that a server has open."""

import asyncio
import json
import os
import ssl
import urllib.error
import urllib.request
from functools import cached_property
from pathlib import Path
from typing import Any

from wuu_jupyter.kernels.embedded import EmbeddedKernels
from wuu_jupyter.notebooks.places import Places
from wuu_jupyter.notebooks.service import Notebooks
from wuu_kernel.errors import ToolError

_ANSWER_SECONDS = 10


class EmbeddedNotebooks(Notebooks):
    def __init__(self, kernels: EmbeddedKernels) -> None:
        self._root = Path(Path.cwd().anchor)
        self._embedded = kernels
        super().__init__(kernels, Places(self._root))

    @cached_property
    def contents(self) -> Any:
        from jupyter_server.services.contents.filemanager import AsyncFileContentsManager

        # Its log would go to the caller's own output, and its errors are raised as well.
        contents = AsyncFileContentsManager(root_dir=str(self._root), allow_hidden=True)
        contents.log = contents.log.getChild("wuu")
        contents.log.disabled = True
        return contents

    @cached_property
    def kernel_specs(self) -> Any:
        from jupyter_client.kernelspec import KernelSpecManager

        return KernelSpecManager()

    def contents_path(self, path: str) -> str:
        if (name := self.places.name(path)) is None:
            raise ToolError(f"{path} is on another drive. Start Python in a folder of that one.")
        return name

    async def check_free(self, path: str) -> None:
        await asyncio.to_thread(_check_servers, path)

    async def release(self, path: str) -> None:
        await self._embedded.own.shut_down(path)


def _check_servers(path: str) -> None:
    from jupyter_server.serverapp import list_running_servers

    for server in list_running_servers():
        root = Path(server["root_dir"])
        try:
            opened = [*_listed(server, "api/sessions"), *_listed(server, "wuu/notebooks")]
        except (OSError, ValueError) as error:
            if not Path(path).is_relative_to(os.path.realpath(root)):
                continue
            raise ToolError(
                f"The Jupyter server at {server['url']} may have {Path(path).name} open, and "
                f"cannot be asked ({error}). Use wuu from inside that server, or stop it."
            ) from None
        if any(os.path.realpath(root / each["path"]) == path for each in opened):
            raise ToolError(
                f"{Path(path).name} is open in the Jupyter server at {server['url']}, so it was "
                "left as it is. Use wuu there, or close the notebook and shut down its kernel."
            )


def _listed(server: dict[str, Any], route: str) -> list[dict[str, Any]]:
    if server["sock"]:
        raise ValueError("it listens on a Unix socket")
    token = server["token"] or os.environ.get("JUPYTERHUB_API_TOKEN", "")
    headers = {"Authorization": f"token {token}"} if token else {}
    # The server is on this machine, under another name than its certificate's.
    direct = urllib.request.build_opener(
        urllib.request.ProxyHandler({}),
        urllib.request.HTTPSHandler(context=ssl._create_unverified_context()),
    )
    try:
        request = urllib.request.Request(server["url"] + route, headers=headers)
        with direct.open(request, timeout=_ANSWER_SECONDS) as answer:
            listed: list[dict[str, Any]] = json.load(answer)
            return listed
    except urllib.error.URLError as error:
        # It has no wuu, or it has ended and left its file behind.
        if getattr(error, "code", None) == 404 or isinstance(error.reason, ConnectionRefusedError):
            return []
        raise
