"""Hosts' names, and telling from a name whether its host is still there."""

import os
import socket
import time
from pathlib import Path

import psutil

from wuu_kernel.records.base import new_id

# After a laptop wakes, every lease has run out. Its holder gets this long to renew it.
GRACE_SECONDS = 1.0


class Liveness:
    def __init__(self) -> None:
        # Containers can share a host name, and still not see each other's processes.
        namespace = Path("/proc/self/ns/pid")
        space = namespace.readlink().name if namespace.is_symlink() else ""
        self._machine = f"{socket.gethostname()}{space}"
        self.host = f"{self._machine}/{os.getpid()}/{_birth(os.getpid())}/{new_id('')}"
        self._expired: dict[tuple[str, float], float] = {}

    def is_gone(self, host: str, expires: float, now: float) -> bool:
        machine, pid, birth, _ = host.rsplit("/", 3)
        if machine == self._machine and _birth(int(pid)) != birth:
            return True
        if now < expires:
            return False
        if len(self._expired) > 1000:
            self._expired.clear()
        noticed = self._expired.setdefault((host, expires), time.monotonic())
        return time.monotonic() - noticed >= GRACE_SECONDS


def _birth(pid: int) -> str | None:
    """Tells a process from a later one with the same id. It is counted from boot, because the
    wall clock can be set."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return f"{process.create_time() - psutil.boot_time():.1f}"
    except psutil.Error:
        return None
