"""From what a tool returned to the result that is stored and shown to the model."""

import msgspec

from wuu_kernel import limits
from wuu_kernel.records.content import Content, Image, Outcome, Text, ToolResult, text_of
from wuu_kernel.records.events import ToolFinished
from wuu_kernel.records.tools import Preview, ToolOutput

IMAGE_BYTES = 3_750_000  # 5 MB in base64, the most that every provider takes
IMAGES_BYTES = 12 * limits.MIB
DATA_BYTES = limits.MIB


def plain(call: str, outcome: Outcome, text: str, unattended: bool = False) -> ToolFinished:
    shown = _ends(text, limits.SHOWN_OUTPUT_CHARACTERS, "")
    return ToolFinished(ToolResult(call, outcome, (Text(shown),)), unattended=unattended)


def finish(call: str, output: ToolOutput) -> tuple[ToolFinished, str | None]:
    """The event, and the full text if the event holds only its start and end."""
    content = _bounded(output.content)
    text = text_of(content)
    full = None
    if len(text) > limits.SHOWN_OUTPUT_CHARACTERS:
        full = _ends(text, limits.KEPT_OUTPUT_CHARACTERS, " and were not kept")
        pointer = f" here. The whole output has the id {call}"
        images = (part for part in content if isinstance(part, Image))
        content = (Text(_ends(full, limits.SHOWN_OUTPUT_CHARACTERS, pointer)), *images)
    result = ToolResult(
        call, "error" if output.is_error else "ok", content or (Text("(no output)"),)
    )
    data = output.data if len(msgspec.json.encode(output.data)) <= DATA_BYTES else None
    preview = bounded_preview(output.preview)
    return ToolFinished(result, data, preview, len(full) if full else None), full


def bounded_preview(preview: Preview | None) -> Preview | None:
    return preview and msgspec.structs.replace(preview, text=_ends(preview.text, DATA_BYTES, ""))


def _bounded(content: tuple[Content, ...]) -> tuple[Content, ...]:
    """An image that a provider refuses would fail every later request of the session."""
    kept: list[Content] = []
    total = 0
    for part in content:
        if isinstance(part, Image):
            total += len(part.data)
            fits = 0 < len(part.data) <= IMAGE_BYTES and total <= IMAGES_BYTES
            kept.append(
                part if fits else Text(f"[An image of {len(part.data):,} bytes is left out]")
            )
        elif part.text.strip():
            kept.append(part)
    return tuple(kept)


def _ends(text: str, limit: int, remark: str) -> str:
    if len(text) <= limit:
        return text
    head, tail = limit * 5 // 8, limit * 2 // 8
    gap = f"[Characters {head:,} to {len(text) - tail:,} are left out{remark}.]"
    return f"{text[:head]}\n\n{gap}\n\n{text[-tail:]}"
