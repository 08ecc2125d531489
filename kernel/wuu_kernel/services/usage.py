"""The `usage` service."""

from wuu_kernel.api import usage as api
from wuu_kernel.records.sessions import Session
from wuu_kernel.rpc.router import serves
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller
from wuu_kernel.store import usage


class UsageService(HostService):
    @serves
    async def summary(self, request: api.SummariseUsage, caller: Caller) -> api.UsageSummary:
        return await self.host.store.read(usage.summary, await self.served(), request.limit)

    @serves
    async def loosened(self, request: api.ListLoosened, caller: Caller) -> tuple[Session, ...]:
        return await self.host.store.read(usage.loosened, await self.served())
