"""When to ask for compaction, and the check that an answer breaks nothing. Plugins decide how."""

import logging

from wuu_kernel.api import hooks
from wuu_kernel.records.events import HistoryCompacted
from wuu_kernel.records.plugins import TurnRef
from wuu_kernel.sessions.active import ActiveTurn

log = logging.getLogger(__name__)

CROWDED = 0.75


async def compact(turn: ActiveTurn, overflowed: bool) -> bool:
    """Returns whether the history was compacted."""
    history = turn.history
    window = history.context_window
    if not (overflowed or (window and history.tokens >= window * CROWDED)):
        return False
    cuts = history.cuts()
    keep: list[str] = []

    def crowding(ref: TurnRef) -> hooks.Crowding:
        messages, sizes = tuple(history.messages), tuple(history.sizes)
        return hooks.Crowding(
            ref, messages, sizes, cuts, history.tokens, window, overflowed, tuple(keep)
        )

    async for _, note in turn.hooks(hooks.BEFORE_COMPACTION, crowding):
        keep.append(note.text)
    decision = await turn.decide(hooks.COMPACTION, crowding)
    if decision is None:
        return False
    generation, compaction = decision
    if compaction.cut not in cuts or not compaction.summary.strip():
        log.warning('Plugin "%s" gave no summary, or a cut that is not allowed', generation.plugin)
        return False
    turn.journal.append(HistoryCompacted(compaction.summary, compaction.cut, generation.origin))
    return True
