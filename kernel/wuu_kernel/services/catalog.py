"""The `catalog` service: a workspace's models and drivers."""

from wuu_kernel.api import catalog as api
from wuu_kernel.api.guest import ListModels
from wuu_kernel.errors import NotFound, ProviderError
from wuu_kernel.gateways.models import forced_model, resolve_model, statuses
from wuu_kernel.rpc.router import serves
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller


class CatalogService(HostService):
    @serves
    async def describe(self, request: api.DescribeWorkspace, caller: Caller) -> api.WorkspaceInfo:
        workspace = await self.workspace(request.path, caller)
        catalog, settings = workspace.plugins.catalog(), self.host.settings
        try:
            model, setup = await resolve_model(None, catalog, settings), ""
        except ProviderError as error:
            model, setup = None, str(error)
        return api.WorkspaceInfo(
            root=workspace.root,
            providers=await statuses(catalog),
            provider_plugins={name: by.plugin for name, (by, _) in catalog.providers.items()},
            aliases=settings.aliases,
            forced_model=forced_model(),
            default_model=model,
            setup=setup,
            drivers=tuple(descriptor for _, descriptor in catalog.drivers.values()),
            default_driver=settings.driver if settings.driver in catalog.drivers else None,
        )

    @serves
    async def models(self, request: api.DiscoverModels, caller: Caller) -> tuple[str, ...]:
        providers = (await self.workspace(request.path, caller)).plugins.catalog().providers
        if request.provider not in providers:
            raise NotFound(f"There is no provider {request.provider!r}.")
        return await providers[request.provider][0].call(ListModels(request.provider))
