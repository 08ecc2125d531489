"""The agent's standing instructions. The option `short` suits small models."""

from pathlib import Path

from wuu_kernel.sdk import Context

_FOUNDATION, _RULES, _SHORT = (
    (Path(__file__).parent / f"{name}.md").read_text(encoding="utf-8")
    for name in ("foundation", "rules", "short")
)


def setup(ctx: Context) -> None:
    if ctx.options.get("short"):
        ctx.prompt("foundation", _SHORT)
        return
    ctx.prompt("foundation", _FOUNDATION)
    for rule in _RULES.splitlines():
        ctx.prompt("rules", rule.removeprefix("- "))
