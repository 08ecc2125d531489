"""The store's tables, and the steps that bring an older file up to date.

A row's `record` is the whole truth, as JSON. The other columns repeat what queries need.
"""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from wuu_kernel.errors import StoreError

if TYPE_CHECKING:
    from sqlite_utils import Database

LOCK_WAIT_SECONDS = 5.0


# Format 1. Never change it: add a migration.
_FIRST_FORMAT = (
    """CREATE TABLE sessions (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, name TEXT, parent TEXT, owner TEXT,
        visibility TEXT NOT NULL, archived INTEGER NOT NULL, updated REAL NOT NULL,
        epoch INTEGER NOT NULL DEFAULT 0, request TEXT, digest TEXT,
        news TEXT NOT NULL DEFAULT '', record BLOB NOT NULL)""",
    "CREATE UNIQUE INDEX session_names ON sessions (workspace, name) WHERE name IS NOT NULL",
    """CREATE UNIQUE INDEX session_requests ON sessions (workspace, request)
        WHERE request IS NOT NULL""",
    "CREATE INDEX children ON sessions (parent) WHERE parent IS NOT NULL",
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY, session TEXT NOT NULL, seq INTEGER NOT NULL, turn INTEGER,
        time REAL NOT NULL, record BLOB NOT NULL, UNIQUE (session, seq))""",
    """CREATE TABLE turns (
        session TEXT NOT NULL, seq INTEGER NOT NULL, request TEXT, digest TEXT, place INTEGER,
        host TEXT, expires REAL, work BLOB, record BLOB NOT NULL, UNIQUE (session, seq))""",
    "CREATE UNIQUE INDEX turn_requests ON turns (session, request) WHERE request IS NOT NULL",
    "CREATE INDEX inbox ON turns (session, place, seq) WHERE place IS NOT NULL",
    """CREATE TABLE outputs (
        session TEXT NOT NULL, call TEXT NOT NULL, text TEXT NOT NULL,
        UNIQUE (session, call))""",
    """CREATE TABLE reversals (
        id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn INTEGER NOT NULL,
        record BLOB NOT NULL)""",
    "CREATE INDEX turn_reversals ON reversals (session, turn)",
    """CREATE TABLE spending (
        day TEXT PRIMARY KEY, tokens INTEGER NOT NULL DEFAULT 0,
        extra INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID""",
    """CREATE TABLE roles (
        workspace TEXT PRIMARY KEY, host TEXT NOT NULL, server INTEGER NOT NULL,
        expires REAL NOT NULL) WITHOUT ROWID""",
    """CREATE TABLE subscribers (
        workspace TEXT, plugin TEXT, point TEXT,
        PRIMARY KEY (workspace, plugin, point)) WITHOUT ROWID""",
    """CREATE TABLE deliveries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, workspace TEXT NOT NULL, plugin TEXT NOT NULL,
        point TEXT NOT NULL, session TEXT NOT NULL, record BLOB NOT NULL)""",
    """CREATE TABLE storage (
        plugin TEXT NOT NULL, scope TEXT NOT NULL, key TEXT NOT NULL, version INTEGER NOT NULL,
        value BLOB NOT NULL, UNIQUE (plugin, scope, key))""",
    "CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID",
    """CREATE VIRTUAL TABLE words USING fts5 (
        text, content='', columnsize=0, tokenize='unicode61 remove_diacritics 2')""",
)

# The first takes a store from format 1 to 2, and so on. Never change one that has been released.
MIGRATIONS: list[Callable[["Database"], None]] = []


def current_format() -> int:
    return 1 + len(MIGRATIONS)


def connect(path: Path) -> sqlite3.Connection:
    """Open the store, readable by its owner only, in the current format."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        # Only a new file may be opened like this: closing one drops this process's locks on it.
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    db = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    try:
        version = _version(db, path)
        # A rollback journal, because WAL does not work on NFS, where shared homes live.
        db.execute("PRAGMA journal_mode = PERSIST")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA secure_delete = ON")
        if version < current_format():
            _migrate(db, path)
    except BaseException:
        db.close()
        raise
    return db


def _version(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > current_format():
        raise StoreError(
            f"The store {path} has format {version}, and this wuu-jupyter reads up to format "
            f"{current_format()}. It was left untouched. Upgrade wuu-jupyter to open it."
        )
    return version


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    db.execute("BEGIN IMMEDIATE")
    version = _version(db, path)  # Another host may have got here first.
    if version == 0:
        for statement in _FIRST_FORMAT:
            db.execute(statement)
    if steps := MIGRATIONS[max(version, 1) - 1 :]:
        # Not before it is needed: sqlite-utils imports pandas, which takes a second and 60 MB.
        from sqlite_utils import Database

        tables = Database(db, execute_plugins=False)
        for step in steps:
            step(tables)
    db.execute(f"PRAGMA user_version = {current_format()}")
    db.execute("COMMIT")
