"""The service registry: the one way in which plugins reach each other, and the host."""

import inspect
from typing import Any

import msgspec

from wuu_kernel import limits
from wuu_kernel.api import catalog as api
from wuu_kernel.api.guest import Serve
from wuu_kernel.api.hooks import Published
from wuu_kernel.api.management import EventPublished
from wuu_kernel.api.plugin import Publish, Redeclare
from wuu_kernel.errors import (
    Disconnected,
    Forbidden,
    InvalidRequest,
    PluginError,
    ServiceUnavailable,
    WuuError,
)
from wuu_kernel.guest.functions import schema_of, to_json
from wuu_kernel.guest.services import convert
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.plugins.schemas import mismatch
from wuu_kernel.records.plugins import MethodSpec, ServiceSpec
from wuu_kernel.rpc.calls import result_type, service_of
from wuu_kernel.rpc.router import serves
from wuu_kernel.scrubbing import Scrubber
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
        return await _serve(
            provider, spec, Serve(name, request.name, request.params, caller.origin)
        )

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
        try:
            await workspace.plugins.redeclare(caller.generation, request.declaration)
        except WuuError as error:
            caller.generation.complain(str(error))
            raise
        self.host.watchers.changed(workspace.root)
        if caller.generation.state == "active" and not caller.generation.candidate.binding:
            await workspace.observers.subscribe(caller.generation.plugin, caller.generation)

    @serves
    async def publish(self, request: Publish, caller: Caller) -> None:
        assert caller.generation
        if caller.generation.state == "unseen":
            raise Forbidden("An event cannot be published during setup. Use ctx.spawn.")
        event = Scrubber().record(Published(f"{caller.plugin}/{request.name}", request.data))
        size = len(msgspec.json.encode(event))
        limits.check("The event", size, limits.STORED_VALUE_BYTES, "bytes")
        workspace = await self.workspace("", caller)
        workspace.observers.publish(event, caller.generation.candidate.binding)
        self.host.watchers.tell(EventPublished(workspace.root, event.name, event.data))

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


async def _serve(provider: Generation, service: ServiceSpec, call: Serve) -> Any:
    """Both ways are checked against the provider's schemas. A bundled one checks its own types."""
    name, checked = f"{service.name}.{call.name}", provider.candidate.trust != "bundled"
    method = next((each for each in service.methods if each.name == call.name), None)
    if method is None:
        raise InvalidRequest(f"The service {service.name} has no method {call.name!r}.")
    if checked and (problem := mismatch(_as_sent(call.params), method.parameters)):
        raise InvalidRequest(f"Wrong arguments for {name}: {problem}.")
    try:
        result = await provider.call(call)
    except Disconnected as error:
        raise ServiceUnavailable(f"The call to {name} was cut off. {error}") from None
    if checked and (problem := mismatch(_as_sent(result), method.result)):
        problem = f'Plugin "{provider.plugin}" answered {name} against its schema: {problem}.'
        provider.complain(problem)
        raise PluginError(problem)
    return result


def _as_sent(value: Any) -> Any:
    """An inline plugin's values may hold tuples, which JSON Schema does not take for arrays."""
    return msgspec.json.decode(msgspec.json.encode(value))
