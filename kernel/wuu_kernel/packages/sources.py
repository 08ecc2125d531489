"""Where a package comes from: a path, or a git URL with an optional `#branch` or `#tag`."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from wuu_kernel.errors import InvalidRequest
from wuu_kernel.packages.contents import Contents, opened
from wuu_kernel.packages.manifest import MANIFEST_FILE

CLONE_SECONDS = 120

_GIT = re.compile(r"(git\+)?(https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")


def identify(source: str, base: Path) -> str:
    """The one spelling of a source, which is what trust is tied to."""
    if _GIT.match(source):
        if re.match(r"(git\+)?https?://[^/]*@", source):
            raise InvalidRequest("Leave credentials out of the URL. Use git's credential helper.")
        return source.removeprefix("git+")
    try:
        path = (base / Path(source).expanduser()).resolve()
    except (OSError, ValueError, RuntimeError) as error:
        raise InvalidRequest(f"The path {source!r} cannot be used: {error}") from None
    return str(path.parent if path.name == MANIFEST_FILE else path)


@contextmanager
def fetched(source: str) -> Iterator[Contents]:
    if not _GIT.match(source):
        with opened(Path(source)) as contents:
            yield contents
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _clone(source, folder)
        with opened(Path(folder)) as contents:
            yield replace(contents, where=source)


def _clone(source: str, folder: str) -> None:
    url, _, ref = source.partition("#")
    options = ["--quiet", "--depth=1", *([f"--branch={ref}"] if ref else [])]
    try:
        subprocess.run(
            ["git", "-c", "core.autocrlf=false", "clone", *options, "--", url, folder],
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=CLONE_SECONDS,
            check=True,
        )
    except FileNotFoundError:
        raise InvalidRequest("Installing from a URL needs git, which is not on the PATH.") from None
    except subprocess.TimeoutExpired:
        raise InvalidRequest(f"Cloning {url} took more than {CLONE_SECONDS} s.") from None
    except subprocess.CalledProcessError as error:
        raise InvalidRequest(f"{url} could not be cloned: {error.stderr.strip()}") from None
