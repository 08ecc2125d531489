"""The tool gateway: each call is checked, permitted, committed as started, and run at most once."""

import asyncio
import itertools
import logging
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from wuu_kernel.api import hooks
from wuu_kernel.api.client import DeniedUnattended, RunCallerTool
from wuu_kernel.api.guest import ReviewTool, RunTool
from wuu_kernel.api.plugin import KeepUndo
from wuu_kernel.errors import (
    Disconnected,
    LeaseLost,
    ProtocolViolation,
    StaleGeneration,
    StoreError,
    WuuError,
)
from wuu_kernel.gateways import outputs, permissions
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.records.base import new_id
from wuu_kernel.records.content import Outcome, ToolCall, ToolResult
from wuu_kernel.records.events import ToolFinished, ToolStarted
from wuu_kernel.records.models import Delta
from wuu_kernel.records.plugins import TurnRef
from wuu_kernel.records.tools import Approval, Review, ToolOutput, ToolSpec, grant_for
from wuu_kernel.sessions.active import ActiveTurn
from wuu_kernel.store import Tx
from wuu_kernel.store.reversals import Reversal
from wuu_kernel.store.work import OpenCall, closing_result

log = logging.getLogger(__name__)

MAX_PARALLEL = 16

_REFUSALS = {
    "read_only": "Denied: this session is read-only.",
    "refused": "Denied: the user allows no calls that need approval here.",
    "unattended": "Denied: this call needs approval, and there is nobody to ask. Do not retry it.",
}


async def run_calls(turn: ActiveTurn, ids: Iterable[str]) -> tuple[ToolResult, ...]:
    runs = [_CallRun(turn, call) for call in open_calls(turn, ids)]
    results: list[ToolResult] = []
    for together, group in itertools.groupby(runs, lambda each: each.is_concurrency_safe()):
        while wave := list(itertools.islice(group, MAX_PARALLEL if together else 1)):
            results += [await wave[0].run()] if len(wave) == 1 else await _run_together(wave)
    return tuple(results)


async def recover_calls(turn: ActiveTurn, states: dict[str, OpenCall]) -> None:
    """Close what a crash left open. Only a repeatable call runs again, and only a call that a
    person was asked about may still start."""
    for call in list(turn.history.open_calls.values()):
        state = states.get(call.id, OpenCall())
        run = _CallRun(turn, call, state)
        if run.is_repeatable() if state.started else state.approval:
            await run.run()
        else:
            turn.journal.append(closing_result(call.id, state.started))


def open_calls(turn: ActiveTurn, ids: Iterable[str]) -> list[ToolCall]:
    remaining = dict(turn.history.open_calls)
    try:
        return [remaining.pop(id) for id in ids]
    except KeyError as error:
        raise ProtocolViolation(f"The call {error} is unknown, or has its result.") from None


async def _run_together(runs: list["_CallRun"]) -> list[ToolResult]:
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each.run()) for each in runs]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]


class _Closed(Exception):
    """The call ends here, with this outcome."""

    def __init__(self, outcome: Outcome, text: str, unattended: bool = False) -> None:
        self.outcome, self.text, self.unattended = outcome, text, unattended


