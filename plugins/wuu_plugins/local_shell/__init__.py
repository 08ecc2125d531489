"""The default `workspace.shell`: this machine's shell, with the user's authority."""

import shutil
import sys
from typing import Any

from wuu_kernel.sdk import Context

if sys.platform == "win32":
    SHELL = ("powershell", "-NoProfile", "-NonInteractive", "-Command")
else:
    SHELL = (shutil.which("bash") or "/bin/sh", "-c", "--")


def setup(ctx: Context) -> None:
    processes = ctx.require("processes", 1)

    async def run(command: str, folder: str, timeout: float, execution: str = "") -> Any:
        """Run a command. Gives its `output`, and its `status`, which is null after a time-out."""
        return await processes.call(
            "run", argv=[*SHELL, command], folder=folder, timeout=timeout, execution=execution
        )

    ctx.provide("workspace.shell", 1, run)
    if sys.platform == "win32":
        ctx.prompt("rules", "Here run_shell runs PowerShell, not bash.")
