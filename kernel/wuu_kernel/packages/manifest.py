"""Reads a manifest, and checks all that can be checked without running the plugin."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from msgspec import inspect
from msgspec.structs import asdict, replace

from wuu_kernel import limits
from wuu_kernel.appearance.checks import ui_problems
from wuu_kernel.errors import InvalidRequest
from wuu_kernel.jsonfiles import as_record, parse_object
from wuu_kernel.packages.options import check_value
from wuu_kernel.records.manifest import Manifest, RuntimeSpec, Setting

MANIFEST_FILE = "plugin.json"

# These take place within a turn, and so have a model to ask.
_MODEL_EVENTS = ("PreToolUse", "PermissionRequest", "PostToolUse", "PreCompact", "Stop")
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def parse_manifest(read: Callable[[str], bytes], where: str) -> Manifest:
    """`read` gives a file of the package by its name. `where` names the package in errors."""
    what = f"The {MANIFEST_FILE} of {where}"
    found = parse_object(read(MANIFEST_FILE), what)
    for field in ("hooks", "mcp_servers", "mcpServers"):
        if isinstance(name := found.get(field), str):
            included = parse_object(read(inside(name)), f"The {name} of {where}")
            found[field] = included.get("hooks" if field == "hooks" else "mcpServers", included)
    if isinstance(found.get("skills"), str):
        found["skills"] = [found["skills"]]
    if isinstance(hooks := found.get("hooks"), dict):
        found["hooks"] = {event: _ungroup(entries) for event, entries in hooks.items()}
    manifest = as_record(_snake_case(found, _shape()), Manifest, what)
    for problem in _problems(manifest):
        raise InvalidRequest(f"{what} is not valid: {problem}.")
    return manifest


def with_files(manifest: Manifest, sizes: Mapping[str, int]) -> Manifest:
    """Check the paths that a manifest names. An `__init__.py` needs no word to be its code."""

    def size_of(path: str) -> int:
        if inside(path) not in sizes:
            raise InvalidRequest(f'Plugin "{manifest.id}" names the file {path}, which it lacks.')
        return sizes[inside(path)]

    runtime = manifest.runtime or (RuntimeSpec() if RuntimeSpec().entry in sizes else None)
    if runtime and runtime.command is None:
        size_of(runtime.entry)
        runtime = replace(runtime, entry=inside(runtime.entry))
    for name in manifest.page_files:
        limits.check(f"The file {name}", size_of(name), limits.DESKTOP_MODULE_BYTES, "bytes")
    for skill in manifest.skills:
        inside(skill)
    commands = [tool.command for tool in manifest.tools] + [runtime and runtime.command]
    for command in commands:
        # A bare name is looked up on the PATH, and an absolute one is shown at the trust prompt.
        if command and re.search(r"[\\/]", command) and not re.match(r"/|\$|[A-Za-z]:", command):
            size_of(command)
    return replace(manifest, runtime=runtime)


def inside(path: str) -> str:
    """A path within a package, with forward slashes. Raises for one that leads out of it."""
    parts = [part for part in re.split(r"[\\/]", path) if part not in ("", ".")]
    if path.startswith(("/", "\\")) or ".." in parts or re.search(r"[:\0]", path):
        raise InvalidRequest(f"The path {path!r} leaves the package.")
    return "/".join(parts)


def check_id(id: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9]([\w.-]{0,126}[\w-])?", id, re.ASCII) or _DEVICES.fullmatch(
        id
    ):
        raise InvalidRequest(
            f"{id!r} cannot be a plugin's id. Use a portable folder name of up to 128 ASCII "
            "letters, digits, '_', '-' and '.'."
        )


def _problems(manifest: Manifest) -> Iterator[str]:
    check_id(manifest.id)
    runtime = manifest.runtime
    if runtime and runtime.kind == "inline" and runtime.command:
        yield "an inline runtime has no command"
    if runtime and runtime.command is None and not runtime.entry.endswith(".py"):
        yield "runtime.entry must be a .py file; for another language give runtime.command"
    if manifest.id in (*manifest.requires, *manifest.breaks, *manifest.replaces):
        yield "it requires, breaks or replaces itself"
    limits.check("The manifest", len(manifest.tools), limits.TOOLS_PER_PLUGIN, "tools")
    yield from _repeated("tools", (tool.name for tool in manifest.tools))
    for field, entries in asdict(manifest.contributes).items():
        if isinstance(entries, tuple):
            yield from _repeated(field, (entry.id for entry in entries))
    for command in manifest.contributes.commands:
        if (command.kind == "prompt_template") != bool(command.prompt):
            yield f'the command "{command.id}" needs both a prompt and the kind prompt_template'
    for event, hooks in manifest.hooks.items():
        for hook in hooks:
            if not (hook.command if hook.type == "command" else hook.prompt):
                yield f"a {event} hook has no {hook.type}"
            if hook.type == "prompt" and event not in _MODEL_EVENTS:
                yield f"a prompt hook works only for {', '.join(_MODEL_EVENTS)}"
    settings = manifest.contributes.settings
    urls = [name for name, setting in settings.items() if setting.type == "url"]
    for name, setting in settings.items():
        yield from _setting_problems(name, setting)
        if setting.sent_to and (setting.type != "secret" or setting.sent_to not in urls):
            yield f'"{name}" has sent_to, so it must be a secret and name a setting of type url'
    yield from ui_problems(manifest.contributes)


def _setting_problems(name: str, setting: Setting) -> Iterator[str]:
    if (setting.type == "enum") != bool(setting.enum):
        yield f'the setting "{name}" needs both the type enum and its values'
    if setting.type == "secret" and (setting.default is not None or setting.scope != "user"):
        yield f'the secret "{name}" can have no default, and only the scope user'
    low, high = setting.minimum, setting.maximum
    if (low, high) != (None, None) and setting.type not in ("number", "integer"):
        yield f'the setting "{name}" is no number, so it has no range'
    if low is not None and high is not None and low > high:
        yield f'the minimum of "{name}" is above its maximum'
    if setting.default is not None:
        try:
            check_value(name, setting, setting.default)
        except InvalidRequest as error:
            yield f"a default is wrong. {error}".rstrip(".")


def _repeated(field: str, names: Iterable[str]) -> Iterator[str]:
    return (f'"{name}" is in {field} twice' for name, count in Counter(names).items() if count > 1)


def _ungroup(entries: Any) -> Any:
    """Hooks may be grouped under one matcher: `{"matcher": ..., "hooks": [...]}`."""
    if not isinstance(entries, list):
        return entries
    flat = []
    for entry in entries:
        if isinstance(entry, dict) and isinstance(group := entry.get("hooks"), list):
            shared = {key: value for key, value in entry.items() if key != "hooks"}
            flat += [shared | hook if isinstance(hook, dict) else hook for hook in group]
        else:
            flat.append(entry)
    return flat


@cache
def _shape() -> inspect.Type:
    return inspect.type_info(Manifest)


def _snake_case(node: Any, shape: inspect.Type) -> Any:
    """Rename camelCase fields, and leave alone the keys that the author chose."""
    match node, shape:
        case _, inspect.UnionType():
            return _snake_case(node, shape.types[0])
        case dict(), inspect.StructType():
            fields = {field.name: field.type for field in shape.fields}
            renamed = {}
            for key, value in node.items():
                name = re.sub(r"(?<=[a-z])[A-Z]", lambda upper: f"_{upper[0].lower()}", key)
                if name not in fields or name in renamed or (name != key and name in node):
                    renamed[key] = value
                else:
                    renamed[name] = _snake_case(value, fields[name])
            return renamed
        case dict(), inspect.DictType():
            return {key: _snake_case(value, shape.value_type) for key, value in node.items()}
        case list(), inspect.CollectionType():
            return [_snake_case(item, shape.item_type) for item in node]
    return node
