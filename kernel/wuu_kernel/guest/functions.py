"""Plain typed functions as things that can be described in JSON Schema and called with JSON."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Annotated, Any, get_type_hints

import docstring_parser
import msgspec

from wuu_kernel.errors import InvalidRequest, PluginError
from wuu_kernel.records.plugins import MethodSpec


class TypedFunction:
    """Parameters annotated with the `injected` type are filled by the caller, not from JSON."""

    def __init__(self, function: Callable[..., Any], injected: type | None = None) -> None:
        self.function = function
        self.name: str = getattr(function, "__name__", repr(function))
        doc = docstring_parser.parse(inspect.getdoc(function) or "")
        self.description = (doc.description or "").strip()
        try:
            hints = get_type_hints(function, include_extras=True)
            described = {entry.arg_name: entry.description for entry in doc.params}
            self._injected = [name for name, hint in hints.items() if hint is injected]
            fields = [
                _field(parameter, hints.get(name, Any), described.get(name))
                for name, parameter in inspect.signature(function).parameters.items()
                if name not in self._injected
            ]
            self._parameters = msgspec.defstruct(
                self.name, fields, kw_only=True, forbid_unknown_fields=True
            )
            self.parameters = schema_of(self._parameters)
        except (TypeError, NameError) as error:
            raise PluginError(
                f"The parameters of {self.name}() cannot be given as JSON: {error}"
            ) from None
        self.returns = hints.get("return", Any)

    def spec(self) -> MethodSpec:
        try:
            result = schema_of(self.returns)
        except TypeError as error:
            raise PluginError(f"The result of {self.name}() cannot be JSON: {error}") from None
        return MethodSpec(self.name, self.description, self.parameters, result)

    def bind(self, arguments: Mapping[str, Any], injected: object = None) -> dict[str, Any]:
        """Check JSON arguments, and return the keyword arguments that they stand for."""
        try:
            checked = msgspec.convert(arguments, self._parameters, dec_hook=_from_json)
        except msgspec.ValidationError as error:
            raise InvalidRequest(f"Wrong arguments for {self.name}: {error}") from None
        given = {name: getattr(checked, name) for name in arguments}
        return given | dict.fromkeys(self._injected, injected)


async def run(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """Call a function of either kind. A blocking one gets a thread, so that it stalls nobody."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **keywords)
    result = await _in_own_thread(partial(function, *args, **keywords))
    return await result if inspect.isawaitable(result) else result


def schema_of(kind: Any) -> dict[str, Any]:
    """The JSON Schema of a type, with its outermost definition in place."""
    schema = msgspec.json.schema(kind, schema_hook=_model_schema)
    if "$ref" in schema:
        reference = schema["$ref"]
        name = reference.rpartition("/")[2]
        definitions = schema["$defs"]
        schema = dict(definitions[name])
        if reference.encode() not in msgspec.json.encode(definitions):
            del definitions[name]
        if definitions:
            schema["$defs"] = definitions
    return {key: value for key, value in schema.items() if key not in _NOISE}


def to_json(value: Any) -> Any:
    return msgspec.to_builtins(value, enc_hook=_unknown_to_json, str_keys=True)


_NOISE = ("title", "additionalProperties")


def _in_own_thread(work: Callable[[], Any]) -> asyncio.Future[Any]:
    """No thread can be stopped, so a few calls that hang would use up a pool, and block exit."""
    outcome: Future[Any] = Future()

    def attempt() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except StopIteration:  # asyncio drops this one, and its caller waits for good.
                outcome.set_exception(RuntimeError("The function raised StopIteration."))
            except BaseException as error:
                outcome.set_exception(error)

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=[attempt], name="wuu plugin", daemon=True).start()
    return asyncio.wrap_future(outcome)


def _field(parameter: inspect.Parameter, hint: Any, description: str | None) -> Any:
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise TypeError(f"{parameter} cannot be passed by name")
    if description:
        hint = Annotated[hint, msgspec.Meta(description=description)]
    if parameter.default is parameter.empty:
        return parameter.name, hint
    if isinstance(parameter.default, list | dict | set):
        return parameter.name, hint, msgspec.field(default_factory=parameter.default.copy)
    return parameter.name, hint, parameter.default


# The three hooks below let pydantic models and paths through, without importing pydantic.


def _model_schema(kind: type) -> dict[str, Any]:
    if hasattr(kind, "__fspath__"):
        return {"type": "string"}
    if not hasattr(kind, "model_json_schema"):
        raise NotImplementedError
    schema = kind.model_json_schema()
    return _inline(schema, schema.pop("$defs", {}), ())  # type: ignore[no-any-return]


def _inline(node: Any, definitions: dict[str, Any], within: tuple[str, ...]) -> Any:
    if isinstance(node, list):
        return [_inline(item, definitions, within) for item in node]
    if not isinstance(node, dict):
        return node
    if isinstance(node.get("$ref"), str):
        name = node["$ref"].rpartition("/")[2]
        return {} if name in within else _inline(definitions[name], definitions, (*within, name))
    return {key: _inline(value, definitions, within) for key, value in node.items()}


def _from_json(kind: type, value: Any) -> Any:
    return kind.model_validate(value) if hasattr(kind, "model_validate") else kind(value)


def _unknown_to_json(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    return value.tolist() if hasattr(value, "tolist") else str(value)
