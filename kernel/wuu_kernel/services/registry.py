"""The service registry: the one way in which plugins reach each other, and the host."""

import inspect
from typing import Any

from wuu_kernel.api import catalog as api
from wuu_kernel.api.guest import Serve
from wuu_kernel.api.plugin import Redeclare
from wuu_kernel.errors import ServiceUnavailable
from wuu_kernel.guest.functions import schema_of, to_json
from wuu_kernel.guest.services import convert
from wuu_kernel.records.plugins import MethodSpec, ServiceSpec
from wuu_kernel.rpc.calls import result_type, service_of
from wuu_kernel.rpc.router import serves
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller
from wuu_kernel.services.gate import VERSION, Gate, check_required


class RegistryService(HostService):
    @serves
    async def call(self, request: api.CallService, caller: Caller) -> Any:
        name = request.service
        if name in self.host.services:
            gate = Gate(self.host.router, caller)
            method = f"{name}.{request.name}"
            return to_json(await gate.call(convert(request.params, gate.declared(method), method)))
        version = check_required(caller, name)
        plugins = (await self.workspace(request.path, caller)).plugins
        binding = caller.generation.candidate.binding if caller.generation else {}
        provider, spec = plugins.catalog(binding).services.get(name, (None, None))
        if provider is None or spec is None or version not in (None, spec.version):
            wanted = f"{name} v{version}" if version else name
            raise ServiceUnavailable(f"No active plugin provides the service {wanted}.")
        return await provider.call(Serve(name, request.name, request.params, caller.origin))

    @serves
    async def introspect(
        self, request: api.Introspect, caller: Caller
    ) -> tuple[api.ServiceEntry, ...]:
        generations = (await self.workspace(request.path, caller)).plugins.generations.values()

        def entry(spec: ServiceSpec, plugin: str | None, number: int | None) -> api.ServiceEntry:
            users = (each.plugin for each in generations if spec.name in each.declaration.requires)
            return api.ServiceEntry(spec, plugin, number, tuple(users))

        return (
            *(entry(self._describe(name), None, None) for name in self.host.services),
            *(
                entry(spec, each.plugin, each.number)
                for each in generations
                for spec in each.declaration.services
            ),
        )

    @serves
    async def redeclare(self, request: Redeclare, caller: Caller) -> None:
        assert caller.generation
        workspace = await self.workspace("", caller)
        workspace.plugins.redeclare(caller.generation, request.declaration)
        if caller.generation.state == "active":
            await workspace.observers.subscribe(caller.generation.plugin, caller.generation)

    def _describe(self, service: str) -> ServiceSpec:
        methods = tuple(
            MethodSpec(
                method.rpartition(".")[2],
                inspect.cleandoc(declared.__doc__ or ""),
                schema_of(declared),
                schema_of(result_type(declared)),
            )
            for method, declared in self.host.router.calls.items()
            if service_of(method) == service
        )
        return ServiceSpec(service, VERSION, methods)
