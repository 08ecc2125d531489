"""What went wrong with a plugin, and what its process wrote. Both are bounded."""

from wuu_kernel.limits import KIB
from wuu_kernel.scrubbing import Scrubber

DIAGNOSTICS = 50
DIAGNOSTIC_CHARACTERS = 2000
LOG_CHARACTERS = 64 * KIB


class Report:
    """`diagnostics` counts how often each message came. It outlives restarts of one version."""

    def __init__(self) -> None:
        self.diagnostics: dict[str, int] = {}
        self._log = ""

    def note(self, message: str) -> bool:
        """Returns whether it is news."""
        message = Scrubber().text(message)[:DIAGNOSTIC_CHARACTERS]
        self.diagnostics[message] = count = self.diagnostics.pop(message, 0) + 1
        if len(self.diagnostics) > DIAGNOSTICS:
            del self.diagnostics[next(iter(self.diagnostics))]
        return count == 1

    def write(self, text: str) -> None:
        self._log = (self._log + text)[-2 * LOG_CHARACTERS :]

    def log(self) -> str:
        """It is cut after scrubbing, so that it never begins in the middle of a secret."""
        return Scrubber().text(self._log)[-LOG_CHARACTERS:]
