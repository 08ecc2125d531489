"""Child processes that end, with all their own children, when told to or when the host dies."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any


class ProcessTree:
    """Takes the arguments of `subprocess.Popen`. Making and killing one both block briefly.

    On POSIX, a process that makes a session of its own escapes if the host is killed.
    """

    def __init__(self, argv: Sequence[str] | str, **options: Any) -> None:
        self._leash = _Leash()
        try:
            self.process: subprocess.Popen[bytes] = self._leash.start(argv, options)
        except BaseException:
            self._leash.pull()
            raise

    def kill(self) -> None:
        import psutil

        strays = []
        with suppress(psutil.Error):
            if self.process.poll() is None:
                strays = psutil.Process(self.process.pid).children(recursive=True)
        self._leash.pull()
        self.process.kill()
        for stray in strays:
            with suppress(psutil.Error):
                stray.kill()
        self.process.wait()


if sys.platform == "win32":
    import ctypes

    class _Leash:
        """A job object, whose processes Windows ends when the last handle to it closes."""

        def __init__(self) -> None:
            self._system = ctypes.WinDLL("kernel32")
            self._system.CreateJobObjectW.restype = ctypes.c_void_p
            self._job = ctypes.c_void_p(self._system.CreateJobObjectW(None, None))
            # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with LimitFlags set to KILL_ON_JOB_CLOSE.
            limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
            limits[4] = 0x2000
            self._system.SetInformationJobObject(self._job, 9, limits, ctypes.sizeof(limits))

        def start(self, argv: Any, options: dict[str, Any]) -> "subprocess.Popen[bytes]":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
            process = subprocess.Popen(argv, creationflags=flags, **options)
            self._system.AssignProcessToJobObject(self._job, ctypes.c_void_p(process._handle))
            return process

        def pull(self) -> None:
            job, self._job = self._job, None
            if job:
                self._system.CloseHandle(job)

else:

    class _Leash:
        """A shell that kills the process's group when its own pipe from the host ends.

        Both have sessions of their own, which keeps them from the host's terminal and its signals.
        """

        def __init__(self) -> None:
            self._group: int | None = None
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", 'read group && { read line; kill -s KILL -- "-$group"; }'],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                env={},
                cwd="/",
                start_new_session=True,
            )

        def start(self, argv: Any, options: dict[str, Any]) -> "subprocess.Popen[bytes]":
            assert self._guard.stdin
            process = subprocess.Popen(argv, start_new_session=True, **options)
            self._group = process.pid
            self._guard.stdin.write(b"%d\n" % process.pid)
            return process

        def pull(self) -> None:
            assert self._guard.stdin
            group, self._group = self._group, None
            if group:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(group, signal.SIGKILL)
            self._guard.kill()
            self._guard.wait()
            self._guard.stdin.close()
