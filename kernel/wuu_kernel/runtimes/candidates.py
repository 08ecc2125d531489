"""From a trusted package to a candidate, in the runtime that its manifest asks for."""

import asyncio
import importlib
import os
import sys
from pathlib import Path

from wuu_kernel.clock import Clock
from wuu_kernel.packages.options import Options
from wuu_kernel.packages.package import Package
from wuu_kernel.plugins.generation import Candidate, Runtime
from wuu_kernel.plugins.report import Report
from wuu_kernel.runtimes.inline import InlineRuntime, loading
from wuu_kernel.runtimes.modules import Modules, setup_of


async def candidate_for(
    package: Package, options: Options, workspace: str, clock: Clock, report: Report
) -> Candidate:
    assert package.trust
    manifest, folder, declared = package.manifest, package.folder, None
    if folder and package.kind != "bundled":
        from wuu_kernel.packages.snapshots import verify

        await asyncio.to_thread(verify, folder)
    if folder and (manifest.tools or manifest.hooks):
        from wuu_kernel.runtimes.declared import DeclaredWork

        declared = DeclaredWork(manifest, folder, workspace, report)
    return Candidate(
        package.id,
        _runtime(package, workspace, clock, report),
        package.trust,
        options.values,
        package=package,
        declared=declared,
        report=report,
        workspace_gave_options=options.from_workspace,
    )


def _runtime(package: Package, workspace: str, clock: Clock, report: Report) -> Runtime:
    spec, folder = package.manifest.runtime, package.folder
    if spec is None or folder is None:
        return InlineRuntime(package.setup or (lambda ctx: None), clock)
    entry = folder / spec.entry
    if spec.kind == "inline" and package.kind == "bundled":
        name = ".".join((*folder.parts[-2:], *Path(spec.entry).with_suffix("").parts))
        module = name.removesuffix(".__init__")
        return InlineRuntime(loading(lambda: setup_of(importlib.import_module(module))), clock)
    if spec.kind == "inline":
        modules = Modules(entry)
        return InlineRuntime(loading(modules.load), clock, modules.unload)

    from wuu_kernel.runtimes.launch import Launch
    from wuu_kernel.runtimes.process import ProcessRuntime

    if spec.command:
        launch = Launch(folder, workspace, spec.command, spec.args, spec.env, spec.pass_env)
    else:
        # -P keeps the workspace, which nobody has trusted, off the import path.
        args = ("-P", "-m", "wuu_kernel.runtimes.child", str(entry))
        env = _search_paths() | spec.env
        launch = Launch(folder, workspace, sys.executable, args, env, spec.pass_env, workspace)
    return ProcessRuntime(package.id, launch, spec.patience, report)


def _search_paths() -> dict[str, str]:
    """Where this Python finds its packages. A relative entry would lead into the workspace."""
    return {
        name: os.pathsep.join(filter(os.path.isabs, os.environ[name].split(os.pathsep)))
        for name in ("PYTHONPATH", "PYTHONUSERBASE", "LD_LIBRARY_PATH")
        if name in os.environ
    }
