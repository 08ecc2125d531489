"""The user's settings, from `settings.json` in wuu's home folder, and what a workspace may add."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from wuu_kernel.errors import InvalidRequest
from wuu_kernel.jsonfiles import as_record, read_object
from wuu_kernel.records.manifest import Strict

SETTINGS_FILE = "settings.json"
SECRETS_FILE = "secrets.json"
WORKSPACE_FILE = ".wuu/settings.json"

Positive = Annotated[int, msgspec.Meta(ge=1)]


class Budgets(Strict, frozen=True, omit_defaults=False):
    steps_per_turn: Positive = 100
    unattended_tokens_per_day: Positive = 2_000_000


class PluginSettings(Strict, frozen=True):
    enabled: bool | None = None
    options: dict[str, Any] = {}


class WorkspaceSettings(Strict, frozen=True):
    plugins: dict[str, PluginSettings] = {}


class Settings(Strict, frozen=True):
    """`workspaces` holds the user's own choices for single workspaces, by their folders."""

    model: str | None = None
    aliases: dict[str, str] = {}
    driver: str = "default"
    budgets: Budgets = Budgets()
    plugins: dict[str, PluginSettings] = {}
    workspaces: dict[str, WorkspaceSettings] = {}


class Secrets(Strict, frozen=True):
    """By a plugin's space, then by the name of the setting.

    `addresses` holds what a secret's `sent_to` setting said when the secret was entered.
    """

    plugins: dict[str, dict[str, str]] = {}
    addresses: dict[str, dict[str, str]] = {}


def plugin_entry(settings: dict[str, Any], id: str, workspace: str | None) -> Any:
    """A plugin's part of the settings as JSON, for one workspace or for all, made if need be."""
    if workspace:
        settings = settings.setdefault("workspaces", {}).setdefault(workspace, {})
    return settings.setdefault("plugins", {}).setdefault(id, {})


def load_workspace_settings(root: Path) -> tuple[WorkspaceSettings, list[str]]:
    """What the workspace's own file asks for, and what is wrong with it. Anyone may have written
    it, so nothing in it is fatal."""
    path = root / WORKSPACE_FILE
    try:
        found = read_object(path) or {}
        plugins = {"plugins": found.pop("plugins", {})}
        refused = [f'{path}: a workspace cannot set "{key}", so it is ignored.' for key in found]
        return as_record(plugins, WorkspaceSettings, str(path)), refused
    except InvalidRequest as error:
        return WorkspaceSettings(), [str(error)]
