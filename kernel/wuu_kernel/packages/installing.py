"""The user's decisions about packages. Each gives the package to try, and how to keep it.

These block, so call them in a thread.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wuu_kernel.api.management import InstallPlugin, Offer, TrustPlugin
from wuu_kernel.errors import Forbidden, InvalidRequest, PluginError, RequestConflict
from wuu_kernel.jsonfiles import editing
from wuu_kernel.packages import snapshots, sources
from wuu_kernel.packages.contents import Contents, opened
from wuu_kernel.packages.discovery import granted
from wuu_kernel.packages.ledger import LEDGER_FILE, Grant, Ledger, space_of
from wuu_kernel.packages.library import Library, Survey
from wuu_kernel.packages.package import Package
from wuu_kernel.packages.places import WORKSPACE_PLUGINS
from wuu_kernel.packages.requirements import check_requirements
from wuu_kernel.settings import SECRETS_FILE, SETTINGS_FILE, Secrets, Settings


@dataclass(frozen=True)
class Decision:
    package: Package
    keep: Callable[[], None]

    def applied_to(self, survey: Survey) -> Survey:
        return replace(survey, packages=survey.packages | {self.package.id: self.package})


def preview(survey: Survey, source: str) -> Offer:
    source = sources.identify(source, Path(survey.root))
    with sources.fetched(source) as contents:
        return _offer(survey, source, contents)


def review(package: Package) -> Offer:
    _check_third_party(package, "needs no trust")
    if package.problem and not package.hash:
        raise PluginError(package.problem)
    return Offer(package.manifest, package.source, package.hash, package.trust is not None)


def install(library: Library, survey: Survey, request: InstallPlugin) -> Decision:
    source = sources.identify(request.source, Path(survey.root))
    with sources.fetched(source) as contents:
        offer = _offer(survey, source, contents)
        id, old = offer.manifest.id, survey.ledger.installed.get(offer.manifest.id)
        kept = old.trust if old and offer.trusted and request.scope == "user" else None
        if (trust := request.trust or kept) is None:
            raise Forbidden(f'Plugin "{id}" from {source} needs your trust before it is installed.')
        snapshot = snapshots.take(library.snapshots, contents, request.hash)
    if request.scope == "user":
        grant = Grant(source, request.hash, trust, old.space if old else space_of(id, source))
        return _decision(library, survey, granted(id, "installed", grant, library.snapshots))

    target = Path(survey.root, WORKSPACE_PLUGINS, id)
    if id in survey.packages or target.exists():
        raise RequestConflict(f'There already is a plugin "{id}" here. Remove that one first.')
    grant = Grant(str(target), request.hash, trust, space_of(id, str(target)))
    decision = _decision(library, survey, granted(id, "workspace", grant, library.snapshots))

    def copy_and_keep() -> None:
        with opened(snapshot) as copied:
            copied.digest(copy_to=target)
        decision.keep()

    return Decision(decision.package, copy_and_keep)


def trust(library: Library, survey: Survey, package: Package, request: TrustPlugin) -> Decision:
    review(package)
    if request.hash != package.hash:
        raise RequestConflict(f'Plugin "{package.id}" has changed since you saw it. Look again.')
    if package.path:
        with opened(package.path, package.id if package.kind == "pip" else None) as contents:
            snapshots.take(library.snapshots, contents, request.hash)
    grant = Grant(package.source, request.hash, request.trust, package.space)
    return _decision(library, survey, granted(package.id, package.kind, grant, library.snapshots))


def trust_selection(library: Library, survey: Survey, hash: str) -> None:
    if hash != survey.selection_hash:
        raise RequestConflict("The workspace's settings have changed since you saw them.")
    with editing(library.home / LEDGER_FILE, Ledger) as ledger:
        ledger.setdefault("selections", {})[survey.root] = hash


def uninstall(library: Library, survey: Survey, package: Package) -> None:
    _check_third_party(package, f"cannot be removed. Try: wuu plugin disable {package.id}")
    with editing(library.home / LEDGER_FILE, Ledger) as ledger:
        _grants(ledger, survey.root, package).pop(package.id, None)
        ledger["uninstalled"] = sorted({*ledger.get("uninstalled", ()), package.id})
    if package.space in survey.secrets.plugins:
        with editing(library.home / SECRETS_FILE, Secrets) as secrets:
            secrets["plugins"].pop(package.space, None)
    if package.kind == "installed" and not survey.is_enabled(package):
        # Or it would be off when it is installed again.
        with editing(library.home / SETTINGS_FILE, Settings) as settings:
            for layer in (settings, *settings.get("workspaces", {}).values()):
                layer.get("plugins", {}).get(package.id, {}).pop("enabled", None)
    _tidy(library, survey, package)


def _offer(survey: Survey, source: str, contents: Contents) -> Offer:
    manifest = contents.manifest()
    check_requirements(manifest)
    for other in survey.packages.values():
        same = other.id.casefold() == manifest.id.casefold()
        if same and (other.kind in ("bundled", "pip") or other.id != manifest.id):
            raise Forbidden(
                f'The id "{other.id}" belongs to a {other.kind} plugin. Give yours another id, '
                f'and to stand in for that one, add "replaces": ["{other.id}"].'
            )
    old = survey.ledger.installed.get(manifest.id)
    elsewhere = old.source if old and old.source != source else None
    return Offer(manifest, source, contents.digest(), bool(old) and not elsewhere, elsewhere)


def _decision(library: Library, survey: Survey, package: Package) -> Decision:
    if package.problem:
        raise PluginError(package.problem)

    def keep() -> None:
        with editing(library.home / LEDGER_FILE, Ledger) as ledger:
            grant = {name: getattr(package, name) for name in Grant.__struct_fields__}
            _grants(ledger, survey.root, package)[package.id] = grant
        _tidy(library, survey, package)

    return Decision(package, keep)


def _grants(ledger: dict[str, Any], root: str, package: Package) -> Any:
    if package.kind == "workspace":
        return ledger.setdefault("workspaces", {}).setdefault(root, {})
    return ledger.setdefault(package.kind, {})


def _tidy(library: Library, survey: Survey, package: Package) -> None:
    if (old := survey.packages.get(package.id)) and old.folder:
        snapshots.release(old.folder)
    in_use = {each.hash for each in (package, *survey.packages.values())}
    snapshots.collect(library.snapshots, in_use | survey.ledger.hashes())


def _check_third_party(package: Package, otherwise: str) -> None:
    if package.kind == "bundled":
        raise InvalidRequest(f'Plugin "{package.id}" is part of wuu, so it {otherwise}.')
