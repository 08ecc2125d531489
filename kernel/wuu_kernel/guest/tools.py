"""Tools on the plugin's side: from a function to a spec, and from its result to an output."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

import msgspec

from wuu_kernel.api.plugin import KeepUndo, Update
from wuu_kernel.errors import PluginError, WuuError
from wuu_kernel.guest.functions import TypedFunction, to_json
from wuu_kernel.records.content import Image, Text
from wuu_kernel.records.models import Delta
from wuu_kernel.records.plugins import TurnRef
from wuu_kernel.records.tools import Preview, ToolOutput, ToolSchema, ToolSpec
from wuu_kernel.rpc.calls import Link

TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class Execution:
    """The running call. A tool receives it through a parameter annotated with this type."""

    def __init__(self, turn: TurnRef, call: str, link: Link) -> None:
        self.turn = turn
        self.call = call
        self._link = link
        self._loop = asyncio.get_running_loop()

    def progress(self, text: str) -> None:
        """Add to the live output that people see. Safe to call from any thread."""
        update = Update(self.turn.execution, (Delta("output", text),))
        self._loop.call_soon_threadsafe(self._link.notify, update)

    async def keep_undo(self, undo: Any, preview: Preview | None = None) -> None:
        """Call this before a change. If the call is then stopped, it can still be undone with this.

        So the tool's `undo` function must cope with a change that was never made.
        """
        await self._link.call(KeepUndo(self.turn.execution, to_json(undo), preview))


class ToolFlags(TypedDict, total=False):
    """See `ToolSpec`. A read-only tool is concurrency-safe unless it says otherwise."""

    read_only: bool
    concurrency_safe: bool
    repeatable: bool
    destructive: bool
    capability: str


@dataclass(frozen=True)
class Tool:
    """`bind` checks JSON arguments and makes the keywords for `function` and `review`."""

    spec: ToolSpec
    bind: Callable[[dict[str, Any], Execution], dict[str, Any]]
    function: Callable[..., Any]
    review: Callable[..., Any] | None = None
    undo: Callable[[Any, TurnRef], Any] | None = None

    @classmethod
    def of(
        cls,
        function: Callable[..., Any],
        name: str | None = None,
        review: Callable[..., Any] | None = None,
        schema: ToolSchema | None = None,
        undo: Callable[[Any, TurnRef], Any] | None = None,
        **flags: Unpack[ToolFlags],
    ) -> "Tool":
        """With a ready `schema`, the function takes `(arguments, execution)` unchecked."""
        bind: Callable[[dict[str, Any], Execution], dict[str, Any]] = _pass_through
        if schema is None:
            typed = TypedFunction(function, injected=Execution)
            schema = ToolSchema(name or typed.name, typed.description, typed.parameters)
            bind = typed.bind
        check_tool_name(schema.name)
        read_only = flags.get("read_only", False)
        flags.setdefault("concurrency_safe", read_only)
        # Reviewing also checks the arguments, so nobody is asked about a call that cannot run.
        spec = ToolSpec(schema, reviewed=review is not None or not read_only, **flags)
        return cls(spec, bind, function, review, undo)


def check_tool_name(name: str) -> None:
    if not TOOL_NAME.fullmatch(name):
        raise PluginError(
            f"{name!r} cannot be a tool's name. Use 1 to 64 ASCII letters, digits, '_' and '-'."
        )


def output_of(result: Any) -> ToolOutput:
    """Text and images go to the model as they are, and anything else as JSON."""
    match result:
        case ToolOutput():
            return result
        case None:
            return ToolOutput()
        case Text() | Image():
            return ToolOutput((result,))
        case [Text() | Image(), *_] if all(isinstance(part, Text | Image) for part in result):
            return ToolOutput(tuple(result))
        case str():
            return ToolOutput((Text(valid_text(result)),))
    try:
        data = to_json(result)
        text = data if isinstance(data, str) else msgspec.json.encode(data).decode()
    except (TypeError, UnicodeError, RecursionError):
        return output_of(repr(result))
    return ToolOutput((Text(valid_text(text)),), data=None if data is text else data)


def failure_of(error: BaseException) -> ToolOutput:
    text = str(error) if isinstance(error, WuuError) else f"{type(error).__name__}: {error}"
    return ToolOutput((Text(valid_text(text)),), is_error=True)


def valid_text(text: str) -> str:
    """Replace lone surrogates, which JSON cannot carry."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _pass_through(arguments: dict[str, Any], execution: Execution) -> dict[str, Any]:
    return {"arguments": arguments, "execution": execution}
