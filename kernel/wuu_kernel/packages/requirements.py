"""Whether this Python has what a manifest asks for."""

import importlib.util
import shlex
import sys

from wuu_kernel.errors import InvalidRequest, PluginError
from wuu_kernel.records.manifest import Manifest

DISTRIBUTION = "wuu-jupyter"


def check_requirements(manifest: Manifest) -> None:
    """A plugin with its own `runtime.command` has its own environment, which is its own affair."""
    what = f'Plugin "{manifest.id}"'
    minimum = manifest.minimum_wuu_version
    if minimum and _is_missing(what, wanted := f"{DISTRIBUTION}>={minimum}"):
        raise PluginError(f"{what} needs wuu {minimum} or newer. Upgrade with: {_install(wanted)}")
    missing = [each for each in manifest.python_dependencies if _is_missing(what, each)]
    if missing and not (manifest.runtime and manifest.runtime.command):
        raise PluginError(f"{what} needs {', '.join(missing)}. Run: {_install(*missing)}")


def _is_missing(what: str, text: str) -> bool:
    from importlib import metadata

    from packaging.requirements import Requirement

    try:
        requirement = Requirement(text)
        if requirement.marker and not requirement.marker.evaluate():
            return False
        version = metadata.version(requirement.name)
    except ValueError:
        raise InvalidRequest(f"{what} asks for {text!r}, which is no valid requirement.") from None
    except metadata.PackageNotFoundError:
        return True
    return not requirement.specifier.contains(version, prereleases=True)


def _install(*requirements: str) -> str:
    if importlib.util.find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *requirements])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, *requirements])
