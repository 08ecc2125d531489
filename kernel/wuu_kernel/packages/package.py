"""A plugin that a workspace could run."""

from dataclasses import dataclass
from pathlib import Path

from wuu_kernel.guest.guest import Setup
from wuu_kernel.records.manifest import Manifest
from wuu_kernel.records.plugins import PackageKind, Trust


@dataclass(frozen=True)
class Package:
    """`trust` is None until the user grants it, and only then is there a `folder` to run from.

    `space` names its storage, data folders and secrets. `path` is where the files of a workspace
    or pip plugin are. `problem` says why it cannot run. The application's own bring their `setup`.
    """

    manifest: Manifest
    kind: PackageKind
    source: str
    space: str
    hash: str = ""
    trust: Trust | None = None
    folder: Path | None = None
    path: Path | None = None
    problem: str = ""
    setup: Setup | None = None

    @property
    def id(self) -> str:
        return self.manifest.id
