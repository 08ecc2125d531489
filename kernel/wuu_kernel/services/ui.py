"""The `ui` service. Only a trusted package has a generation, so only its files reach a page."""

import asyncio
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from msgspec.structs import replace

from wuu_kernel.api import ui as api
from wuu_kernel.api.catalog import CallService
from wuu_kernel.api.guest import ServeClient
from wuu_kernel.appearance.assets import Asset, read_assets
from wuu_kernel.appearance.choices import find_theme, load_appearance, save_appearance
from wuu_kernel.appearance.tokens import palettes
from wuu_kernel.errors import (
    Forbidden,
    NotFound,
    PluginError,
    ServiceUnavailable,
    StaleGeneration,
    WuuError,
)
from wuu_kernel.guest.functions import to_json
from wuu_kernel.guest.services import convert
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.records.plugins import Declaration
from wuu_kernel.records.ui import Appearance
from wuu_kernel.rpc.calls import Link
from wuu_kernel.rpc.router import serves
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller
from wuu_kernel.workspaces import Workspace

REHEARSAL_SECONDS = 3.0


@dataclass
class UiService(HostService):
    _assets: WeakKeyDictionary[Generation, dict[str, Asset]] = field(
        default_factory=WeakKeyDictionary
    )
    _pages: dict[str, WeakSet[Link]] = field(default_factory=dict)

    @serves
    async def describe(self, request: api.DescribeUi, caller: Caller) -> api.WorkspaceUi:
        workspace = await self.workspace(request.path, caller)
        if request.rehearses and caller.link and not caller.read_only:
            if workspace.root not in self._pages:
                workspace.plugins.vetoes.append(partial(self._rehearse, workspace.root))
            self._pages.setdefault(workspace.root, WeakSet()).add(caller.link)
        appearance, problem = await asyncio.to_thread(load_appearance, self.host.config.home)
        plugins = [_for_page(each, await self._assets_of(each)) for each in _admitted(workspace)]
        server_root = self.host.config.root.resolve().as_posix()
        return api.WorkspaceUi(workspace.root, server_root, tuple(plugins), appearance, problem)

    @serves
    async def asset(self, request: api.ReadAsset, caller: Caller) -> str:
        for generation in _admitted(await self.workspace(request.path, caller)):
            if generation.plugin == request.plugin:
                for asset in (await self._assets_of(generation)).values():
                    if asset.hash == request.hash:
                        return asset.text
        raise NotFound(f'No active plugin "{request.plugin}" has a file with that hash.')

    @serves
    async def request(self, request: api.AskOwnRuntime, caller: Caller) -> Any:
        generation = _named(await self.workspace(request.path, caller), request)
        offered = [method.name for method in generation.declaration.requests]
        if request.name not in offered:
            raise NotFound(
                f'Plugin "{request.plugin}" answers no request "{request.name}". '
                f"It answers: {', '.join(offered) or 'none'}. Add one with @ctx.on_request."
            )
        return await generation.call(ServeClient(request.name, request.params, caller.origin))

    @serves
    async def call(self, request: api.CallFromUi, caller: Caller) -> Any:
        workspace = await self.workspace(request.path, caller)
        generation, service = _named(workspace, request), request.service
        self._check_declared(workspace, generation, service)
        router = self.host.router
        if service not in self.host.services:
            # The runtime's own declarations do not count here, so the caller has no generation.
            call = CallService(service, request.name, request.params)
            return await router.call(call, Caller(generation.origin, workspace=workspace.root))
        method = f"{service}.{request.name}"
        declared = router.declared(method)
        if declared.only_for == "user" or declared is CallService:
            raise Forbidden(f"A plugin's UI cannot call {method}.")
        plugin = Caller(generation.origin, generation=generation, workspace=workspace.root)
        return to_json(await router.call(convert(request.params, declared, method), plugin))

    @serves
    async def report(self, request: api.ReportUiProblem, caller: Caller) -> None:
        workspace = await self.workspace(request.path, caller)
        _named(workspace, request).complain(request.message)
        self.host.watchers.changed(workspace.root)

    @serves
    async def choose(self, request: api.ChooseAppearance, caller: Caller) -> Appearance:
        if request.theme:
            workspace = await self.workspace(request.path, caller)
            await self.host.notice_changes()
            manifests = (each.candidate.manifest for each in _admitted(workspace))
            request = replace(request, theme=find_theme(request.theme, manifests))
        appearance = await asyncio.to_thread(save_appearance, self.host.config.home, request)
        for root in self.host.workspaces.opened:
            self.host.watchers.changed(root)
        return appearance

    async def _rehearse(self, root: str, old: Generation, new: Generation) -> None:
        """UI and runtime are one generation, so a module that a page cannot start stops both."""
        desktop, assets = new.candidate.manifest.desktop, await self._assets_of(new)
        module = assets.get(desktop.entry) if desktop else None
        if module is None or module in (await self._assets_of(old)).values():
            return
        request = api.RehearseUi(root, _for_page(new, assets), module.text)
        for problem in await asyncio.gather(*(_ask(page, request) for page in self._pages[root])):
            if problem:
                raise PluginError(f'The UI of plugin "{new.plugin}" did not start. {problem}')

    async def _assets_of(self, generation: Generation) -> dict[str, Asset]:
        package = generation.candidate.package
        if package is None or not package.manifest.page_files:
            return {}
        if generation not in self._assets:
            try:
                self._assets[generation] = await asyncio.to_thread(read_assets, package)
            except PluginError as error:
                self._assets[generation] = {}
                generation.complain(f'The UI of plugin "{package.id}" is left out. {error}')
        return self._assets[generation]

    def _check_declared(self, workspace: Workspace, generation: Generation, service: str) -> None:
        desktop = generation.candidate.manifest.desktop
        if desktop is None or service not in desktop.services:
            raise Forbidden(
                f'Plugin "{generation.plugin}" did not declare that its UI needs the service '
                f'{service}. Add it to "services" under "desktop" in its plugin.json.'
            )
        provided = workspace.plugins.catalog().services
        version = provided[service][1].version if service in provided else None
        if (wanted := desktop.services[service]) != self.host.services.get(service, version):
            raise ServiceUnavailable(f"No active plugin provides the service {service} v{wanted}.")


