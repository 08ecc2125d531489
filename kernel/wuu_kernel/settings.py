"""The user's settings, from `settings.json` in wuu's home folder."""

import json
from pathlib import Path
from typing import Annotated, Any

import msgspec

from wuu_kernel.errors import InvalidRequest
from wuu_kernel.records.base import Sparse

Positive = Annotated[int, msgspec.Meta(ge=1)]


class Budgets(Sparse, frozen=True, forbid_unknown_fields=True):
    steps_per_turn: Positive = 100
    unattended_tokens_per_day: Positive = 2_000_000


class PluginSettings(Sparse, frozen=True, forbid_unknown_fields=True):
    enabled: bool | None = None
    options: dict[str, Any] = {}


class Settings(Sparse, frozen=True, forbid_unknown_fields=True):
    model: str | None = None
    aliases: dict[str, str] = {}
    driver: str = "default"
    budgets: Budgets = Budgets()
    plugins: dict[str, PluginSettings] = {}


def load_settings(home: Path) -> Settings:
    path = home / "settings.json"
    try:
        return msgspec.convert(json.loads(path.read_bytes()), Settings)
    except FileNotFoundError:
        return Settings()
    except (ValueError, OSError) as error:
        raise InvalidRequest(f"The settings in {path} are not valid: {error}") from None
