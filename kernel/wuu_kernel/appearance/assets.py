"""The files of a package that pages load: its module, and its themes' style sheets."""

import hashlib
from dataclasses import dataclass

from wuu_kernel.errors import PluginError
from wuu_kernel.packages.manifest import inside
from wuu_kernel.packages.package import Package


@dataclass(frozen=True)
class Asset:
    hash: str
    text: str


def read_assets(package: Package) -> dict[str, Asset]:
    """They are kept in memory, so a page gets exactly what was trusted. This blocks."""
    from wuu_kernel.packages.snapshots import verify

    assert package.folder
    assets = {}
    for name in package.manifest.page_files:
        try:
            data = (package.folder / inside(name)).read_bytes()
            assets[name] = Asset(hashlib.sha256(data).hexdigest(), data.decode("utf-8-sig"))
        except (OSError, UnicodeError) as error:
            raise PluginError(f"{name} cannot be read as UTF-8 text: {error}") from None
    if package.kind != "bundled":
        verify(package.folder)
    return assets
