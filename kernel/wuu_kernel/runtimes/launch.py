"""How a manifest's command becomes a process, and the only variables that it inherits."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wuu_kernel.errors import PluginError
from wuu_kernel.runtimes.trees import ProcessTree

INHERITED = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TEMP|TMP|LANG|LC_\w+|TZ"
    r"|SYSTEMROOT|WINDIR|COMSPEC|PATHEXT|USERPROFILE|USERNAME|APPDATA|LOCALAPPDATA"
)


@dataclass(frozen=True)
class Launch:
    """With no `args`, the command is a line for the shell. It runs in `cwd`, or else `package`."""

    package: Path
    workspace: str
    command: str
    args: Sequence[str] | None
    env: Mapping[str, str] = field(default_factory=dict)
    pass_env: Sequence[str] = ()
    cwd: str | None = None

    async def start(self) -> ProcessTree:
        starting = asyncio.ensure_future(asyncio.to_thread(self._start))
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            starting.add_done_callback(_kill_unwanted)
            raise

    def _start(self) -> ProcessTree:
        own = {
            "WUU_PLUGIN": str(self.package),
            "WUU_WORKSPACE": self.workspace,
            "WUU_PYTHON": sys.executable,
        }

        def expand(text: str) -> str:
            return re.sub(r"\$\{(\w+)\}", lambda found: own.get(found[1], found[0]), text)

        env = {
            name: value
            for name, value in os.environ.items()
            if INHERITED.fullmatch(name) or name in self.pass_env
        }
        env |= own | {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}
        env |= {name: expand(value) for name, value in self.env.items()}
        # A shell line reads these as variables, so no path is ever pasted into one.
        argv: str | list[str] = self.command
        if self.args is not None:
            argv = [self._find(expand(self.command), env), *map(expand, self.args)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            cwd = self.cwd or self.package
            return ProcessTree(argv, shell=self.args is None, cwd=cwd, env=env, **pipes)
        except (OSError, ValueError) as error:
            raise PluginError(f"The command {self.command} cannot be started: {error}") from None

    def _find(self, command: str, env: Mapping[str, str]) -> str:
        if re.search(r"[\\/]", command):
            return str(self.package / command.replace("\\", "/"))
        if found := shutil.which(command, path=env.get("PATH")):
            return found
        raise PluginError(f"The command {command} is not on the PATH. Install it first.")


def _kill_unwanted(starting: asyncio.Future[ProcessTree]) -> None:
    if not starting.cancelled() and starting.exception() is None:
        starting.result().kill()
