"""Writes the default CSS, the TypeScript and the reference page of the appearance contract.

Run this file to bring docs/tokens.md up to date.
"""

import json
from pathlib import Path
from typing import get_args

from wuu_kernel.appearance.tokens import Kind, Token, contract
from wuu_kernel.records.ui import NativeTarget, SlotTarget

PAGE = Path(__file__).parents[2] / "docs/tokens.md"

INTRODUCTION = """\
# Tokens

<!-- Generated from kernel/wuu_kernel/appearance/tokens.json by widgets/build/contract.py. -->

wuu takes every colour, font, radius and shadow from these CSS variables. A [theme](ui.md#themes)
sets any of them, and a plugin's own CSS should read them.

With no theme chosen, a token follows its JupyterLab variable, and has its default where there is
none. Under a theme, a colour that the theme leaves out has its default, or its dark default on a
dark base.
"""

HEADINGS: dict[str, tuple[Kind, ...]] = {
    "Colours": ("color",),
    "Type and spacing": ("font", "length", "line", "number"),
    "Shapes": ("radius", "border", "shadow"),
    "Motion": ("time", "easing"),
}


def default_css() -> str:
    lines = [f"  {name}: {_following_lab(token)};" for name, token in contract().items()]
    return "\n".join([":where(:root) {", *lines, "}\n"])


def _following_lab(token: Token) -> str:
    value = f"var({token.lab}, {token.default})" if token.lab else token.default
    return f"color-mix(in srgb, {value} 60%, var(--wuu-color-text))" if token.faint else value


def typescript() -> str:
    tokens = {
        name: {"kind": token.kind, "light": token.default, "dark": token.dark or token.default}
        for name, token in contract().items()
    }
    return (
        f"export const tokens = {json.dumps(tokens, indent=2)} as const;\n"
        f"export const slotTargets = {json.dumps(get_args(SlotTarget))} as const;\n"
        f"export const nativeTargets = {json.dumps(get_args(NativeTarget))} as const;\n"
        "export type TokenName = keyof typeof tokens;\n"
        'export type TokenKind = (typeof tokens)[TokenName]["kind"];\n'
        "export type SlotTarget = (typeof slotTargets)[number];\n"
        "export type NativeTarget = (typeof nativeTargets)[number];\n"
    )


def reference_page() -> str:
    lines = [INTRODUCTION]
    for heading, kinds in HEADINGS.items():
        lines += [f"## {heading}\n", "| Token | Use | JupyterLab | Default |", "|---|---|---|---|"]
        lines += [_row(name, token) for name, token in contract().items() if token.kind in kinds]
        lines.append("")
    return "\n".join(lines)


def _row(name: str, token: Token) -> str:
    alias = f", or `{token.alias}`" if token.alias else ""
    lab = f"`{token.lab}`{', with more contrast' * token.faint}" if token.lab else ""
    dark = f"; dark: `{token.dark}`" if token.dark else ""
    return f"| `{name}`{alias} | {token.use} | {lab} | `{token.default}`{dark} |"


if __name__ == "__main__":
    PAGE.write_text(reference_page(), encoding="utf-8")
