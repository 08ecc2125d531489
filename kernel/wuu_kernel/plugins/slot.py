"""One package's place in a workspace: what was last tried there, and how that went."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from wuu_kernel.errors import WuuError
from wuu_kernel.packages.package import Package
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.plugins.report import Report

Version = tuple[object, ...]

FIRST_RESTART_SECONDS = 0.25
LAST_RESTART_SECONDS = 60.0
RESTARTS = 10


@dataclass
class Slot:
    """`tried` is the version that was last attempted, and `running` the one that was admitted.

    `unfit_in` is the line-up that an attempt did not fit into; a later one may have room for it.
    """

    report: Report = field(default_factory=Report)
    tried: Version | None = None
    running: Version | None = None
    attempt: asyncio.Task[Generation | WuuError] | None = None
    error: str = ""
    unfit_in: int | None = None
    crashes: int = 0
    started: float = 0.0
    restart: asyncio.Task[None] | None = None

    def fail(self, problem: str) -> None:
        self.report.note(problem)
        self.error = next(reversed(self.report.diagnostics))

    def restart_delay(self, now: float) -> float | None:
        """Count a crash. None means that it has crashed too often in a row to try again."""
        if self.started and now - self.started > LAST_RESTART_SECONDS:
            self.crashes = 0
        self.started = 0.0
        self.crashes += 1
        if self.crashes > RESTARTS:
            return None
        return min(FIRST_RESTART_SECONDS * 2.0 ** (self.crashes - 1), LAST_RESTART_SECONDS)

    async def abandon(self) -> None:
        """Give up the attempt and the restart that may be under way."""
        attempt, self.attempt = self.attempt, None
        if self.restart:
            self.restart.cancel()
            self.restart = None
        if attempt:
            attempt.cancel()
            await asyncio.wait([attempt])
            if not attempt.cancelled() and isinstance(prepared := attempt.result(), Generation):
                await prepared.retire(0)


def version_of(package: Package, options: dict[str, Any]) -> Version:
    """All that needs a new generation when it changes, which settings that apply live do not."""
    declared = package.manifest.contributes.settings
    fixed = {
        name: value
        for name, value in options.items()
        if name not in declared or declared[name].apply == "restart"
    }
    return package.hash, package.trust, package.space, fixed
