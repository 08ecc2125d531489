"""JSON Schemas that plugins declare, checked by the host. None is ever fetched."""

from typing import Any

from wuu_kernel.errors import PluginError


def check_schema(schema: dict[str, Any], what: str) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise PluginError(f"{what} is no valid JSON Schema: {error.message[:300]}.") from None


def mismatch(value: Any, schema: dict[str, Any]) -> str | None:
    """How a value departs from a schema, if it does."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        error = best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(value))
    except (Unresolvable, RecursionError) as fault:
        return f"its schema cannot be followed ({type(fault).__name__})"
    return f"{error.message[:300]} at {error.json_path}" if error else None
