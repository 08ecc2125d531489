"""Reads a stored log back: page by page, into a history, or into the receipt of one step."""

from collections.abc import AsyncIterator

from wuu_kernel.api.sessions import Receipt
from wuu_kernel.errors import NotFound
from wuu_kernel.records.events import Event, StepStarted
from wuu_kernel.sessions.history import History
from wuu_kernel.store import Store, reading


async def pages(
    store: Store, session: str, after: int, through: int
) -> AsyncIterator[tuple[Event, ...]]:
    while after < through and (page := await store.read(reading.events, session, after, through)):
        yield page
        after = page[-1].seq


async def load_history(store: Store, session: str, through: int) -> History:
    history = History()
    async for page in pages(store, session, 0, through):
        for event in page:
            history.apply(event.turn or "", event.body)
    return history


async def rebuild_receipt(store: Store, session: str, seq: int) -> Receipt:
    found = await store.read(reading.events, session, seq - 1, seq)
    step = found[0].body if found else None
    if not isinstance(step, StepStarted):
        raise NotFound(f"Event {seq} of this session is not the start of a step.")
    history = await load_history(store, session, seq - 1)
    provider = step.model.partition(":")[0]
    return Receipt(provider, history.request(session, step), history.cause_of(step))
