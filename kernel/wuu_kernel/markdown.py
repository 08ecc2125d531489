"""Markdown from a model or a tool, made safe for renderers that we do not control."""

import re

_CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_ACTIVE = re.compile(
    r"<(?![ =])"  # HTML and autolinks
    r"|!(?=\[)"  # images
    r"|(?<=\])[(:](?!\s*(?:https?://|mailto:|#))"  # links to anywhere else
    r"|`(?=``)|~(?=~~)"  # fences that would swallow ours
)


def fence(text: str, language: str = "") -> str:
    """A code block that nothing in `text` can close."""
    ticks = "`" * max(3, 1 + max((len(run) for run in re.findall("`+", text)), default=0))
    return f"{ticks}{re.sub(r'[^A-Za-z0-9_+-]', '', language)}\n{text.rstrip()}\n{ticks}"


def literal(text: str) -> str:
    """One line that shows exactly `text`."""
    return re.sub(r"[!-/:-@\[-`{-~]", _entity, " ".join(text.split()))


def inert(markdown: str) -> str:
    """Keep the formatting, but let no HTML, image or script link through.

    Renderers differ on where code starts and ends, so nothing rests on their agreeing with us:
    code blocks are rewritten in the one form that all of them read alike, and everything else is
    escaped whether it is code or not.
    """
    from markdown_it import MarkdownIt

    lines = re.split(r"\r\n|\r|\n", markdown)
    pieces, position = [], 0
    for token in MarkdownIt("commonmark", {"html": False}).disable("inline").parse(markdown):
        if token.type in ("fence", "code_block") and token.map:
            pieces.append(_prose(lines[position : token.map[0]]))
            pieces.append(fence(token.content, token.info.strip().partition(" ")[0]))
            position = token.map[1]
    pieces.append(_prose(lines[position:]))
    return "\n\n".join(piece for piece in pieces if piece)


def _prose(lines: list[str]) -> str:
    return "\n".join(_line(line) for line in lines).strip("\n")


def _line(line: str) -> str:
    pieces, position = [], 0
    for span in _CODE_SPAN.finditer(line) if line.count("`") < 200 else ():
        if _ACTIVE.search(span[0]):
            pieces.append(_ACTIVE.sub(_entity, line[position : span.start()]))
            pieces.append(f"<code>{literal(span[2])}</code>")
            position = span.end()
    pieces.append(_ACTIVE.sub(_entity, line[position:]))
    return "".join(pieces)


def _entity(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"
