"""A plugin's options: its declared settings, filled from the layers that may give them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from wuu_kernel.api.settings import Layer
from wuu_kernel.errors import InvalidRequest
from wuu_kernel.records.manifest import Setting

_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "boolean": ((bool,), "true or false"),
    "string": ((str,), "text"),
    "url": ((str,), "an address such as https://HOST/PATH, with no password or query in it"),
    "secret": ((str,), "text"),
    "enum": ((str,), "text"),
    "number": ((int, float), "a number"),
    "integer": ((int,), "a whole number"),
}


@dataclass
class Options:
    """`problem` is a mistake of the user's. `ignored` says what a workspace asked for in vain.

    `layers` says who gave each value. `withheld` are the secrets whose address has changed.
    """

    values: dict[str, Any]
    from_workspace: bool = False
    problem: str = ""
    ignored: list[str] = field(default_factory=list)
    layers: dict[str, Layer] = field(default_factory=dict)
    withheld: set[str] = field(default_factory=set)


def check_value(name: str, setting: Setting, value: Any) -> None:
    """The message never holds the value, which may be a secret."""
    kinds, wanted = _TYPES[setting.type]
    if setting.enum and value not in setting.enum:
        wanted = f"one of: {', '.join(setting.enum)}"
    elif type(value) not in kinds or (setting.type == "url" and not _is_address(value)):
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
    options.layers = dict.fromkeys(user, "user")
    for name, value in workspace.items():
        try:
            if name not in declared or declared[name].scope != "workspace":
                raise InvalidRequest(f'A workspace cannot set "{name}".')
            check_value(name, declared[name], value)
        except InvalidRequest as error:
            options.ignored.append(f"{error} Its value in .wuu/settings.json is ignored.")
        else:
            options.values[name] = value
            options.layers[name] = "workspace"
            options.from_workspace = True
    options.values |= user_here
    options.layers |= dict.fromkeys(user_here, "user_here")
    for name, setting in declared.items():
        try:
            if options.values[name] is None:
                options.values[name] = setting.default
            else:
                check_value(name, setting, options.values[name])
        except InvalidRequest as error:
            options.problem = f"{error} Mend it in settings.json."
    return options


def withhold(options: Options, declared: Mapping[str, Setting], entered: Mapping[str, str]) -> None:
    """Take out each secret that was `entered` for another address than it would now go to."""
    for name, setting in declared.items():
        address = options.values[setting.sent_to] if setting.sent_to else None
        if setting.sent_to and options.values[name] and entered.get(name) != address:
            options.values[name] = None
            options.withheld.add(name)
            options.ignored.append(
                f'The secret "{name}" is not used, because it was not entered for the address '
                f'that "{setting.sent_to}" now holds. Enter it again in Settings.'
            )


def _is_address(text: str) -> bool:
    """Anyone who may read sees this value, so it must hold no credentials."""
    try:
        parts = urlsplit(text)
        reachable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    plain = text.isprintable() and not set(text) & set(" \\?#") and "@" not in parts.netloc
    return bool(reachable) and plain
