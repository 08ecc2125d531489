"""The `plugins` service. What reads and copies packages is imported only when it is needed."""

import asyncio
from dataclasses import replace
from typing import Any

from msgspec import to_builtins

from wuu_kernel.api import management as api
from wuu_kernel.api.guest import ServeClient
from wuu_kernel.errors import NotFound
from wuu_kernel.jsonfiles import as_record, editing
from wuu_kernel.packages.library import Survey
from wuu_kernel.plugins.listing import package_of, plugin_details, plugin_list
from wuu_kernel.rpc.router import serves
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller
from wuu_kernel.settings import SETTINGS_FILE, Settings, plugin_entry
from wuu_kernel.workspaces import Workspace


class ManagementService(HostService):
    @serves
    async def list(self, request: api.ListPlugins, caller: Caller) -> api.PluginList:
        return plugin_list(await self.workspace(request.path, caller))

    @serves
    async def inspect(self, request: api.InspectPlugin, caller: Caller) -> api.PluginDetails:
        return plugin_details(await self.workspace(request.path, caller), request.plugin)

    @serves
    async def preview(self, request: api.PreviewSource, caller: Caller) -> api.Offer:
        from wuu_kernel.packages import installing

        survey = (await self._current(request.path, caller)).supervisor.survey
        return await asyncio.to_thread(installing.preview, survey, request.source)

    @serves
    async def install(self, request: api.InstallPlugin, caller: Caller) -> api.PluginInfo:
        from wuu_kernel.packages import installing

        workspace = await self._current(request.path, caller)
        library, survey = self.host.library, workspace.supervisor.survey
        decision = await asyncio.to_thread(installing.install, library, survey, request)
        await workspace.supervisor.try_out(decision.package.id, decision.applied_to, decision.keep)
        return await self._spread(workspace, decision.package.id)

    @serves
    async def review(self, request: api.PreviewPlugin, caller: Caller) -> api.Offer:
        from wuu_kernel.packages import installing

        workspace = await self._current(request.path, caller)
        return installing.review(package_of(workspace, request.plugin))

    @serves
    async def trust(self, request: api.TrustPlugin, caller: Caller) -> api.PluginInfo:
        from wuu_kernel.packages import installing

        workspace = await self._current(request.path, caller)
        package, survey = package_of(workspace, request.plugin), workspace.supervisor.survey
        library = self.host.library
        decision = await asyncio.to_thread(installing.trust, library, survey, package, request)
        await workspace.supervisor.try_out(package.id, decision.applied_to, decision.keep)
        return await self._spread(workspace, package.id)

    @serves
    async def trust_selection(self, request: api.TrustSelection, caller: Caller) -> None:
        from wuu_kernel.packages import installing

        survey = (await self._current(request.path, caller)).supervisor.survey
        await asyncio.to_thread(installing.trust_selection, self.host.library, survey, request.hash)
        await self.host.notice_changes()

    @serves
    async def enable(self, request: api.EnablePlugin, caller: Caller) -> api.PluginInfo:
        workspace = await self._current(request.path, caller)
        id = package_of(workspace, request.plugin).id

        def choose(settings: dict[str, Any]) -> None:
            """A choice for all workspaces takes back an earlier one for this workspace."""
            if request.scope == "user":
                here = settings.get("workspaces", {}).get(workspace.root, {})
                here.get("plugins", {}).get(id, {}).pop("enabled", None)
            root = workspace.root if request.scope == "workspace" else None
            plugin_entry(settings, id, root)["enabled"] = request.enabled

        def change(survey: Survey) -> Survey:
            choose(settings := to_builtins(survey.settings))
            return replace(survey, settings=as_record(settings, Settings, "The change"))

        def keep() -> None:
            with editing(self.host.config.home / SETTINGS_FILE, Settings) as settings:
                choose(settings)

        if request.enabled:
            await workspace.supervisor.try_out(id, change, keep)
        else:
            await asyncio.to_thread(keep)
        return await self._spread(workspace, id)

    @serves
    async def uninstall(self, request: api.UninstallPlugin, caller: Caller) -> None:
        from wuu_kernel.packages import installing

        workspace = await self._current(request.path, caller)
        package, survey = package_of(workspace, request.plugin), workspace.supervisor.survey
        await asyncio.to_thread(installing.uninstall, self.host.library, survey, package)
        await self.host.notice_changes()

    @serves
    async def refresh(self, request: api.RefreshPlugins, caller: Caller) -> api.HostFacts:
        await self.host.notice_changes(force=True)
        root = await self.host.workspaces.locate(request.path)
        return api.HostFacts(str(self.host.config.home), self.host.reach.covers(root))

    @serves
    def watch(self, request: api.WatchPlugins, caller: Caller) -> None:
        assert caller.link
        self.host.watchers.links.add(caller.link)

    @serves
    async def ask(self, request: api.AskPlugin, caller: Caller) -> Any:
        plugins = (await self.workspace(request.path, caller)).plugins
        for generation in plugins.catalog(request.binding).generations:
            offered = (method.name for method in generation.declaration.requests)
            if generation.plugin == request.plugin and request.name in offered:
                call = ServeClient(request.name, request.params, caller.origin)
                return await generation.call(call)
        raise NotFound(f'No active plugin "{request.plugin}" answers "{request.name}".')

    @serves
    async def define(self, request: api.DefinePlugin, caller: Caller) -> None:
        assert caller.link
        workspace = await self.workspace(request.path, caller)
        await self.host.cells.define(workspace, caller.link, request)

    @serves
    async def withdraw(self, request: api.WithdrawPlugin, caller: Caller) -> None:
        assert caller.link
        await self.host.cells.withdraw(caller.link, request.plugin)

    @serves
    def relay(self, request: api.Relay, caller: Caller) -> None:
        assert caller.link
        self.host.cells.relay(caller.link, request)

    async def _current(self, path: str, caller: Caller) -> Workspace:
        workspace = await self.workspace(path, caller)
        await workspace.supervisor.refresh()
        return workspace

    async def _spread(self, workspace: Workspace, id: str) -> api.PluginInfo:
        """Let the host's other workspaces follow."""
        await self.host.notice_changes()
        return plugin_details(workspace, id).info
