"""Dispatch of declared calls to the methods that serve them."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, Protocol, TypeVar, get_type_hints

from wuu_kernel.errors import UnknownMethod
from wuu_kernel.rpc.calls import Call, R

F = TypeVar("F", bound=Callable[..., Any])


def serves(method: F) -> F:
    """Mark a method as the handler of the call that its `request` parameter is annotated with."""
    method.serves = True  # type: ignore[attr-defined]
    return method


class Endpoint(Protocol):
    """What a `Peer` hands incoming calls to."""

    def declared(self, method: str) -> type[Call[Any]]: ...

    async def call(self, request: Call[R]) -> R: ...

    def notify(self, request: Call[None]) -> None: ...


class Router:
    """The `@serves` methods of some objects. `extra` arguments go to the handler as they are."""

    def __init__(self, *servers: object) -> None:
        self.calls: dict[str, type[Call[Any]]] = {}
        self._handlers: dict[str, Callable[..., Any]] = {}
        for server in servers:
            for name, declared in _routes(type(server)):  # type: ignore[arg-type]
                self.calls[declared.method] = declared
                self._handlers[declared.method] = getattr(server, name)

    def declared(self, method: str) -> type[Call[Any]]:
        if method not in self.calls:
            raise UnknownMethod(f"There is no method {method!r}.")
        return self.calls[method]

    async def call(self, request: Call[R], *extra: Any) -> R:
        self.declared(request.method)
        result = self._handlers[request.method](request, *extra)
        return await result if inspect.isawaitable(result) else result  # type: ignore[no-any-return]

    def notify(self, request: Call[None], *extra: Any) -> None:
        """Notifications are served at once, which keeps them in order, so by plain functions."""
        result = self._handlers[request.method](request, *extra)
        if inspect.iscoroutine(result):
            result.close()
            raise UnknownMethod(f"{request.method} is a request, so it needs an id.")


@cache
def _routes(server: type) -> list[tuple[str, type[Call[Any]]]]:
    return [
        (name, get_type_hints(member)["request"])
        for name, member in inspect.getmembers(server, lambda member: hasattr(member, "serves"))
    ]
