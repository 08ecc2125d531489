"""Plugins' own values. `scope` is a workspace, or empty for the user."""

from typing import Any

import msgspec

from wuu_kernel import limits
from wuu_kernel.api.plugin import Stored
from wuu_kernel.errors import RequestConflict
from wuu_kernel.store.tx import Tx, encode


def get(tx: Tx, plugin: str, scope: str, key: str) -> Stored:
    query = "SELECT value, version FROM storage WHERE plugin = ? AND scope = ? AND key = ?"
    row = tx.execute(query, (plugin, scope, key)).fetchone()
    return Stored(key, msgspec.json.decode(row[0]), row[1]) if row else Stored(key)


def listing(tx: Tx, plugin: str, scope: str, prefix: str) -> tuple[Stored, ...]:
    rows = tx.execute(
        "SELECT key, value, version FROM storage WHERE plugin = ?1 AND scope = ?2"
        " AND key >= ?3 AND key < ?3 || char(1114111) ORDER BY key",
        (plugin, scope, prefix),
    )
    return tuple(Stored(key, msgspec.json.decode(value), version) for key, value, version in rows)


def put(tx: Tx, plugin: str, scope: str, key: str, value: Any, if_version: int | None) -> Stored:
    where = "WHERE plugin = ? AND scope = ? AND key = ?"
    current = tx.value(f"SELECT version FROM storage {where}", plugin, scope, key) or 0
    if if_version not in (None, current):
        raise RequestConflict(f"The value of {key!r} is at version {current}, not {if_version}.")
    if value is None:
        tx.execute(f"DELETE FROM storage {where}", (plugin, scope, key))
        return Stored(key)
    data = encode(value)
    limits.check(f"The value of {key!r}", len(data), limits.STORED_VALUE_BYTES, "bytes")
    # One counter serves all keys, so a key that is deleted and made again never repeats a version.
    version = (tx.value("SELECT value FROM counters WHERE name = 'storage'") or 0) + 1
    tx.execute("INSERT OR REPLACE INTO counters VALUES ('storage', ?)", (version,))
    query = "INSERT OR REPLACE INTO storage VALUES (?, ?, ?, ?, ?)"
    tx.execute(query, (plugin, scope, key, version, data))
    return Stored(key, value, version)
