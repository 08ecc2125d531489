"""Sums and selections over all the sessions of some workspaces."""

from collections.abc import Collection

from wuu_kernel.api.usage import UsageSummary
from wuu_kernel.records.models import Usage
from wuu_kernel.records.sessions import Session
from wuu_kernel.records.tools import MODES
from wuu_kernel.store import pauses, sessions, spending
from wuu_kernel.store.tx import Tx

_NO_LIMIT = -1


def summary(tx: Tx, workspaces: Collection[str], limit: int) -> UsageSummary:
    everyone = sessions.listing(tx, workspaces, _NO_LIMIT, 0)
    spenders = [each for each in everyone if each.usage.total_tokens]
    spenders.sort(key=lambda each: (each.usage.cost or 0, each.usage.total_tokens), reverse=True)
    tokens, allowance = spending.today(tx)
    return UsageSummary(
        unattended_tokens=tokens,
        unattended_allowance=allowance,
        total=sum((each.usage for each in spenders), Usage()),
        spenders=len(spenders),
        unpriced=sum(each.usage.cost is None for each in spenders),
        largest=tuple(spenders[:limit]),
        paused=tuple(each for each in everyone if _waits(tx, each)),
    )


def loosened(tx: Tx, workspaces: Collection[str]) -> tuple[Session, ...]:
    return tuple(
        each
        for each in sessions.listing(tx, workspaces, _NO_LIMIT, 0)
        if not each.parent and (each.grants or MODES.index(each.mode) > MODES.index("ask"))
    )


def _waits(tx: Tx, session: Session) -> bool:
    """A Stop leaves a pause behind, which matters only while it holds an input back."""
    if session.pause and session.pause.reason == "stopped":
        return any(tx.session(member).queued for member in sessions.family(tx, session.id))
    return pauses.lasts(tx, session.pause)
