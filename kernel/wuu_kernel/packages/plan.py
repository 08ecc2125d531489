"""The activation plan: which packages run, in what order, and why the others do not."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from wuu_kernel.packages.package import Package
from wuu_kernel.records.plugins import PluginState


@dataclass
class Plan:
    """`held` gives a state and a reason for each package that is not in `order`.

    `replaced` maps a plugin to the one that stands in for it.
    """

    order: list[str] = field(default_factory=list)
    held: dict[str, tuple[PluginState, str]] = field(default_factory=dict)
    replaced: dict[str, str] = field(default_factory=dict)
    warnings: dict[str, list[str]] = field(default_factory=dict)


def make_plan(
    packages: Mapping[str, Package], is_enabled: Callable[[Package], bool], safe_mode: bool
) -> Plan:
    plan = Plan()
    wanted: dict[str, Package] = {}
    for id, package in sorted(packages.items()):
        if safe_mode and package.kind != "bundled":
            plan.held[id] = "disabled", "Safe mode runs no third-party plugin."
        elif not is_enabled(package):
            plan.held[id] = "disabled", ""
        elif package.trust is None and not package.problem:
            plan.held[id] = "untrusted", f"Review it with: wuu plugin trust {id}"
        else:
            wanted[id] = package

    def hold(id: str, state: PluginState, reason: str) -> None:
        wanted.pop(id, None)
        plan.held[id] = state, reason

    # Even a replacement that cannot run keeps the other off: it may be there to contain it.
    for id, package in list(wanted.items()):
        for other in package.manifest.replaces if id in wanted else ():
            if other in wanted:
                plan.replaced[other] = id
                hold(other, "inactive", f'Plugin "{id}" replaces it.')
    for id, package in list(wanted.items()):
        if package.problem:
            hold(id, "invalid", package.problem)
    for id, package in list(wanted.items()):
        if other := next((each for each in package.manifest.breaks if each in wanted), ""):
            hold(id, "invalid", f'Plugin "{id}" breaks "{other}". Disable one of them.')

    def needs(id: str) -> list[str]:
        return [plan.replaced.get(each, each) for each in packages[id].manifest.requires]

    while cycle := _cycle({id: needs(id) for id in wanted}):
        for id in cycle:
            hold(id, "invalid", f"These plugins require each other: {' -> '.join(cycle)}.")
    while lacking := [(id, each) for id in wanted for each in needs(id) if each not in wanted]:
        for id, other in lacking:
            step = f"See: wuu plugin inspect {other}" if other in packages else "Install it first."
            if plan.held.get(other) == ("disabled", ""):
                step = f"Enable it with: wuu plugin enable {other}"
            hold(id, "inactive", f'Plugin "{id}" needs plugin "{other}". {step}')

    # Bundled plugins go first, so that a third party's clash with one is the third party's fault.
    waiting = sorted(wanted, key=lambda id: (wanted[id].kind != "bundled", id))
    while waiting:
        plan.order.append(next(id for id in waiting if set(needs(id)) <= set(plan.order)))
        waiting.remove(plan.order[-1])
    for id, package in wanted.items():
        for other in wanted.keys() & package.manifest.conflicts:
            for each in (id, other):
                plan.warnings.setdefault(each, []).append(f'"{id}" conflicts with "{other}".')
    return plan


def _cycle(graph: dict[str, list[str]]) -> list[str]:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
