"""Finds the plugins that ship with the application."""

import importlib
from collections.abc import Mapping
from pathlib import Path

from wuu_kernel.clock import Clock
from wuu_kernel.guest.guest import Setup
from wuu_kernel.plugins.generation import Candidate, InlineRuntime
from wuu_kernel.settings import PluginSettings, Settings


def bundled_candidates(
    folder: Path | None, builtin: Mapping[str, Setup], settings: Settings, clock: Clock
) -> list[Candidate]:
    setups = dict(builtin)
    for manifest in sorted(folder.glob("*/plugin.json")) if folder else ():
        name = manifest.parent.name
        if settings.plugins.get(name, PluginSettings()).enabled is not False:
            setups[name] = importlib.import_module(f"{manifest.parent.parent.name}.{name}").setup
    return [
        Candidate(
            id,
            InlineRuntime(setup, clock),
            "bundled",
            settings.plugins.get(id, PluginSettings()).options,
        )
        for id, setup in setups.items()
    ]
