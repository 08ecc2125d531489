"""The plugins that ship with the application. They are part of it, so nothing is hashed."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from wuu_kernel.errors import InvalidRequest
from wuu_kernel.guest.guest import Setup
from wuu_kernel.packages.manifest import MANIFEST_FILE, parse_manifest
from wuu_kernel.packages.package import Package
from wuu_kernel.records.manifest import Manifest

SOURCE = "bundled"


def bundled_packages(folder: Path | None, builtin: Mapping[str, Setup]) -> Iterator[Package]:
    for id, setup in builtin.items():
        manifest = Manifest(id, description=setup.__doc__ or "")
        yield Package(manifest, "bundled", SOURCE, id, trust="bundled", setup=setup)
    for path in sorted(folder.glob(f"*/{MANIFEST_FILE}")) if folder else ():
        if path.parent.name not in builtin:
            yield _read(path.parent)


def _read(folder: Path) -> Package:
    try:
        manifest = parse_manifest(lambda name: (folder / name).read_bytes(), str(folder))
    except (InvalidRequest, OSError) as error:
        return Package(Manifest(folder.name), "bundled", SOURCE, folder.name, problem=str(error))
    return Package(manifest, "bundled", SOURCE, manifest.id, trust="bundled", folder=folder)