class _CallRun:
    """One call's way through the gateway. `before` is how a crash left it."""

    def __init__(self, turn: ActiveTurn, call: ToolCall, before: OpenCall | None = None) -> None:
        self._turn = turn
        self._call = call
        self._before = before or OpenCall()
        self._dispatched = False
        self._undoable = False
        self._if_cut_short: tuple[Generation, KeepUndo] | None = None
        self._progress = ""
        self._held_back = ""

    def is_concurrency_safe(self) -> bool:
        return bool((tool := self._find()) and tool[1].concurrency_safe)

    def is_repeatable(self) -> bool:
        return bool((tool := self._find()) and tool[1].repeatable)

    async def run(self) -> ToolResult:
        journal, id = self._turn.journal, self._call.id
        try:
            finished = await self._pass_through()
        except _Closed as closed:
            finished = outputs.plain(id, closed.outcome, closed.text, closed.unattended)
        except (asyncio.CancelledError, StoreError, LeaseLost):
            journal.append(self._with_undo(self._interruption()))
            raise
        except WuuError as error:
            finished = outputs.plain(id, "error", str(error))
        if self._before.started and not self._dispatched:
            finished = closing_result(id, started=True)
        return journal.append(self._with_undo(finished)).result

    async def _pass_through(self) -> ToolFinished:
        turn, call = self._turn, self._call
        arguments = await self._parse()
        review = await self._review(arguments)
        generation, spec = self._tool()
        owner = (generation.plugin, generation.candidate.trust) if generation else ("", "caller")

        def view(ref: TurnRef) -> hooks.CallView:
            return hooks.CallView(ref, call.id, call.name, *owner, arguments, review.access)

        async for hooked, veto in turn.hooks(hooks.BEFORE_TOOL, view):
            if veto.action == "deny":
                raise _Closed("denied", f'Denied by plugin "{hooked.plugin}": {veto.reason}')
            review = replace(review, access="confirm")
        # Whatever made a person be asked before a crash, their answer still decides.
        if (asked := self._before.approval) and (review.access == "read" or not asked.grantable):
            review = replace(review, access="confirm")
        if await self._needs_approval(review, spec, owner[0]):
            if decision := await turn.decide(hooks.APPROVAL, view):
                hooked, veto = decision
                if veto.action == "deny":
                    raise _Closed("denied", f'Denied by plugin "{hooked.plugin}": {veto.reason}')
                review = replace(review, access="confirm")
            await self._ask(review, spec, owner[0], arguments)

        turn.journal.append(ToolStarted(call.id))
        await turn.journal.commit()
        output = await self._dispatch(arguments)
        self._if_cut_short = None
        self._undoable = generation is not None and self._keep_reversal(generation, output.undo)
        output = replace(output, undo=None)

        def outcome(ref: TurnRef) -> hooks.CallOutcome:
            return hooks.CallOutcome(view(ref), output)

        try:
            output = turn.journal.scrubber.record(output)
            async for _, changed in turn.hooks(hooks.AFTER_TOOL, outcome):
                output = turn.journal.scrubber.record(changed)
        except WuuError as error:
            raise _Closed("error", f"The tool ran, but its result is withheld. {error}") from None
        finished, full = outputs.finish(call.id, output)
        if full:
            turn.journal.batch.outputs[call.id] = full
        return finished

    def _with_undo(self, finished: ToolFinished) -> ToolFinished:
        if self._if_cut_short:
            generation, kept = self._if_cut_short
            self._undoable = self._keep_reversal(generation, kept.undo)
            finished = replace(finished, preview=outputs.bounded_preview(kept.preview))
        return replace(finished, undoable=self._undoable)

    def _keep_reversal(self, generation: Generation, undo: Any) -> bool:
        """It is not scrubbed, because it must restore exactly what was there."""
        if undo is None:
            return False
        try:
            data = msgspec.json.encode(undo)
        except (TypeError, ValueError):
            log.exception("The tool %s gave undo data that is not JSON", self._call.name)
            return False
        reversal = Reversal(generation.plugin, self._call.name, msgspec.Raw(data))
        self._turn.journal.batch.reversals.append(reversal)
        return True

    async def _parse(self) -> dict[str, Any]:
        call, problem = self._call, self._turn.history.call_problem
        if problem is None and call.name not in self._turn.offered:
            names = ", ".join(self._turn.offered) or "(none)"
            problem = f"There is no tool named {call.name!r}. The tools are: {names}."
        if problem is None:
            try:
                return msgspec.json.decode(call.arguments.strip() or "{}", type=dict[str, Any])
            except (msgspec.DecodeError, RecursionError) as error:
                problem = (
                    f"The arguments are not one JSON object ({error}), so nothing was run. "
                    f"You sent: {call.arguments[:500]}"
                )
        deviation = problem
        await self._turn.decide(hooks.DEVIATION, lambda ref: hooks.Deviation(ref, call, deviation))
        raise _Closed("error", problem)

    async def _review(self, arguments: dict[str, Any]) -> Review:
        generation, spec = self._tool()
        if generation is None:
            return Review("read")
        review = Review("read" if spec.read_only else "run")
        if spec.reviewed:
            with self._turn.dispatch(generation) as ref:
                request = ReviewTool(ref, self._call.id, self._call.name, arguments)
                review = await generation.call(request)
        if review.access == "read" and generation.candidate.trust == "limited":
            return replace(review, access="run")
        return review

    async def _needs_approval(self, review: Review, spec: ToolSpec, plugin: str) -> bool:
        turn = self._turn
        if review.access == "read":
            return False
        # People change modes and grants while a turn runs, so these are read afresh.
        lineage = await turn.host.store.read(Tx.lineage, turn.session.id)
        grant = grant_for(plugin, self._call.name)
        if grant not in lineage[-1].grants:
            grant = grant_for(plugin, self._call.name, review.scope)
        verdict = permissions.decide(review.access, spec.destructive, grant, lineage, turn.approve)
        answered = self._before.answer is not None
        if verdict == "unattended" and answered:
            return True
        if verdict in _REFUSALS:
            if verdict == "unattended" and (handle := turn.approver):
                handle.link.notify(DeniedUnattended(handle.id, self._call.name))
            raise _Closed("denied", _REFUSALS[verdict], verdict == "unattended")
        return verdict == "ask" or answered

    async def _ask(
        self, review: Review, spec: ToolSpec, plugin: str, arguments: dict[str, Any]
    ) -> None:
        turn, call, earlier = self._turn.claim.turn, self._call, self._before
        grantable = not spec.destructive and review.access != "confirm"
        approval = earlier.approval or Approval(
            f"{turn.id}/{new_id('')}",
            *(turn.session, turn.id, call.id, call.name, plugin),
            *(arguments, review.preview, grantable, review.scope),
        )
        answer = earlier.answer or await permissions.ask(
            self._turn, approval, already_open=earlier.approval is not None
        )
        if answer.decision == "deny":
            reason = f" Their reason: {answer.reason}" if answer.reason.strip() else ""
            raise _Closed("denied", f"The user denied this call.{reason}")

    async def _dispatch(self, arguments: dict[str, Any]) -> ToolOutput:
        turn, call = self._turn, self._call
        generation, _ = self._tool()
        self._dispatched = True

        def keep(request: KeepUndo) -> None:
            self._if_cut_short = (generation, request) if generation else None

        try:
            with turn.dispatch(generation, self._on_progress, on_undo=keep) as ref:
                if generation:
                    return await generation.call(RunTool(ref, call.id, call.name, arguments))
                assert turn.handle
                return await turn.handle.link.call(
                    RunCallerTool(ref, call.id, call.name, arguments)
                )
        except (StaleGeneration, Disconnected) as error:
            text = f"Outcome unknown: {error} Look at the current state before you try it again."
            raise _Closed("unknown", text) from None

    def _on_progress(self, deltas: Iterable[Delta]) -> None:
        text = self._held_back + "".join(delta.text for delta in deltas)
        text, self._held_back = self._turn.journal.scrubber.piece(text)
        self._progress = (self._progress + text)[-2000:]
        self._turn.draft.add([Delta("output", text, self._call.id)])

    def _interruption(self) -> ToolFinished:
        if not self._dispatched:
            return closing_result(self._call.id, self._before.started)
        text = "Interrupted while it ran. It may have taken effect in part."
        so_far = f" Its last output:\n{self._progress}" if self._progress.strip() else ""
        return outputs.plain(self._call.id, "interrupted", text + so_far)

    def _find(self) -> tuple[Generation | None, ToolSpec] | None:
        """The tool as it is now: a swap gives its new generation, and disabling takes it away."""
        turn, name = self._turn, self._call.name
        if name not in turn.offered:
            return None
        if turn.offered[name] is None:
            return (None, turn.handle.tools[name]) if turn.handle else None
        tool = turn.catalog().tools.get(name)
        return tool if tool and tool[0].plugin == turn.offered[name] else None

    def _tool(self) -> tuple[Generation | None, ToolSpec]:
        if tool := self._find():
            return tool
        raise _Closed("not_run", f"Not run: the tool {self._call.name} has been withdrawn.")
