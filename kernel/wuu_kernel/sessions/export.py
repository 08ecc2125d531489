"""A session as JSON Lines (the whole log), or as Markdown or a notebook (the conversation)."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from wuu_kernel.markdown import fence, inert, literal
from wuu_kernel.records import events
from wuu_kernel.records.content import Content, Image, ToolCall
from wuu_kernel.records.events import Event
from wuu_kernel.records.sessions import Input, Session

_PYTHON = "code.python"


@dataclass
class _Call:
    call: ToolCall
    capability: str
    finished: events.ToolFinished | None = None

    @property
    def content(self) -> tuple[Content, ...]:
        return self.finished.result.content if self.finished else ()

    @property
    def code(self) -> str | None:
        """The source, if the call is one piece of Python."""
        try:
            arguments = msgspec.json.decode(self.call.arguments, type=dict[str, Any])
        except msgspec.DecodeError:
            return None
        code = arguments.get("code")
        return code if self.capability == _PYTHON and isinstance(code, str) else None


def as_jsonl(session: Session, log: Sequence[Event]) -> str:
    return msgspec.json.Encoder().encode_lines([session, *log]).decode()


def as_markdown(session: Session, log: Sequence[Event]) -> str:
    blocks = _blocks(session, log)
    return "\n\n".join(each if isinstance(each, str) else _describe(each) for each in blocks) + "\n"


def as_notebook(session: Session, log: Sequence[Event]) -> str:
    """Python that ran becomes a code cell. What was denied or never ran does not."""
    cells: list[dict[str, Any]] = []
    for number, block in enumerate(_blocks(session, log)):
        cell: dict[str, Any] = {"id": f"cell-{number}", "metadata": {}}
        cell |= {"cell_type": "markdown", "source": block}
        if isinstance(block, _Call):
            ran = block.finished and block.finished.result.outcome in ("ok", "error")
            if ran and block.code is not None:
                outputs = [_output(part) for part in block.content]
                cell |= {"cell_type": "code", "source": block.code}
                cell |= {"execution_count": None, "outputs": outputs}
            else:
                cell["source"] = _describe(block)
        cells.append(cell)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4}
    return msgspec.json.format(msgspec.json.encode(notebook | {"nbformat_minor": 5})).decode()


def _blocks(session: Session, log: Sequence[Event]) -> list[str | _Call]:
    blocks: list[str | _Call] = [f"# {literal(session.title or session.name or 'Session')}"]
    inputs: dict[str | None, Input] = {}
    calls: dict[str, _Call] = {}
    for event in log:
        match event.body:
            case events.InputAccepted(input):
                inputs[event.turn] = input
            case events.TurnStarted(attempt=1):
                blocks.append("\n\n".join(_said(inputs[event.turn])))
            case events.InputSteered(joined):
                blocks.append("\n\n".join(_said(inputs[joined])))
            case events.StepCompleted(reply, capabilities, aside=False):
                if reply.text:
                    blocks.append(f"**Agent**\n\n{inert(reply.text)}")
                for call in reply.calls:
                    calls[call.id] = _Call(call, capabilities.get(call.name, ""))
                    blocks.append(calls[call.id])
            case events.ToolFinished(result) as finished:
                calls[result.call].finished = finished
            case events.PluginEvent(plugin, name, _, text):
                blocks.append(f"*{literal(plugin)}: {literal(name)}*\n\n{inert(text)}".strip())
            case events.TurnUndone(changes):
                blocks.append("\n".join(f"- *Undo:* {literal(each.text)}" for each in changes))
            case events.TurnEnded("failed" | "interrupted" as state, error):
                blocks.append(f"> The turn {_ENDINGS[state]}. {literal(error or '')}")
    return blocks


_ENDINGS = {"failed": "failed", "interrupted": "was interrupted"}


def _said(input: Input) -> Iterator[str]:
    who = {"user": "You", "host": "wuu", "plugin": f"Plugin {input.origin.name}"}[input.origin.kind]
    yield f"**{literal(who)}**"
    yield inert(input.shown)
    for attachment in input.attachments:
        yield f"*Attached: {literal(attachment.label)}*"


def _describe(call: _Call) -> str:
    outcome = call.finished.result.outcome.replace("_", " ") if call.finished else "running"
    code = call.code
    parts = [
        f"**{literal(call.call.name)}** ({outcome})",
        fence(call.call.arguments, "json") if code is None else fence(code, "python"),
    ]
    for part in call.content:
        if isinstance(part, Image):
            parts.append(f"![Image](data:{part.media_type};base64,{_base64(part)})")
        else:
            parts.append(fence(part.text))
    return "\n\n".join(parts)


def _output(part: Content) -> dict[str, Any]:
    if isinstance(part, Image):
        data = {part.media_type: _base64(part)}
        return {"output_type": "display_data", "data": data, "metadata": {}}
    return {"output_type": "stream", "name": "stdout", "text": part.text}


def _base64(image: Image) -> str:
    return base64.b64encode(image.data).decode()
