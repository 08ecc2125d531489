"""One turn's events, folded into what was said and called."""

import dataclasses
from typing import Any

import msgspec

from wuu_jupyter.client.calls import ToolCall
from wuu_kernel.records import content, events
from wuu_kernel.records.models import Delta
from wuu_kernel.records.sessions import Turn


class Transcript:
    """`entries` are the model's texts and calls, in order. `notice` tells of a wait or an end."""

    def __init__(self, turn: Turn) -> None:
        self.entries: list[str | ToolCall] = []
        self.live: list[str] = []
        self.notice = "Waiting for the session…"
        self._turns = {turn.id, turn.joined}
        self._own = turn.id
        self._running = False
        self._places: dict[str, int] = {}

    @property
    def calls(self) -> list[ToolCall]:
        return [entry for entry in self.entries if isinstance(entry, ToolCall)]

    def concerns(self, event: events.Event) -> bool:
        return event.turn is not None and event.turn in self._turns

    def take_event(self, event: events.Event) -> None:
        if isinstance(event.body, events.InputSteered) and event.body.joined == self._own:
            self._turns.add(event.turn)
            self._running, self.notice = True, "Working…"
        if not self.concerns(event):
            return
        match event.body:
            case events.TurnStarted() | events.StepStarted():
                self._running, self.notice = True, "Working…"
                self.drop_live_text()
            case events.StepFailed(error, retry_at):
                self.notice = f"{error} Trying again…" if retry_at else error
                self.drop_live_text()
            case events.StepCompleted(reply=reply, aside=False):
                self.drop_live_text()
                for part in reply.parts:
                    self._add(part)
            case events.ToolFinished(result=result, data=data) if result.call in self._places:
                self._finish(result, data)
            case events.TurnEnded(state=state, error=error, pause=pause):
                self._running = False
                self.drop_live_text()
                ending = "" if state == "completed" else f"The turn ended as {state}."
                self.notice = error or (pause.message if pause and ending else ending)

    def take_delta(self, delta: Delta) -> None:
        if self._running and delta.kind == "text":
            self.live.append(delta.text)

    def drop_live_text(self) -> None:
        self.live = []

    def _add(self, part: content.ReplyPart) -> None:
        if isinstance(part, content.Text):
            self.entries.append(part.text)
        elif isinstance(part, content.ToolCall):
            self._places[part.id] = len(self.entries)
            self.entries.append(ToolCall(part.id, part.name, _parse(part.arguments)))

    def _finish(self, result: content.ToolResult, data: Any) -> None:
        call = self.entries[self._places[result.call]]
        assert isinstance(call, ToolCall)
        self.entries[self._places[result.call]] = dataclasses.replace(
            call,
            outcome=result.outcome,
            output=content.text_of(result.content),
            images=tuple(part for part in result.content if isinstance(part, content.Image)),
            data=data,
        )


def _parse(arguments: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(arguments, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return {}