async def _ask(page: Link, request: api.RehearseUi) -> str:
    """A page that is closed or asleep has no objection."""
    try:
        return await asyncio.wait_for(page.call(request), REHEARSAL_SECONDS)
    except (WuuError, TimeoutError):
        return ""


def _admitted(workspace: Workspace) -> list[Generation]:
    """One whose process is restarting keeps its UI. A cell's plugin has none."""
    generations = workspace.plugins.generations.values()
    return sorted((g for g in generations if not g.candidate.binding), key=lambda g: g.plugin)


def _named(
    workspace: Workspace, request: api.AskOwnRuntime | api.CallFromUi | api.ReportUiProblem
) -> Generation:
    for generation in _admitted(workspace):
        if (generation.plugin, generation.number) == (request.plugin, request.generation):
            return generation
    raise StaleGeneration(f'Plugin "{request.plugin}" was replaced or disabled.')


def _for_page(generation: Generation, assets: dict[str, Asset]) -> api.UiPlugin:
    def hash_of(name: str | None) -> str | None:
        return assets[name].hash if name in assets else None

    id, manifest, declared = (
        generation.plugin,
        generation.candidate.manifest,
        generation.declaration,
    )
    return api.UiPlugin(
        id,
        generation.number,
        replace(manifest, runtime=None, tools=(), hooks={}, mcp_servers={}),
        Declaration(commands=declared.commands, views=declared.views),
        {
            name: generation.options.get(name)
            for name, setting in manifest.contributes.settings.items()
            if setting.type != "secret"
        },
        hash_of(manifest.desktop.entry if manifest.desktop else None),
        tuple(
            api.OfferedTheme(
                f"{id}/{theme.id}", id, theme.name, palettes(theme), hash_of(theme.css)
            )
            for theme in manifest.contributes.themes
        ),
    )
