"""Asking a person on stdin whether a call may run."""

import json
import sys
import unicodedata
from contextlib import suppress

from wuu_jupyter.client.shell import notebook_kernel
from wuu_kernel.records.tools import Approval, Decision

# Besides control and format characters: variation selectors, and letters that draw nothing.
_BLANK = {0x34F, 0x115F, 0x1160, 0x2800, 0x3164, 0xFFA0, *range(0xE0100, 0xE01F0)}


def visible(text: str) -> str:
    """Spell out each character that could hide, reorder or overwrite the text around it."""
    return "".join(ascii(character)[1:-1] if _hides(character) else character for character in text)


def printable(text: str) -> str:
    """Prose without the control characters that a terminal would obey."""
    return "".join(
        character
        for character in text
        if character in "\n\t" or unicodedata.category(character) != "Cc"
    )


def ask(approval: Approval) -> tuple[Decision, str]:
    """Blocks until there is an answer, which is a decision and the reason for a denial."""
    screen = sys.stdout if notebook_kernel() else sys.stderr
    print(f"\n{_describe(approval)}", file=screen, flush=True)
    always = "[a]lways in this session, " if approval.grantable else ""
    question = f"Allow {visible(approval.tool)}? [y]es, {always}[n]o, or type why not: "
    try:
        answer = _read(question).strip()
    except EOFError:
        return "deny", ""
    except KeyboardInterrupt:
        print("\nThis question is no longer open.", file=screen, flush=True)
        _drop_typing()
        raise
    if answer.lower() in ("y", "yes"):
        return "once", ""
    if answer.lower() in ("a", "always") and approval.grantable:
        return "session", ""
    return "deny", "" if answer.lower() in ("n", "no", "a", "always") else answer


def _describe(approval: Approval) -> str:
    """The preview and every argument that it does not already show, all of it uncut."""
    preview = approval.preview.text if approval.preview else ""
    title = approval.preview.title if approval.preview else ""
    others = [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in approval.arguments.items()
        if value != preview
    ]
    body = visible("\n".join(filter(None, [title, *others, preview])))
    # The bar keeps the model's text from passing for ours, and shows where a long text starts.
    lines = [f"  | {line}" for line in body.split("\n")]
    length = f" ({len(lines)} lines)" if len(lines) > 15 else ""
    ending = [f"  The end of {len(lines)} lines."] if length else []
    return "\n".join([f"wuu wants to use {visible(approval.tool)}{length}:", *lines, *ending])


def _read(question: str) -> str:
    if kernel := notebook_kernel():
        return str(kernel.raw_input(question))
    print(question, end="", file=sys.stderr, flush=True)
    if line := sys.stdin.readline():
        return line
    raise EOFError


def _drop_typing() -> None:
    """Half an answer to one question must not answer the next."""
    with suppress(ImportError):
        import termios

        if not notebook_kernel() and sys.stdin.isatty():
            termios.tcflush(sys.stdin, termios.TCIFLUSH)


def _hides(character: str) -> bool:
    if character in "\n\t ":
        return False
    return unicodedata.category(character)[0] in "CZ" or ord(character) in _BLANK
