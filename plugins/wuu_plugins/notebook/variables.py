"""`inspect_variables`, which leaves no cell, name or history entry behind."""

import json
import secrets
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from wuu_kernel.sdk import Content, Context, Execution, ToolError

from .book import Json, Shelf

MAX_NAMES = 20


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    summary: str


class Inspection:
    """The `code` that summarises the named variables, or lists all, and how to read its outputs."""

    def __init__(self, names: list[str]) -> None:
        if wrong := [name for name in names if not name.isidentifier()]:
            raise ToolError(f"{wrong[0]!r} is not a variable's name. Expressions need run_python.")
        if len(names) > MAX_NAMES:
            raise ToolError(f"That is {len(names)} names; the limit is {MAX_NAMES}.")
        # The user's threads may print at the same time.
        self._marker = secrets.token_hex(8)
        source = f"{_source()}\nreport(variables, {names!r}, {self._marker!r})"
        builtins = "__import__('builtins')"
        self.code = f"{builtins}.exec({source!r}, {{'variables': {builtins}.globals()}})"

    def read(self, ran: Json) -> tuple[int, list[Variable]]:
        """How many variables there are, and those that are listed."""
        printed = "".join(output.get("text", "") for output in ran["outputs"])
        _, found, answer = printed.partition(self._marker)
        if not found:
            errors = (output["ename"] for output in ran["outputs"] if "ename" in output)
            raise ToolError(f"The variables could not be read: {next(errors, 'no answer')}.")
        (total, entries), _ = json.JSONDecoder().raw_decode(answer)
        return total, [
            Variable(**{key: text.encode(errors="replace").decode() for key, text in entry.items()})
            for entry in entries
        ]


def offer(ctx: Context, shelf: Shelf) -> None:
    @ctx.tool(read_only=True)
    async def inspect_variables(
        execution: Execution, names: tuple[str, ...] = (), notebook: str = ""
    ) -> list[Content]:
        """List the live Python variables. Give `names` for columns, statistics and first rows."""
        turn, inspection = execution.turn, Inspection(list(names))
        book = await shelf.named(turn, notebook) if notebook else None
        place = book.place if book else None
        ran = await shelf.notebooks.call("evaluate", turn=turn, code=inspection.code, place=place)
        total, found = inspection.read(ran["ran"])
        lines = [
            each.summary if names else f"{each.name}: {each.type} {each.summary}" for each in found
        ]
        if total > len(found):
            lines.append(f"[These are the last {len(found)} of {total:,} variables.]")
        text = ("\n\n" if names else "\n").join(lines) or "There are no variables."
        told = ran["ran"] | {"outputs": [{"output_type": "stream", "name": "stdout", "text": text}]}
        return await shelf.kernels.call(
            "report", list[Content], turn=turn, ran=told, notebook=ran["notebook"]
        )


@cache
def _source() -> str:
    return Path(__file__).with_name("summaries.py").read_text(encoding="utf-8")
