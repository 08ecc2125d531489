"""Relays between the Views that clients have mounted and the plugins that run them."""

import asyncio
from dataclasses import dataclass, field

from wuu_kernel.api import views as api
from wuu_kernel.errors import InvalidRequest, NotFound
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.records.base import new_id
from wuu_kernel.rpc.calls import Link
from wuu_kernel.rpc.router import serves
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller


@dataclass
class ViewsService(HostService):
    """Each side names a mount by an id of its own, which is good for that side alone."""

    _of_clients: dict[tuple[Link | None, str], tuple[Generation, str]] = field(default_factory=dict)
    _of_plugins: dict[tuple[Generation | None, str], tuple[Link, str]] = field(default_factory=dict)

    @serves
    async def mount(self, request: api.MountView, caller: Caller) -> None:
        if request.session:
            session = await self.session(request.session, caller)
            workspace = await self.workspace_of(session, caller)
        else:
            session, workspace = None, await self.workspace(request.path, caller)
        serving = workspace.plugins.catalog(request.binding).generations
        generation = next((each for each in serving if each.plugin == request.plugin), None)
        if generation is None:
            raise NotFound(f'Plugin "{request.plugin}" is not active in {workspace.root}.')
        views = [spec.id for spec in generation.declaration.views]
        if request.view not in views:
            raise NotFound(
                f'Plugin "{request.plugin}" has no View "{request.view}". '
                f"It has: {', '.join(views) or 'none'}."
            )
        assert caller.link
        client, plugin = (caller.link, request.mount), (generation, new_id("m"))
        if client in self._of_clients:
            raise InvalidRequest(f"The mount id {request.mount!r} is still in use.")
        self._of_clients[client], self._of_plugins[plugin] = plugin, client
        try:
            run = api.RunView(plugin[1], request.view, caller.origin, session, request.context)
            await _until_retiring(generation, run)
        finally:
            del self._of_clients[client], self._of_plugins[plugin]

    @serves
    async def send(self, request: api.SendToView, caller: Caller) -> None:
        if (caller.link, request.mount) not in self._of_clients:
            raise NotFound(f"This connection has mounted no View as {request.mount!r}.")
        generation, mount = self._of_clients[caller.link, request.mount]
        await generation.call(api.FeedView(mount, request.text, request.more))

    @serves
    def emit(self, request: api.EmitFromView, caller: Caller) -> None:
        if client := self._of_plugins.get((caller.generation, request.mount)):
            link, mount = client
            link.notify(api.ViewFrame(mount, request.text, request.more))


async def _until_retiring(generation: Generation, run: api.RunView) -> None:
    """A View never ends by itself, so a generation that is replaced must not wait for it."""
    running = asyncio.create_task(generation.call(run))
    retiring = asyncio.create_task(generation.retiring.wait())
    try:
        await asyncio.wait([running, retiring], return_when=asyncio.FIRST_COMPLETED)
        if not running.done():
            raise generation.stale()
        running.result()
    finally:
        running.cancel()
        retiring.cancel()
