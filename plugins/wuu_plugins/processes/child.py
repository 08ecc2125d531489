"""One child process, from its start until nothing of its process group is left.

Threads do the waiting, because the event loop that Jupyter uses on Windows cannot start processes.
"""

import asyncio
import subprocess
import threading
import time
from concurrent.futures import Future
from contextlib import suppress

from wuu_kernel.sdk import ProcessTree, ToolError

from .output import Output

_GRACE_SECONDS = 0.5
_POLL_SECONDS = 0.05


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
        tree = ProcessTree(
            argv,
            cwd=folder,
            env=env,
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        process = tree.process
        reader = threading.Thread(target=self.output.drain, args=(process.stdout,), daemon=True)
        try:
            reader.start()
            while not self._stopping.is_set() and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                    break
            status = process.returncode
            if status is None:
                _ask_to_end(process.pid)
        finally:
            tree.kill()
        # A daemon that has left the group may hold the pipe open for ever.
        reader.join(_GRACE_SECONDS)
        return status


def _ask_to_end(pid: int) -> None:
    """Give programs such as git a moment to remove their lock files."""
    import psutil

    family = []
    with suppress(psutil.Error):
        family = [root := psutil.Process(pid), *root.children(recursive=True)]
    for member in family:
        with suppress(psutil.Error):
            member.terminate()
    # Once their parent has gone, these could not be found again.
    for member in psutil.wait_procs(family, _GRACE_SECONDS)[1]:
        with suppress(psutil.Error):
            member.kill()
