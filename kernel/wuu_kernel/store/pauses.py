"""Pauses hold back generated inputs until a person continues or sends."""

from msgspec.structs import replace

from wuu_kernel.records.sessions import Pause
from wuu_kernel.store.sessions import family
from wuu_kernel.store.tx import Tx


def pause(tx: Tx, id: str, why: Pause) -> None:
    """Nobody looks at a private session, so its pause also shows on the shared one above it."""
    tx.change(id, pause=why)
    shared = next((each for each in tx.lineage(id) if each.visibility == "user"), None)
    if shared and shared.pause is None:
        tx.change(shared.id, pause=replace(why, turn=None))


def holds(tx: Tx, id: str) -> bool:
    """Whether generated inputs must wait. A Stop holds those of all sessions below it too."""
    own, *above = (session.pause for session in tx.lineage(id))
    return lasts(tx, own) or any(each and each.reason == "stopped" for each in above)


def lift(tx: Tx, id: str) -> dict[str, Pause]:
    """End the pause of a session and of those below it, and return what they were."""
    if tx.session(id).pause is None:
        return {}
    lifted = {member: why for member in family(tx, id) if (why := tx.session(member).pause)}
    for member in lifted:
        tx.change(member, pause=None)
    return lifted


def forget_lapsed(tx: Tx, id: str) -> None:
    for session in tx.lineage(id):
        if session.pause and not lasts(tx, session.pause):
            tx.change(session.id, pause=None)


def lasts(tx: Tx, why: Pause | None) -> bool:
    return why is not None and (why.until is None or tx.now < why.until)
