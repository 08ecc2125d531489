"""Which file a path means, so that a turn stays with its notebook and not with a name."""

import os
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

from wuu_kernel.records.sessions import Binding

_KEPT_RENAMES = 10_000


class Places:
    """A notebook is known by its real path. A contents manager knows it by a name under `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._names = {Path(os.path.realpath(root)): Path()}
        self._renames: deque[tuple[float, str, str]] = deque(maxlen=_KEPT_RENAMES)

    def identify(self, path: str) -> str:
        """The real path. A link that leads out of the root is remembered as the way there."""
        spelled = Path(os.path.normpath(self._root / path))
        real = os.path.realpath(spelled)
        if real != str(spelled) and spelled.is_relative_to(self._root):
            for step in (spelled, *spelled.parents):
                if step.is_relative_to(self._root) and step.is_symlink():
                    self._names[Path(os.path.realpath(step))] = step.relative_to(self._root)
        return real

    def name(self, real: str) -> str | None:
        for step in (Path(real), *Path(real).parents):
            if step in self._names:
                name = self._names[step] / Path(real).relative_to(step)
                if os.path.realpath(self._root / name) == real:
                    return name.as_posix()
        return None

    def renamed(self, old: str, new: str) -> Callable[[str], str]:
        """Returns what the rename makes of any real path."""
        self._renames.append((time.time(), old, new))
        return partial(_moved, old, new)

    def follow(self, real: str, since: float | None) -> str:
        """Earlier renames do not count: `Untitled.ipynb` names one notebook after another."""
        for moment, old, new in self._renames:
            if since is not None and moment >= since:
                real = _moved(old, new, real)
        return real

    def follow_binding(self, binding: Binding) -> str | None:
        if "notebook" not in binding:
            return None
        since = float(binding["since"]) if "since" in binding else None
        return self.follow(self.identify(binding["notebook"]), since)


def _moved(old: str, new: str, path: str) -> str:
    return new + path[len(old) :] if path == old or path.startswith(old + os.sep) else path
