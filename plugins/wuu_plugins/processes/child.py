"""One child process, from its start until nothing of its process group is left.

Threads do the waiting, because the event loop that Jupyter uses on Windows cannot start processes.
"""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress

from wuu_kernel.sdk import ToolError

from .output import Output

GRACE_SECONDS = 0.5
_POLL_SECONDS = 0.05

Process = subprocess.Popen[bytes]


class Child:
    """It starts at once. `ended` gives the exit status, or None if it had to be ended."""

    def __init__(self, argv: list[str], folder: str, env: dict[str, str], timeout: float) -> None:
        self.output = Output()
        self._stopping = threading.Event()
        outcome: Future[int | None] = Future()
        self.ended = asyncio.wrap_future(outcome)

        def supervise() -> None:
            try:
                outcome.set_result(self._run(argv, folder, env, time.monotonic() + timeout))
            except (OSError, ValueError) as error:
                outcome.set_exception(ToolError(f"The command could not be started: {error}"))
            except Exception as error:
                outcome.set_exception(error)

        # Not in the loop's pool of threads, which a few long commands would use up.
        threading.Thread(target=supervise, name="wuu child", daemon=True).start()

    async def stop(self) -> None:
        self._stopping.set()
        await asyncio.wait([self.ended])

    def _run(
        self, argv: list[str], folder: str, env: dict[str, str], deadline: float
    ) -> int | None:
        process = subprocess.Popen(
            argv,
            cwd=folder,
            env=env,
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        reader = threading.Thread(target=self.output.drain, args=(process.stdout,), daemon=True)
        with _owned(process):
            reader.start()
            while not self._stopping.is_set() and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                    break
            status = process.returncode
        # A daemon that has left the group may hold the pipe open for ever.
        reader.join(GRACE_SECONDS)
        return status


@contextmanager
def _owned(process: Process) -> Iterator[None]:
    """End the process's group on leaving, or when the host is killed."""
    if sys.platform == "win32":
        try:
            yield
        finally:
            _end(process)
        return
    watchdog = None
    try:
        # Its input ends only when this process does.
        watchdog = subprocess.Popen(
            ["/bin/sh", "-c", f"read _; kill -s KILL -- -{process.pid}"],
            env={},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        yield
    finally:
        _end(process)
        if watchdog:
            with watchdog:
                watchdog.kill()


def _end(process: Process) -> None:
    """Ask first, so that programs such as git can remove their lock files."""
    descendants = []
    if process.poll() is None:
        import psutil

        # Some have a group of their own, as under `timeout`. On Windows there are no groups.
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
        _signal_group(process, force=False)
        with suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS)
    _signal_group(process, force=True)
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    process.wait()


def _signal_group(process: Process, force: bool) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL if force else signal.SIGTERM)
