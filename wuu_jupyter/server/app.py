"""The extension's settings, its routes and the life of its host."""

import asyncio
import logging
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jupyter_server.extension.application import ExtensionApp
from traitlets import Float, Int, Unicode, default

from wuu_jupyter.hosting import BUNDLED, SERVER_INFO, default_home
from wuu_jupyter.kernels.own import IDLE_SECONDS
from wuu_jupyter.notebooks.tabs import PATIENCE_SECONDS
from wuu_jupyter.server.handlers import OpenNotebooksHandler, SocketHandler, StaticHandler
from wuu_jupyter.server.kernels import ServerKernels
from wuu_jupyter.server.notebooks import ServerNotebooks
from wuu_kernel.errors import WuuError
from wuu_kernel.limits import MESSAGE_BYTES
from wuu_widgets import STATIC

if TYPE_CHECKING:
    from wuu_kernel.host import Host


class WuuApp(ExtensionApp):
    name = "wuu"

    home = Unicode(
        help="The folder of the store and the settings. The default is $WUU_HOME, or else `wuu` in "
        "Jupyter's data folder."
    ).tag(config=True)
    kernel_idle_timeout = Float(
        IDLE_SECONDS,
        min=0,
        help="Seconds after its last use at which the kernel of a session with no notebook ends.",
    ).tag(config=True)
    tab_timeout = Float(
        PATIENCE_SECONDS,
        min=0.1,
        help="Seconds for which the agent waits for a browser tab, before it goes on in the file.",
    ).tag(config=True)
    max_backlog = Int(
        2 * MESSAGE_BYTES,
        min=1,
        help="Unsent bytes at which a slow client is disconnected. It then resumes where it was.",
    ).tag(config=True)

    kernels: ServerKernels
    notebooks: ServerNotebooks

    @default("home")
    def _default_home(self) -> str:
        return str(default_home())

    def initialize_settings(self) -> None:
        server: Any = self.serverapp
        self.sockets: set[SocketHandler] = set()
        self.kernels = ServerKernels(server, self.kernel_idle_timeout)
        self.notebooks = ServerNotebooks(server, self.kernels, self.tab_timeout)
        self._host: Host | None = None
        self._starting = asyncio.Lock()
        # Notebook kernels inherit these, and so find this server and its store.
        os.environ[SERVER_INFO] = server.info_file
        os.environ["WUU_HOME"] = str(Path(self.home).expanduser().absolute())
        for package in ("wuu_kernel", "wuu_plugins", "wuu_jupyter"):
            logging.getLogger(package).parent = self.log

    def initialize_handlers(self) -> None:
        self.handlers.append(("/wuu/ws", SocketHandler, {"app": self}))
        self.handlers.append(("/wuu/notebooks", OpenNotebooksHandler, {"app": self}))
        self.handlers.append(("/wuu/static/(.*)", StaticHandler, {"path": str(STATIC)}))

    async def host(self) -> "Host":
        """Each call tries again, so mending the store or the settings needs no restart."""
        from wuu_kernel.host import Host, HostConfig

        async with self._starting:
            if self._host is None:
                config = HostConfig(
                    home=Path(self.home).expanduser().absolute(),
                    root=self.kernels.root,
                    server=True,
                    bundled=BUNDLED,
                    builtin={"jupyter": self.notebooks.setup},
                    bind=self.kernels.bind,
                    on_activity=self._report_activity,
                )
                host = Host(config)
                await host.start()
                self._host = host
            return self._host

    async def _start_jupyter_server_extension(self, serverapp: Any) -> None:
        try:
            await self.host()
        except WuuError as error:
            self.log.error("wuu cannot start: %s", error)

    async def stop_extension(self) -> None:
        async with self._starting:
            if self._host:
                await self._host.close()
        for socket in list(self.sockets):
            socket.end(1001, "The server is shutting down.")
        await self.notebooks.close()
        await self.kernels.close()

    def _report_activity(self) -> None:
        server: Any = self.serverapp
        server.web_app.settings["last_activity_times"]["wuu"] = datetime.now(UTC)
