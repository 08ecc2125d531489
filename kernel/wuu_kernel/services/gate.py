"""Every call to the host passes here: it is checked against the caller's authority, then routed."""

from dataclasses import dataclass
from typing import Any

from wuu_kernel.errors import Forbidden, UnknownMethod
from wuu_kernel.rpc.calls import Call, R, service_of
from wuu_kernel.rpc.router import Router
from wuu_kernel.services.caller import Caller

VERSION = 1

# These reach only what is a plugin's own, so it needs no declaration for them.
_IMPLICIT = ("execution", "plugin", "storage", "settings")


def check_required(caller: Caller, service: str) -> int | None:
    """For a plugin, declaring is the only source of authority. Returns the version it declared."""
    generation = caller.generation
    if generation is None:
        return None
    saves_on_exit = generation.state == "closing" and service == "storage"
    if generation.state in ("down", "closing", "closed") and not saves_on_exit:
        raise generation.stale()
    if service in _IMPLICIT:
        return VERSION
    if generation.state == "unseen":
        raise Forbidden(f"The service {service} cannot be called during setup. Use ctx.spawn.")
    if service not in generation.declaration.requires:
        raise Forbidden(
            f'Plugin "{generation.plugin}" did not declare that it needs the service {service}. '
            f'Add ctx.require("{service}", VERSION) to its setup.'
        )
    return generation.declaration.requires[service]


@dataclass(frozen=True)
class Gate:
    """The host as one caller sees it. `extra` holds the methods of that connection alone."""

    router: Router
    caller: Caller
    extra: Router | None = None

    def declared(self, method: str) -> type[Call[Any]]:
        return self._router_of(method).declared(method)

    async def call(self, request: Call[R]) -> R:
        self._check(request)
        return await self._router_of(request.method).call(request, self.caller)

    def notify(self, request: Call[None]) -> None:
        if request.method not in self._router_of(request.method).calls:
            raise UnknownMethod(f"There is no method {request.method!r}.")
        # Live text is authorised by its execution id, and is too frequent to check twice.
        if self.caller.read_only or request.method != "execution.update":
            self._check(request)
        self._router_of(request.method).notify(request, self.caller)

    def _router_of(self, method: str) -> Router:
        return self.extra if self.extra and method in self.extra.calls else self.router

    def _check(self, request: Call[Any]) -> None:
        caller = self.caller
        if request.only_for not in (None, caller.origin.kind):
            raise Forbidden(f"{request.method} is only for {request.only_for}s.")
        if caller.read_only and not request.read_only:
            raise Forbidden(f"You may only read on this server, so {request.method} is refused.")
        if request.method != "registry.call":  # That one checks the service that it names.
            check_required(caller, service_of(request.method))
