"""A plugin's `plugin.json`. It is data: reading one runs nothing."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from wuu_kernel.records.base import Sparse

Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=128)]
Line = Annotated[str, Meta(max_length=200)]
Prose = Annotated[str, Meta(max_length=4000)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Major = Annotated[int, Meta(ge=1)]


class Strict(Sparse, frozen=True, forbid_unknown_fields=True):
    """Written by people, so a misspelt field is an error."""


class RuntimeSpec(Strict, frozen=True):
    """Where the plugin's code runs: the Python file `entry`, or any `command` that speaks the wire.

    A process gets `env`, and those of the host's variables that `pass_env` names. It has `timeout`
    seconds to set up, and is restarted when it answers nothing for as long. A tool call may take
    any time, unless `timeout` is given.
    """

    kind: Literal["process", "inline"] = "process"
    entry: str = "__init__.py"
    protocol: Literal["wuu-plugin-v1"] = "wuu-plugin-v1"
    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    pass_env: tuple[str, ...] = ()
    timeout: Seconds | None = None

    @property
    def patience(self) -> float:
        return self.timeout or 30.0


class CommandTool(Strict, frozen=True):
    """A tool that is one command a call: arguments as JSON on stdin, the result on stdout."""

    name: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
    description: Prose
    command: str
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    parameters: dict[str, Any] = {}
    timeout: Seconds = 30.0
    read_only: bool = False
    repeatable: bool = False
    destructive: bool = False
    capability: str = ""


HookEvent = Literal[
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PreCompact",
    "Stop",
    "SessionStart",
    "SessionEnd",
    "ChildSessionStart",
    "ChildSessionEnd",
]


class ManifestHook(Strict, frozen=True):
    """A `command` (a shell line, unless it has `args`), or a `prompt` that the model answers.

    `matcher` is tool names as glob patterns, with `|` between them.
    """

    type: Literal["command", "prompt"] = "command"
    matcher: str = "*"
    command: str = ""
    args: tuple[str, ...] | None = None
    env: dict[str, str] = {}
    prompt: str = ""
    timeout: Seconds = 30.0
    priority: int = 0


class Setting(Strict, frozen=True):
    """A workspace may give a value only if `scope` says so. `restart` sets the plugin up anew.

    A secret that is `sent_to` a `url` setting reaches the plugin only while that setting has the
    value that it had when the secret was entered.
    """

    type: Literal["boolean", "string", "url", "number", "integer", "enum", "secret"]
    title: Line = ""
    description: Prose = ""
    default: bool | int | float | str | None = None
    enum: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    scope: Literal["user", "workspace"] = "user"
    apply: Literal["live", "restart"] = "live"
    sent_to: Name | None = None


class CommandSpec(Strict, frozen=True):
    """Something that a person invokes. A template's `$ARGUMENTS` stands for what they typed."""

    id: Name
    title: Line = ""
    description: Prose = ""
    kind: Literal["prompt_template", "runtime_action"] = "runtime_action"
    prompt: str = ""


class Theme(Strict, frozen=True):
    """A value is one string, or one each for `light` and `dark`.

    `css` names a style sheet, which applies while the theme is chosen.
    """

    id: Name
    name: Line
    base: Literal["light", "dark"]
    tokens: dict[str, str | dict[Literal["light", "dark"], str]] = {}
    syntax: dict[str, str | dict[Literal["light", "dark"], str]] = {}
    css: str | None = None


class Placement(Strict, frozen=True):
    """A contribution to a Slot, Surface or Presenter. `key` narrows it, as to one capability."""

    id: Name
    target: Line
    mode: Literal["append", "wrap", "replace"] | None = None
    title: Line = ""
    order: int = 0
    priority: int = 0
    key: Line | None = None


class ViewEntry(Strict, frozen=True):
    """A way to open a View."""

    id: Name
    view: Name
    title: Line
    description: Prose = ""
    icon: str = ""
    order: int = 0


class Contributes(Strict, frozen=True):
    settings: dict[Name, Setting] = {}
    commands: tuple[CommandSpec, ...] = ()
    themes: tuple[Theme, ...] = ()
    slots: tuple[Placement, ...] = ()
    surfaces: tuple[Placement, ...] = ()
    presenters: tuple[Placement, ...] = ()
    navigation: tuple[ViewEntry, ...] = ()
    workspace_tools: tuple[ViewEntry, ...] = ()
    settings_pages: tuple[ViewEntry, ...] = ()


class Desktop(Strict, frozen=True):
    """The module that pages run, and the `services` that it may call."""

    entry: str
    services: dict[str, Major] = {}


class Manifest(Strict, frozen=True):
    """`requires`, `breaks`, `conflicts` and `replaces` hold plugin ids.

    `provides` and `required_services` are optional. Where they are given, the code must agree.
    """

    id: Name
    schema_version: Literal[1] = 1
    name: Line = ""
    version: Line = "0"
    description: Prose = ""
    icon: str = ""
    author: Line = ""
    license: Line = ""
    homepage: Prose = ""
    default_enabled: bool = True
    minimum_wuu_version: Line | None = None
    runtime: RuntimeSpec | None = None
    python_dependencies: tuple[str, ...] = ()
    requires: tuple[Name, ...] = ()
    breaks: tuple[Name, ...] = ()
    conflicts: tuple[Name, ...] = ()
    replaces: tuple[Name, ...] = ()
    provides: dict[str, Major] | None = None
    required_services: dict[str, Major] | None = None
    requested_permissions: tuple[Line, ...] = ()
    tools: tuple[CommandTool, ...] = ()
    hooks: dict[HookEvent, tuple[ManifestHook, ...]] = {}
    skills: tuple[str, ...] = ()
    mcp_servers: dict[str, dict[str, Any]] = {}
    desktop: Desktop | None = None
    contributes: Contributes = Contributes()

    @property
    def page_files(self) -> list[str]:
        """Those that pages load: its module, and its themes' style sheets."""
        sheets = [theme.css for theme in self.contributes.themes if theme.css]
        return [self.desktop.entry, *sheets] if self.desktop else sheets
