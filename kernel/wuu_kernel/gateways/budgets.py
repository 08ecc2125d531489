"""Budgets: steps for each turn, and tokens for each day of work that nobody is watching."""

from msgspec.structs import replace

from wuu_kernel.errors import BudgetExhausted
from wuu_kernel.records.sessions import Pause
from wuu_kernel.sessions.active import ActiveTurn
from wuu_kernel.store import spending


def take_step(turn: ActiveTurn) -> None:
    limit = turn.host.settings.budgets.steps_per_turn
    if turn.steps >= limit:
        _pause(turn, Pause("steps", f"Paused after {limit:,} steps. Continue to allow more."))
    turn.steps += 1


async def reserve_tokens(turn: ActiveTurn, estimate: int) -> int:
    """Charge a request before it is sent, so that it counts even if it fails or the host dies."""
    if turn.claim.turn.origin.kind == "user":
        return 0
    if turn.journal.batch.tokens:
        await turn.journal.commit()
    if pause := await turn.host.store.read(spending.exhausted):
        _pause(turn, pause)
    turn.journal.batch.tokens += estimate
    return estimate


def _pause(turn: ActiveTurn, pause: Pause) -> None:
    turn.pause = replace(pause, turn=turn.claim.turn.id)
    raise BudgetExhausted(pause.message)
