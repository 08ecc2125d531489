"""The user's side of the `settings` service. A secret can be written, and never read back."""

from typing import Any, Literal

from msgspec import UNSET, UnsetType

from wuu_kernel.records.base import Record
from wuu_kernel.records.manifest import Setting
from wuu_kernel.rpc.calls import Call
from wuu_kernel.settings import Budgets

Layer = Literal["default", "user", "workspace", "user_here"]
"""Who gave a value. `workspace` is its own file; `user_here` is the user, for that workspace."""


class SettingValue(Record, frozen=True):
    """A secret's `value` says only whether one is in use. One for another address is `withheld`."""

    name: str
    setting: Setting
    value: Any
    layer: Layer
    withheld: bool


class DescribeSettings(Call[tuple[SettingValue, ...]], frozen=True):
    """A plugin's declared settings, with the values that hold in this workspace."""

    method = "settings.describe"
    only_for = "user"
    plugin: str
    path: str = ""


class SetSetting(Call[None], frozen=True):
    """Give a declared setting a value, or take it back with None. `scope` defaults to its own.

    For a secret with `sent_to`, `address` is the one that the user saw. If another holds by now,
    the secret is refused.
    """

    method = "settings.set"
    only_for = "user"
    plugin: str
    name: str
    value: Any
    scope: Literal["user", "workspace"] | None = None
    address: str | None = None
    path: str = ""


class Preferences(Record, frozen=True):
    model: str | None
    aliases: dict[str, str]
    driver: str
    budgets: Budgets


class UpdatePreferences(Call[Preferences], frozen=True):
    """Change the given ones of the settings that belong to no plugin, and return them all."""

    method = "settings.preferences"
    only_for = "user"
    model: str | UnsetType | None = UNSET
    aliases: dict[str, str] | UnsetType = UNSET
    driver: str | UnsetType = UNSET
    budgets: Budgets | UnsetType = UNSET
