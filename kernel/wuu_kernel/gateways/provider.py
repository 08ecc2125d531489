"""The provider gateway: a receipt before each request, retries, and only whole replies after."""

import asyncio
import random
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from wuu_kernel.api import hooks
from wuu_kernel.api.guest import Complete
from wuu_kernel.errors import (
    Disconnected,
    ProtocolViolation,
    ProviderError,
    StaleGeneration,
    WuuError,
)
from wuu_kernel.gateways import budgets
from wuu_kernel.gateways.compaction import compact
from wuu_kernel.gateways.models import provider_of, resolve_model
from wuu_kernel.records.base import new_id
from wuu_kernel.records.content import ReplyPart, Text, ToolCall
from wuu_kernel.records.events import Aside, NoteAdded, StepCompleted, StepFailed, StepStarted
from wuu_kernel.records.models import Delta, Reply
from wuu_kernel.records.plugins import TurnRef
from wuu_kernel.sessions.active import ActiveTurn

MAX_ATTEMPTS = 5
MAX_COMPACTIONS = 2
LONGEST_WAIT_SECONDS = 120.0


@dataclass
class _Tries:
    """One request on its way through failures."""

    step: StepStarted
    attempt: int = 0
    compactions: int = 0


async def request(turn: ActiveTurn, allow_calls: bool) -> Reply:
    history = turn.history
    if history.open_calls:
        raise ProtocolViolation("Run or skip every call of the last reply before the next request.")
    if history.answer is not None:
        raise ProtocolViolation("The model has answered. Add a note or take steering input first.")
    budgets.take_step(turn)
    await compact(turn, overflowed=False)
    await _add_notes(turn)
    return await _persist(turn, await _patched(turn, StepStarted(turn.model, True, allow_calls)))


async def request_aside(turn: ActiveTurn, aside: Aside, max_output_tokens: int | None) -> Reply:
    if not aside.prompt.strip():
        raise ProtocolViolation("A request needs a prompt.")
    budgets.take_step(turn)
    return await _persist(turn, StepStarted(turn.model, True, True, max_output_tokens, aside))


async def _add_notes(turn: ActiveTurn) -> None:
    async for generation, note in turn.hooks(
        hooks.PRE_STEP, lambda ref: hooks.StepAhead(ref, turn.steps)
    ):
        known = turn.history.notes.get(f"{generation.plugin}/{note.key}") if note.key else None
        if note.text.strip() and turn.journal.scrubber.text(note.text) != known:
            turn.journal.append(NoteAdded(generation.origin, note.text, key=note.key))


async def _patched(turn: ActiveTurn, step: StepStarted) -> StepStarted:
    def view(ref: TurnRef) -> hooks.RequestView:
        provider = step.model.partition(":")[0]
        return hooks.RequestView(ref, provider, turn.history.request(turn.session.id, step))

    async for _, patch in turn.hooks(hooks.REQUEST, view):
        step = replace(
            step,
            model=await _model(turn, patch.model) if patch.model else step.model,
            max_output_tokens=patch.max_output_tokens or step.max_output_tokens,
            allow_calls=step.allow_calls and not patch.forbid_calls,
        )
    return step


async def _persist(turn: ActiveTurn, step: StepStarted) -> Reply:
    tries = _Tries(step)
    while True:
        tries.attempt += 1
        tries.step = replace(tries.step, images=tries.step.model not in turn.host.blind_models)
        try:
            return await _attempt(turn, tries.step)
        except ProviderError as error:
            await _recover(turn, tries, error)


