"""A plugin's options: its declared settings, filled from the layers that may give them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wuu_kernel.errors import InvalidRequest
from wuu_kernel.records.manifest import Setting

_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "boolean": ((bool,), "true or false"),
    "string": ((str,), "text"),
    "secret": ((str,), "text"),
    "enum": ((str,), "text"),
    "number": ((int, float), "a number"),
    "integer": ((int,), "a whole number"),
}


@dataclass
class Options:
    """`problem` is a mistake of the user's. `ignored` says what a workspace asked for in vain."""

    values: dict[str, Any]
    from_workspace: bool = False
    problem: str = ""
    ignored: list[str] = field(default_factory=list)


def check_value(name: str, setting: Setting, value: Any) -> None:
    """The message never holds the value, which may be a secret."""
    kinds, wanted = _TYPES[setting.type]
    if setting.enum and value not in setting.enum:
        wanted = f"one of: {', '.join(setting.enum)}"
    elif type(value) not in kinds:
        pass
    elif setting.minimum is not None and value < setting.minimum:
        wanted = f"at least {setting.minimum:g}"
    elif setting.maximum is not None and value > setting.maximum:
        wanted = f"at most {setting.maximum:g}"
    else:
        return
    raise InvalidRequest(f'The setting "{name}" must be {wanted}.')


def resolve(
    declared: Mapping[str, Setting],
    user: Mapping[str, Any],
    workspace: Mapping[str, Any],
    user_here: Mapping[str, Any],
) -> Options:
    """Later layers win. The user's undeclared options pass untouched; a workspace's never do."""
    options = Options({name: setting.default for name, setting in declared.items()} | dict(user))
    for name, value in workspace.items():
        try:
            if name not in declared or declared[name].scope != "workspace":
                raise InvalidRequest(f'A workspace cannot set "{name}".')
            check_value(name, declared[name], value)
        except InvalidRequest as error:
            options.ignored.append(f"{error} Its value in .wuu/settings.json is ignored.")
        else:
            options.values[name] = value
            options.from_workspace = True
    options.values |= user_here
    for name, setting in declared.items():
        try:
            if options.values[name] is None:
                options.values[name] = setting.default
            else:
                check_value(name, setting, options.values[name])
        except InvalidRequest as error:
            options.problem = f"{error} Mend it in settings.json."
    return options
