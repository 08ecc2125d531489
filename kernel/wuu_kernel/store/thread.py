"""The one thread that touches SQLite. Writes that wait together share one commit."""

import asyncio
import logging
import queue
import sqlite3
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from wuu_kernel.clock import Clock
from wuu_kernel.errors import StoreError
from wuu_kernel.store import schema
from wuu_kernel.store.tx import Changes, Claimant, Tx

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

_ADVICE = {
    "SQLITE_BUSY": "Another process has it locked. Try again, or end that process.",
    "SQLITE_FULL": "Free some disk space and try again.",
    "SQLITE_IOERR": "Check that its disk has space and is reachable.",
    "SQLITE_NOTADB": "Move the file away, or set WUU_HOME to another folder.",
}


@dataclass
class _Job:
    operation: Callable[[Tx], Any]
    writes: bool
    future: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None
    changes: Changes | None = None


class Store:
    """Operations run in the order in which they were asked for, even if nobody waits any more.

    `on_commit` hears of each write in commit order, before whoever asked for it.
    """

    def __init__(
        self, path: Path, clock: Clock, claimant: Claimant, on_commit: Callable[[Changes], None]
    ) -> None:
        self.path = path
        self._clock = clock
        self._claimant = claimant
        self._on_commit = on_commit
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="wuu store", daemon=True)
        self._db: sqlite3.Connection | None = None
        self._closed = False
        self._stopped = asyncio.Event()

    async def open(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._thread.start()
        await self.read(lambda tx: None)

    async def close(self) -> None:
        if not self._closed and self._thread.is_alive():
            self._closed = True
            self._jobs.put(None)
            await self._stopped.wait()  # No executor, since there is none while Python exits.

    def read(
        self, operation: Callable[Concatenate[Tx, P], T], *args: P.args, **keywords: P.kwargs
    ) -> asyncio.Future[T]:
        return self._submit(lambda tx: operation(tx, *args, **keywords), writes=False)

    def write(
        self, operation: Callable[Concatenate[Tx, P], T], *args: P.args, **keywords: P.kwargs
    ) -> asyncio.Future[T]:
        return self._submit(lambda tx: operation(tx, *args, **keywords), writes=True)

    def _submit(self, operation: Callable[[Tx], T], writes: bool) -> asyncio.Future[T]:
        if self._closed:
            raise StoreError("The host has shut down.")
        job = _Job(operation, writes, self._loop.create_future())
        self._jobs.put(job)
        return job.future

    def _serve(self) -> None:
        while True:
            waiting = [self._jobs.get()]
            while not self._jobs.empty():
                waiting.append(self._jobs.get())
            if jobs := [job for job in waiting if job]:
                self._run_together(jobs)
                self._loop.call_soon_threadsafe(self._announce, jobs)
            if waiting[-1] is None:
                break
        if self._db:
            self._db.close()
        self._loop.call_soon_threadsafe(self._stopped.set)

    def _run_together(self, jobs: list[_Job]) -> None:
        try:
            db = self._db = self._db or schema.connect(self.path)
            db.execute("BEGIN IMMEDIATE" if any(job.writes for job in jobs) else "BEGIN")
            for job in jobs:
                self._run(db, job, alone=len(jobs) == 1)
            self._commit(db, erase=any(job.changes and job.changes.deleted for job in jobs))
        except (sqlite3.Error, OSError, StoreError) as error:
            for job in jobs:
                job.error, job.changes = self._explain(error), None
            if self._db and self._db.in_transaction:
                # Closing rolls back, and cannot fail in the way that the commit just did.
                self._db.close()
                self._db = None
            # A store that takes no writes can often still be read.
            reads = [job for job in jobs if not job.writes]
            if 0 < len(reads) < len(jobs):
                self._run_together(reads)

    def _run(self, db: sqlite3.Connection, job: _Job, alone: bool) -> None:
        """A job that refuses undoes only itself. A fault of the database fails the whole group."""
        nested = job.writes and not alone
        if nested:
            db.execute("SAVEPOINT job")
        tx = Tx(db, self._clock.now(), self._claimant)
        try:
            job.result, job.error = job.operation(tx), None
            job.changes = tx.finish()
        except sqlite3.OperationalError:
            raise
        except Exception as error:
            job.error = self._explain(error) if isinstance(error, sqlite3.Error) else error
            if job.writes:
                db.execute("ROLLBACK TO job" if nested else "ROLLBACK")
        if nested:
            db.execute("RELEASE job")

    def _commit(self, db: sqlite3.Connection, erase: bool) -> None:
        """The journal holds the old pages, so after a deletion it is emptied too."""
        if db.in_transaction:
            db.execute(f"PRAGMA journal_size_limit = {0 if erase else 1 << 22}")
            db.execute("COMMIT")

    def _explain(self, error: Exception) -> StoreError:
        if isinstance(error, StoreError):
            return error
        name = getattr(error, "sqlite_errorname", "")
        advice = next((text for code, text in _ADVICE.items() if name.startswith(code)), "")
        return StoreError(f"The store {self.path} cannot be used: {error}. {advice}".strip())

    def _announce(self, jobs: list[_Job]) -> None:
        for job in jobs:
            if job.writes and job.changes:
                try:
                    self._on_commit(job.changes)
                except Exception:
                    log.exception("A commit could not be announced")
            if job.future.done():
                continue
            if job.error:
                job.future.set_exception(job.error)
            else:
                job.future.set_result(job.result)
