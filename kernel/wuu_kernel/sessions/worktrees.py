"""Git worktrees, for sessions whose changes should stay apart from the workspace."""

import subprocess
from pathlib import Path

from wuu_kernel.errors import InvalidRequest


def add(source: str, folder: Path) -> None:
    """Check out the last commit of `source` into `folder`, on a branch named after the folder."""
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if problem := _git(source, "worktree", "add", "-b", f"wuu/{folder.name}", str(folder), "HEAD"):
        raise InvalidRequest(f"A worktree needs a git repository with a commit. {problem}")


def remove(workspace: str, folder: Path) -> None:
    """Git keeps a worktree with uncommitted changes, and a branch with unmerged commits."""
    _git(workspace, "worktree", "remove", str(folder))
    _git(workspace, "branch", "-d", f"wuu/{folder.name}")


def _git(folder: str, *arguments: str) -> str | None:
    """Returns what went wrong, if anything."""
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments], capture_output=True, text=True, errors="replace"
        )
    except OSError as error:
        return f"git could not be run: {error}"
    return done.stderr.strip() if done.returncode else None
