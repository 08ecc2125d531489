"""Writes the TypeScript types of the JSON-RPC API from its msgspec declarations."""

import json
from types import ModuleType
from typing import Any

from msgspec import inspect

from wuu_jupyter.notebooks import protocol as notebooks
from wuu_kernel import errors
from wuu_kernel.api import (
    catalog,
    client,
    commands,
    management,
    sessions,
    settings,
    turns,
    ui,
    usage,
    views,
)
from wuu_kernel.rpc.calls import Call, result_type

MODULES = (catalog, client, commands, management, sessions, settings, turns, ui, usage, views)


def wire_types() -> str:
    types = TypeScript()
    elsewhere = ("guest.", "plugin.", "page.")
    calls = [call for call in _calls(*MODULES) if not call.method.startswith(elsewhere)]
    told = [call for call in calls if call.method.startswith("client.")]
    requests = [types.request(call) for call in (*calls, *notebooks.FROM_TABS) if call not in told]
    served = [*map(types.request, notebooks.TO_TABS), types.request(ui.RehearseUi)]
    notifications = [f'  "{call.method}": {types.of(call)};' for call in told]
    codes = {
        name: kind.code
        for name, kind in vars(errors).items()
        if isinstance(kind, type) and issubclass(kind, errors.WuuError)
    }
    return "\n\n".join(
        [
            *types.interfaces.values(),
            _interface("Requests", requests),
            _interface("Notifications", notifications),
            _interface("Served", served),
            f"export const errorCodes = {json.dumps(codes, indent=2)} as const;\n",
        ]
    )


class TypeScript:
    """Spells Python types as they look in JSON, and collects an interface for each record."""

    def __init__(self) -> None:
        self.interfaces: dict[type, str] = {}

    def of(self, annotation: Any) -> str:
        return self._spell(inspect.type_info(annotation))

    def request(self, call: type[Call[Any]]) -> str:
        params, result = self.of(call), self.of(result_type(call))
        return f'  "{call.method}": {{ params: {params}; result: {result} }};'

    def _spell(self, info: inspect.Type) -> str:
        match info:
            case inspect.AnyType() | inspect.RawType():
                return "unknown"
            case inspect.NoneType():
                return "null"
            case inspect.BoolType():
                return "boolean"
            case inspect.IntType() | inspect.FloatType():
                return "number"
            case inspect.StrType() | inspect.BytesType():  # Bytes travel as base64.
                return "string"
            case inspect.Metadata():
                return self._spell(info.type)
            case inspect.LiteralType():
                return " | ".join(json.dumps(value) for value in info.values)
            case inspect.UnionType():
                return " | ".join(self._spell(member) for member in info.types)
            case inspect.CollectionType():
                return f"ReadonlyArray<{self._spell(info.item_type)}>"
            case inspect.TupleType():
                return f"readonly [{', '.join(self._spell(item) for item in info.item_types)}]"
            case inspect.DictType():
                return f"{{ readonly [key: string]: {self._spell(info.value_type)} }}"
            case inspect.StructType():
                self._declare(info)
                return info.cls.__name__
        raise TypeError(f"{info} has no TypeScript form yet. Add one to {__file__}.")

    def _declare(self, info: inspect.StructType) -> None:
        record = info.cls
        if record in self.interfaces:
            return
        if any(known.__name__ == record.__name__ for known in self.interfaces):
            raise TypeError(f"Two wire records are named {record.__name__}. Rename one.")
        self.interfaces[record] = ""  # A record may refer to itself.
        may_omit = record.__struct_config__.omit_defaults or issubclass(record, Call)
        members = [f"  readonly {info.tag_field}: {json.dumps(info.tag)};"] if info.tag else []
        for field in info.fields:
            mark = "?" if may_omit and not field.required else ""
            members.append(f"  readonly {field.encode_name}{mark}: {self._spell(field.type)};")
        self.interfaces[record] = _interface(record.__name__, members)


def _calls(*modules: ModuleType) -> list[type[Call[Any]]]:
    return [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Call)
        and value.__module__ == module.__name__
    ]


def _interface(name: str, members: list[str]) -> str:
    return "\n".join([f"export interface {name} {{", *members, "}"])
