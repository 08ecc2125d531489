"""The day's tokens for work that nobody is watching, shared by all hosts and sessions."""

from datetime import date, datetime, time, timedelta

from wuu_kernel.records.sessions import Pause
from wuu_kernel.store.tx import Tx


def charge(tx: Tx, tokens: int) -> None:
    tx.execute(
        "INSERT INTO spending (day, tokens) VALUES (?1, max(?2, 0))"
        " ON CONFLICT (day) DO UPDATE SET tokens = max(tokens + ?2, 0)",
        (_today(tx).isoformat(), tokens),
    )


def today(tx: Tx) -> tuple[int, int]:
    """The tokens that are used, and those that are allowed."""
    query = "SELECT tokens, extra FROM spending WHERE day = ?"
    tokens, extra = tx.execute(query, (_today(tx).isoformat(),)).fetchone() or (0, 0)
    return tokens, tx.claimant.daily_tokens + extra


def exhausted(tx: Tx) -> Pause | None:
    """The pause to make if today's tokens are used up."""
    tokens, allowance = today(tx)
    if tokens < allowance:
        return None
    midnight = datetime.combine(_today(tx) + timedelta(days=1), time())
    message = (
        f"Unattended work has used today's budget of {allowance:,} tokens. "
        "Continue to allow more, or wait until tomorrow."
    )
    return Pause("tokens", message, until=midnight.timestamp())


def extend(tx: Tx) -> None:
    """Allow one more day's worth today, if today's is used up."""
    if exhausted(tx):
        tx.execute(
            "UPDATE spending SET extra = tokens WHERE day = ?",
            (_today(tx).isoformat(),),
        )


def _today(tx: Tx) -> date:
    return date.fromtimestamp(tx.now)
