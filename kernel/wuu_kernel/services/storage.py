"""The `storage` service: each plugin's own values, with compare-and-swap."""

from wuu_kernel.api import plugin as api
from wuu_kernel.rpc.router import serves
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller
from wuu_kernel.store import storage


class StorageService(HostService):
    @serves
    async def get(self, request: api.GetValue, caller: Caller) -> api.Stored:
        return await self.host.store.read(storage.get, *_place(request.scope, caller), request.key)

    @serves
    async def list(self, request: api.ListValues, caller: Caller) -> tuple[api.Stored, ...]:
        place = _place(request.scope, caller)
        return await self.host.store.read(storage.listing, *place, request.prefix)

    @serves
    async def put(self, request: api.PutValue, caller: Caller) -> api.Stored:
        return await self.host.store.write(
            storage.put,
            *_place(request.scope, caller),
            request.key,
            request.value,
            request.if_version,
        )


def _place(scope: api.Scope, caller: Caller) -> tuple[str, str]:
    assert caller.generation
    workspace = caller.workspace if scope == "workspace" else None
    return caller.generation.candidate.space, workspace or ""
