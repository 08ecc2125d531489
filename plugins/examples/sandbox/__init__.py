"""Swaps the agent's shell for a bubblewrap sandbox.

Commands see the system's programs, this Python and the session's folder. They can write only to
that folder, and have no network. Options: `network` (true), and `readable` (more folders).
"""

import asyncio
import shutil
import sys
from pathlib import Path
from typing import Any

from wuu_kernel.sdk import Context, ToolError

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", sys.prefix, sys.base_prefix)


def setup(ctx: Context) -> None:
    processes = ctx.require("processes", 1)

    async def run(command: str, folder: str, timeout: float, execution: str = "") -> Any:
        """Run a command in the sandbox."""
        sandbox = await asyncio.to_thread(bubblewrap, ctx, Path(folder))
        argv = [*sandbox, "bash", "-c", "--", command]
        return await processes.call(
            "run", argv=argv, folder=folder, timeout=timeout, execution=execution
        )

    ctx.provide("workspace.shell", 1, run)


def bubblewrap(ctx: Context, folder: Path) -> list[str]:
    """Order matters: each mount covers the ones before it."""
    program = shutil.which("bwrap")
    if program is None:
        raise ToolError("The sandbox needs bwrap. Install the system package bubblewrap.")
    argv: list[object] = [program, "--unshare-all", "--die-with-parent", "--new-session"]
    argv += ["--cap-drop", "ALL"]
    if ctx.options.get("network") is True:
        argv += ["--share-net"]
    argv += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--setenv", "HOME", "/tmp"]
    for path in (*SYSTEM, *ctx.options.get("readable", ())):
        argv += ["--ro-bind-try", path, path]

    home = ctx.home.resolve()
    hide_home, show_folder = ["--tmpfs", home], ["--bind", folder, folder]
    # A worktree lies inside wuu's home, which may itself lie inside a workspace.
    argv += hide_home + show_folder if folder.is_relative_to(home) else show_folder + hide_home

    # What is written to these would later run outside the sandbox.
    for guarded in (ctx.workspace / ".git", folder / ".git", folder / ".wuu"):
        argv += ["--ro-bind-try", guarded, guarded]
    return [str(part) for part in (*argv, "--chdir", folder, "--")]
