"""A workspace's plugins as users see them."""

from wuu_kernel.api.management import Diagnostic, PluginDetails, PluginInfo, PluginList, Selection
from wuu_kernel.errors import NotFound
from wuu_kernel.packages.package import Package
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.plugins.slot import Slot
from wuu_kernel.records.plugins import PluginState
from wuu_kernel.workspaces import Workspace


def plugin_list(workspace: Workspace) -> PluginList:
    survey = workspace.supervisor.survey
    selection = Selection(survey.selection, survey.selection_hash, survey.selection_is_trusted)
    notes = list(survey.notes)
    if selection.enabled and not selection.trusted:
        notes.append(
            "The workspace's settings turn plugins on or off, which waits for your trust. "
            "Review it with: wuu plugin trust --selection"
        )
    plugins = tuple(_info(workspace, *entry) for entry in _entries(workspace))
    return PluginList(workspace.root, plugins, selection, survey.safe_mode, tuple(notes))


def plugin_details(workspace: Workspace, id: str) -> PluginDetails:
    for package, generation in _entries(workspace):
        if package.id == id:
            slot = _slot(workspace, package, generation)
            running = generation.declaration if generation and not generation.lost else None
            info = _info(workspace, package, generation)
            return PluginDetails(info, running, slot.report.log())
    raise unknown(id)


def package_of(workspace: Workspace, id: str) -> Package:
    if id not in workspace.supervisor.survey.packages:
        raise unknown(id)
    return workspace.supervisor.survey.packages[id]


def unknown(id: str) -> NotFound:
    return NotFound(f'There is no plugin "{id}". List them with: wuu plugin list')


def _entries(workspace: Workspace) -> list[tuple[Package, Generation | None]]:
    packages, generations = workspace.supervisor.survey.packages, workspace.plugins.generations
    return [
        *((package, generations.get(id)) for id, package in sorted(packages.items())),
        *(
            (each.candidate.package, each)
            for key, each in generations.items()
            if key not in packages and each.candidate.package
        ),
    ]


def _slot(workspace: Workspace, package: Package, generation: Generation | None) -> Slot:
    if package.kind == "cell" and generation:
        return Slot(generation.candidate.report)
    return workspace.supervisor.slots.get(package.id) or Slot()


def _info(workspace: Workspace, package: Package, generation: Generation | None) -> PluginInfo:
    supervisor, slot = workspace.supervisor, _slot(workspace, package, generation)
    running = generation if generation and generation.state == "active" else None
    package = (running and running.candidate.package) or package
    survey, manifest = supervisor.survey, package.manifest
    state: PluginState = "active" if running else "failed" if slot.error else "starting"
    state, reason = survey.plan.held.get(package.id, (state, slot.error))
    warnings = [*survey.plan.warnings.get(package.id, ()), *supervisor.options(package).ignored]
    if package.id in supervisor.providers and survey.options(package).from_workspace:
        warnings.append("It offers models, so its options in .wuu/settings.json are ignored.")
    noted = slot.report.diagnostics | dict.fromkeys(warnings, 1)
    return PluginInfo(
        id=package.id,
        state=state,
        reason=reason,
        name=manifest.name or package.id,
        version=manifest.version,
        description=manifest.description,
        kind=package.kind,
        source=package.source,
        hash=package.hash,
        trust=package.trust,
        generation=running.number if running else None,
        binding=generation.candidate.binding if generation else {},
        diagnostics=tuple(Diagnostic(*entry) for entry in noted.items()),
        manifest=manifest,
        views=running.declaration.views if running else (),
        commands=running.declaration.commands if running else (),
    )
