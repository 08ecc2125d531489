"""What the user has installed and trusted. It lives in wuu's home, never in a workspace."""

import hashlib
from typing import Annotated, Literal

from msgspec import Meta

from wuu_kernel.records.manifest import Strict

LEDGER_FILE = "plugins/ledger.json"
SNAPSHOTS = "plugins/snapshots"

Hash = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}$")]
Granted = Literal["full", "limited"]


class Grant(Strict, frozen=True):
    """`space` names the plugin's storage, data folders and secrets."""

    source: str
    hash: Hash
    trust: Granted
    space: str


class Ledger(Strict, frozen=True):
    """Grants are by plugin id; those in `workspaces` and `selections` first by folder.

    `selections` holds the hash of the plugins that a workspace's settings turn on and off.
    """

    installed: dict[str, Grant] = {}
    pip: dict[str, Grant] = {}
    workspaces: dict[str, dict[str, Grant]] = {}
    selections: dict[str, Hash] = {}
    uninstalled: tuple[str, ...] = ()

    def hashes(self) -> set[str]:
        tables = (self.installed, self.pip, *self.workspaces.values())
        return {grant.hash for table in tables for grant in table.values()}


def space_of(id: str, source: str) -> str:
    """Tied to the source, so that choosing another plugin's id gives no access to its data."""
    return f"{id}@{short_hash(source)}"


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
