"""A plugin's handles on services: those of other plugins, and its own storage."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

import msgspec

from wuu_kernel.api.catalog import CallService
from wuu_kernel.api.plugin import GetValue, ListValues, PutValue, Scope, Stored
from wuu_kernel.errors import InvalidRequest, RequestConflict
from wuu_kernel.guest.functions import to_json
from wuu_kernel.rpc.calls import Link

T = TypeVar("T")


class Service:
    """A required service. Each call finds its current provider, so upgrades go unnoticed."""

    def __init__(self, name: str, link: Link) -> None:
        self.name = name
        self._link = link

    @overload
    async def call(self, method: str, /, **params: Any) -> Any: ...
    @overload
    async def call(self, method: str, returns: type[T], /, **params: Any) -> T: ...
    async def call(self, method: str, returns: Any = Any, /, **params: Any) -> Any:
        result = await self._link.call(CallService(self.name, method, to_json(params)))
        return convert(result, returns, f"The answer of {self.name}.{method}")


class Storage:
    """The plugin's own JSON values, for the workspace or for the user. They outlive upgrades."""

    def __init__(self, link: Link, scope: Scope) -> None:
        self._link = link
        self._scope = scope

    async def get(self, key: str) -> Stored:
        return await self._link.call(GetValue(key, self._scope))

    async def list(self, prefix: str = "") -> tuple[Stored, ...]:
        return await self._link.call(ListValues(prefix, self._scope))

    async def put(self, key: str, value: Any, *, if_version: int | None = None) -> Stored:
        """None deletes. With `if_version`, any other version raises `RequestConflict`."""
        return await self._link.call(PutValue(key, to_json(value), if_version, self._scope))

    async def update(self, key: str, change: Callable[[Any], Any]) -> Stored:
        """Replace a value with `change(value)`, again and again until nobody else interferes."""
        while True:
            stored = await self.get(key)
            try:
                return await self.put(key, change(stored.value), if_version=stored.version)
            except RequestConflict:
                continue


def convert(value: Any, kind: Any, what: str) -> Any:
    """A value as the given type, whether it came over a wire as JSON or inline as itself."""
    if kind is Any or type(value) is kind:
        return value
    try:
        return msgspec.convert(to_json(value), kind)
    except msgspec.ValidationError as error:
        raise InvalidRequest(f"{what} is not valid: {error}") from None
