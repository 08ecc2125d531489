"""Git worktrees, for sessions whose changes should stay apart from the workspace."""

import subprocess
from contextlib import suppress
from pathlib import Path

from wuu_kernel.errors import InvalidRequest


def add(source: str, folder: Path) -> None:
    """Check out the last commit of `source` into `folder`, on a branch named after the folder."""
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _git(source, "worktree", "add", "-b", f"wuu/{folder.name}", str(folder), "HEAD")


def remove(workspace: str, folder: Path) -> None:
    """A worktree with any changed or new file stays, and so does a branch with unmerged commits."""
    with suppress(InvalidRequest):
        if not _git(str(folder), "status", "--porcelain", "--ignored"):
            _git(workspace, "worktree", "remove", str(folder))
            _git(workspace, "branch", "-d", f"wuu/{folder.name}")


def _git(folder: str, *arguments: str) -> str:
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments], capture_output=True, text=True, errors="replace"
        )
    except OSError as error:
        raise InvalidRequest(f"A worktree needs git, which could not be run: {error}") from None
    if done.returncode:
        raise InvalidRequest(
            f"A worktree needs a git repository with a commit. {done.stderr.strip()}"
        )
    return done.stdout
