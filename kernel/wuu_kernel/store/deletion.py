"""Deleting a session for good."""

from msgspec.structs import replace

from wuu_kernel.errors import SessionBusy
from wuu_kernel.records.sessions import Lifecycle
from wuu_kernel.records.tools import MODES
from wuu_kernel.store import search
from wuu_kernel.store.deliveries import announce
from wuu_kernel.store.tx import Tx


def delete(tx: Tx, id: str) -> list[str]:
    """Private children go too, and shared ones live on under the same restrictions.

    Returns the folders that are left without a use.
    """
    session = tx.session(id)
    if session.running:
        raise SessionBusy("The session, or one of its children, is working. Stop it first.")
    folders = []
    for (child,) in tx.execute("SELECT id FROM sessions WHERE parent = ?", (id,)).fetchall():
        if tx.session(child).visibility == "plugin":
            folders += delete(tx, child)
        else:
            kept = tx.session(child)
            mode = min(kept.mode, session.mode, key=MODES.index)
            tx.change(child, parent=session.parent, mode=mode, policy=kept.policy & session.policy)
            tx.execute("UPDATE sessions SET parent = ? WHERE id = ?", (session.parent, child))
    search.erase(tx, id)
    for table in ("turns", "outputs", "reversals", "deliveries"):
        tx.execute(f"DELETE FROM {table} WHERE session = ?", (id,))
    tx.execute("DELETE FROM sessions WHERE id = ?", (id,))
    tx.changes.deleted.append(session)
    blank = replace(session, name=None, title="", instructions="")
    announce(tx, Lifecycle("session.deleted", blank))
    in_use = "SELECT 1 FROM sessions WHERE json_extract(CAST(record AS TEXT), '$.folder') = ?"
    if session.folder != session.workspace and not tx.value(in_use, session.folder):
        folders.append(session.folder)
    return folders
