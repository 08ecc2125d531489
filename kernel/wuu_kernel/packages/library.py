"""All that a host knows of plugins from disk. Its methods block, so call them in a thread."""

import hashlib
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from wuu_kernel import scrubbing
from wuu_kernel.errors import InvalidRequest
from wuu_kernel.guest.guest import Setup
from wuu_kernel.jsonfiles import read_record, stamp
from wuu_kernel.packages import places
from wuu_kernel.packages.bundled import bundled_packages
from wuu_kernel.packages.ledger import LEDGER_FILE, SNAPSHOTS, Ledger
from wuu_kernel.packages.options import Options, resolve, withhold
from wuu_kernel.packages.package import Package
from wuu_kernel.packages.plan import Plan, make_plan
from wuu_kernel.settings import (
    SECRETS_FILE,
    SETTINGS_FILE,
    WORKSPACE_FILE,
    PluginSettings,
    Secrets,
    Settings,
    WorkspaceSettings,
    load_workspace_settings,
)

T = TypeVar("T")

_NO_CHOICE = PluginSettings()


@dataclass(frozen=True)
class Survey:
    """One workspace's packages and settings at one moment. `supplied` is from its own file."""

    root: str
    packages: dict[str, Package] = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)
    supplied: WorkspaceSettings = field(default_factory=WorkspaceSettings)
    secrets: Secrets = field(default_factory=Secrets)
    ledger: Ledger = field(default_factory=Ledger)
    safe_mode: bool = False
    notes: tuple[str, ...] = ()

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.packages, self.is_enabled, self.safe_mode)

    @cached_property
    def selection(self) -> dict[str, bool]:
        """What the workspace's file turns on and off. It counts only once the user trusts it."""
        chosen = self.supplied.plugins.items()
        return {id: each.enabled for id, each in sorted(chosen) if each.enabled is not None}

    @property
    def selection_hash(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self.selection)).hexdigest()

    @property
    def selection_is_trusted(self) -> bool:
        return self.ledger.selections.get(self.root) == self.selection_hash

    def is_enabled(self, package: Package) -> bool:
        choices = (
            self._here(package.id).enabled,
            self.selection.get(package.id) if self.selection_is_trusted else None,
            self.settings.plugins.get(package.id, _NO_CHOICE).enabled,
        )
        default = package.manifest.default_enabled
        return next((choice for choice in choices if choice is not None), default)

    def options(self, package: Package, *, use_workspace: bool = True) -> Options:
        declared, id = package.manifest.contributes.settings, package.id
        secrets = self.secrets.plugins.get(package.space, {})
        options = resolve(
            declared,
            self.settings.plugins.get(id, _NO_CHOICE).options | secrets,
            self.supplied.plugins.get(id, _NO_CHOICE).options if use_workspace else {},
            self._here(id).options,
        )
        for name, value in options.values.items():
            is_secret = name in secrets or (name in declared and declared[name].type == "secret")
            if is_secret and isinstance(value, str):
                scrubbing.remember(value, f"{id}.{name}")
        withhold(options, declared, self.secrets.addresses.get(package.space, {}))
        return options

    def _here(self, id: str) -> PluginSettings:
        here = self.settings.workspaces.get(self.root, WorkspaceSettings())
        return here.plugins.get(id, _NO_CHOICE)


class Library:
    """A file in the home folder that stops being valid keeps its last good content."""

    def __init__(
        self, home: Path, bundled: Path | None, builtin: Mapping[str, Setup], safe_mode: bool
    ) -> None:
        self.home = home
        self.snapshots = home / SNAPSHOTS
        self.settings = Settings()
        self._safe_mode = safe_mode
        self._bundled_folder = bundled
        self._builtin = builtin
        self._secrets = Secrets()
        self._ledger = Ledger()
        self._problems: dict[str, str] = {}
        self._lock = threading.Lock()

    def load(self) -> None:
        """Raises if the settings are not valid: without them, limits that the user set would go."""
        self.reload()
        if SETTINGS_FILE in self._problems and not self._safe_mode:
            raise InvalidRequest(self._problems[SETTINGS_FILE])

    def reload(self) -> None:
        with self._lock:
            self.settings = self._read(SETTINGS_FILE, self.settings)
            self._secrets = self._read(SECRETS_FILE, self._secrets)
            self._ledger = self._read(LEDGER_FILE, self._ledger)
            # Those of plugins that do not run are in the same file, which a tool may print.
            for space, secrets in self._secrets.plugins.items():
                for name, value in secrets.items():
                    scrubbing.remember(value, f"{space.partition('@')[0]}.{name}")

    def stamp(self, root: str) -> object:
        """Differs whenever a new survey could."""
        files = (self.home / name for name in (SETTINGS_FILE, SECRETS_FILE, LEDGER_FILE))
        return (
            *map(stamp, (*files, Path(root, WORKSPACE_FILE))),
            places.tree_stamp(Path(root, places.WORKSPACE_PLUGINS)),
        )

    def survey(self, root: str) -> Survey:
        self.reload()
        supplied, notes = load_workspace_settings(Path(root))
        ledger = self._ledger
        packages: dict[str, Package] = {}
        for package in (*self._bundled, *self._third_party(root, ledger)):
            first = packages.setdefault(package.id.casefold(), package)
            if first is not package:
                notes.append(
                    f'{package.source} is ignored: the id "{package.id}" belongs to the '
                    f"{first.kind} plugin. Give it another id."
                )
        return Survey(
            root,
            {package.id: package for package in packages.values()},
            self.settings,
            WorkspaceSettings() if self._safe_mode else supplied,
            self._secrets,
            ledger,
            self._safe_mode,
            (*self._problems.values(), *notes),
        )

    @cached_property
    def _bundled(self) -> list[Package]:
        return list(bundled_packages(self._bundled_folder, self._builtin))

    def _third_party(self, root: str, ledger: Ledger) -> Iterator[Package]:
        from_pip, from_workspace = list(places.pip_places()), places.workspace_places(Path(root))
        if not (ledger.installed or from_pip or from_workspace):
            return
        from wuu_kernel.packages.discovery import found_at, granted

        for id, grant in ledger.installed.items():
            yield granted(id, "installed", grant, self.snapshots)
        for place in from_pip:
            yield found_at(place, "pip", ledger.pip, self.snapshots)
        for place in from_workspace:
            yield found_at(place, "workspace", ledger.workspaces.get(root, {}), self.snapshots)

    def _read(self, name: str, last: T) -> T:
        try:
            # An editor empties a file just before it writes the new text.
            found = read_record(self.home / name, type(last), blank=last)
        except InvalidRequest as error:
            self._problems[name] = str(error)
            return last
        self._problems.pop(name, None)
        return found
