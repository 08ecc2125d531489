"""The form of a turn that stays in a saved notebook, for GitHub and nbconvert.

It is HTML, because each Markdown renderer has its own idea of what is markup. Nothing that a
model or tool wrote becomes a tag or is fetched.
"""

import base64
import json
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from wuu_jupyter.client.calls import ToolCall
from wuu_jupyter.client.transcript import Transcript

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_OUTPUT_CHARACTERS = 3000


def plain_form(transcript: Transcript) -> dict[str, str]:
    """A MIME bundle."""
    entries = [*transcript.entries, "".join(transcript.live)]
    blocks = [
        _markdown().render(entry) if isinstance(entry, str) else _call(entry) for entry in entries
    ]
    lines = [entry if isinstance(entry, str) else f"[{_title(entry)}]" for entry in entries]
    if transcript.notice:
        blocks.append(f"<p><em>{escape(transcript.notice)}</em></p>")
    return {
        "text/html": f'<div class="wuu-turn">\n{"".join(blocks)}</div>',
        "text/plain": "\n\n".join(filter(None, [*lines, transcript.notice])),
    }


def _call(call: ToolCall) -> str:
    values = list(call.arguments.values())
    alone = len(values) == 1 and isinstance(values[0], str)
    given = values[0] if alone else json.dumps(call.arguments, indent=2, ensure_ascii=False)
    output = call.output[:_OUTPUT_CHARACTERS] + "…" * (len(call.output) > _OUTPUT_CHARACTERS)
    texts = "".join(f"<pre><code>{escape(text)}</code></pre>" for text in (given, output) if text)
    images = "".join(
        f'<p><img alt="An image from {escape(call.name)}" '
        f'src="data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"></p>\n'
        for image in call.images
    )
    return f"<details><summary>{escape(_title(call))}</summary>{texts}</details>\n{images}"


def _title(call: ToolCall) -> str:
    outcome = (call.outcome or "running").replace("_", " ")
    return call.name if outcome == "ok" else f"{call.name}: {outcome}"


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # With this rule off, an image is a link that nobody follows without a click.
    return MarkdownIt("js-default").disable("image")