async def _recover(turn: ActiveTurn, tries: _Tries, error: ProviderError) -> None:
    """Return when it is time for another attempt, or raise."""
    step, clock = tries.step, turn.host.clock
    wait = _wait_before_retry(tries, error, turn.history.has_images())
    decision = await turn.decide(
        hooks.REQUEST_ERROR,
        lambda ref: hooks.RequestFailure(ref, step.model, str(error), error.fault, tries.attempt),
    )
    if decision:
        recovery = decision[1]
        wait = (wait or 0.0) if recovery.retry and tries.attempt < MAX_ATTEMPTS else None
        if recovery.model and wait is not None:
            tries.step, wait = replace(step, model=await _model(turn, recovery.model)), 0.0
    retry_at = None if wait is None else clock.now() + wait
    drops_images = error.fault == "bad_image" and wait is not None
    turn.journal.append(StepFailed(str(error), retry_at, tries.attempt, drops_images))
    if wait is None:
        if error.retry_after and error.retry_after > LONGEST_WAIT_SECONDS:
            raise ProviderError(f"{error} The server asks to wait {error.retry_after:,.0f} s.")
        if error.fault == "transient":
            raise ProviderError(f"{error} Try again shortly.", "transient")
        raise error
    if tries.step.model != step.model:
        return
    if error.fault == "no_vision":
        turn.host.blind_models.add(step.model)
    elif error.fault == "overflow" and not step.aside:
        tries.compactions += 1
        turn.history.context_window = error.context_window or turn.history.context_window
        if not await compact(turn, overflowed=True):
            raise error
        await _add_notes(turn)
    await clock.sleep(wait)


def _wait_before_retry(tries: _Tries, error: ProviderError, has_images: bool) -> float | None:
    if tries.attempt >= MAX_ATTEMPTS:
        return None
    match error.fault:
        case "no_vision" | "bad_image" if has_images and tries.step.images:
            return 0.0
        case "overflow" if tries.compactions < MAX_COMPACTIONS and not tries.step.aside:
            return 0.0
        case "transient" if error.retry_after is None:
            return float(2 ** (tries.attempt - 2) * random.uniform(0.75, 1.0))
        case "transient" if (error.retry_after or 0) <= LONGEST_WAIT_SECONDS:
            return max(error.retry_after or 0.0, 0.0)
    return None


async def _attempt(turn: ActiveTurn, step: StepStarted) -> Reply:
    journal = turn.journal
    estimate = len(step.aside.prompt) // 4 if step.aside else turn.history.tokens
    reserved = await budgets.reserve_tokens(turn, estimate)
    step = journal.append(step)
    await journal.commit()

    streamed: list[Delta] = []

    def on_update(deltas: Iterable[Delta]) -> None:
        streamed.extend(deltas)
        turn.draft.add(deltas)

    model_request = turn.history.request(turn.session.id, step)
    generation = provider_of(step.model, turn.catalog())
    try:
        with turn.dispatch(generation, None if step.aside else on_update) as ref:
            prefix = step.model.partition(":")[0]
            reply = await generation.call(Complete(prefix, ref.execution, model_request))
        completed = journal.append(_completion(turn, journal.scrubber.record(reply), step))
    except asyncio.CancelledError:
        text = "".join(delta.text for delta in streamed if delta.kind == "text")
        partial = StepCompleted(Reply((Text(text),), "interrupted"))
        journal.append(partial if text.strip() else StepFailed("Stopped."))
        raise
    except ProviderError:
        raise
    except WuuError as error:
        transient = isinstance(error, StaleGeneration | Disconnected)
        raise ProviderError(str(error), "transient" if transient else "fatal") from None
    if reserved and (usage := completed.reply.usage):
        journal.batch.tokens += usage.total_tokens - usage.cache_read_tokens - reserved
    return completed.reply


def _completion(turn: ActiveTurn, reply: Reply, step: StepStarted) -> StepCompleted:
    """Drop blank text, and give each call an id that the session has never seen."""
    parts: list[ReplyPart] = []
    ids = {""}
    for part in reply.parts:
        if isinstance(part, ToolCall):
            taken = part.id in ids or part.id in turn.history.call_ids
            parts.append(call := replace(part, id=new_id("call_")) if taken else part)
            ids.add(call.id)
        elif not isinstance(part, Text) or part.text.strip():
            parts.append(part)
    tools = turn.catalog().tools
    called = {call.name: tools[call.name][1] for call in reply.calls if call.name in tools}
    capabilities = {name: spec.capability for name, spec in called.items() if spec.capability}
    return StepCompleted(replace(reply, parts=tuple(parts)), capabilities, step.aside is not None)


async def _model(turn: ActiveTurn, choice: str) -> str:
    return await resolve_model(choice, turn.catalog(), turn.host.settings)
