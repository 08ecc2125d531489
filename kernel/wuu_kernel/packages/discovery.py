"""Reads third-party packages and matches them with the user's grants. It imports none of them."""

from dataclasses import replace
from pathlib import Path

from wuu_kernel.errors import InvalidRequest, WuuError
from wuu_kernel.packages import snapshots
from wuu_kernel.packages.contents import opened
from wuu_kernel.packages.ledger import Grant, space_of
from wuu_kernel.packages.package import Package
from wuu_kernel.packages.places import Place
from wuu_kernel.packages.requirements import check_requirements
from wuu_kernel.records.manifest import Manifest
from wuu_kernel.records.plugins import PackageKind


def granted(id: str, kind: PackageKind, grant: Grant, store: Path) -> Package:
    """The package in a grant's snapshot."""
    folder = store / grant.hash
    package = Package(
        Manifest(id), kind, grant.source, grant.space, grant.hash, grant.trust, folder
    )
    try:
        with opened(folder) as contents:
            manifest = contents.manifest()
        if manifest.id != id:
            raise InvalidRequest(f"Its snapshot in {folder} was changed. Install it again.")
        package = replace(package, manifest=manifest)
        check_requirements(manifest)
    except WuuError as error:
        return replace(package, problem=str(error))
    return package


def found_at(place: Place, kind: PackageKind, grants: dict[str, Grant], store: Path) -> Package:
    """A workspace's plugin is trusted by its hash, and pip's by the distribution that it is in."""
    try:
        if kind == "workspace" and place.path.is_symlink():
            raise InvalidRequest(f"{place.path} is a link. A package holds only plain files.")
        with opened(place.path, place.name if kind == "pip" else None) as contents:
            manifest, hash = contents.manifest(), contents.digest()
            grant = grants.get(manifest.id)
            if grant and grant.source == place.source and (kind == "pip" or grant.hash == hash):
                if not snapshots.is_intact(store / hash):
                    snapshots.take(store, contents, hash)
                current = Grant(grant.source, hash, grant.trust, grant.space)
                return replace(granted(manifest.id, kind, current, store), path=place.path)
    except WuuError as error:
        return Package(Manifest(place.name), kind, place.source, "", problem=str(error))
    space = space_of(manifest.id, place.source)
    return Package(manifest, kind, place.source, space, hash, path=place.path)
