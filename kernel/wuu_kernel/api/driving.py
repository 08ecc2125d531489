"""The gateways, as a driver sees them. `execution` comes from the `TurnRef` that it was given."""

from typing import Any

from wuu_kernel.records.content import ToolResult
from wuu_kernel.records.events import Aside
from wuu_kernel.records.models import Reply
from wuu_kernel.rpc.calls import Call


class RequestModel(Call[Reply], frozen=True):
    """Take one step. Refused while a call is open, or when the model has nothing to answer."""

    method = "execution.request"
    only_for = "plugin"
    execution: str
    allow_calls: bool = True


class RunCalls(Call[tuple[ToolResult, ...]], frozen=True):
    """Run open calls of the last reply, by id. Neighbours that are safe together run together."""

    method = "execution.run"
    only_for = "plugin"
    execution: str
    calls: tuple[str, ...]


class SkipCalls(Call[None], frozen=True):
    """Close open calls as not run, and tell the model why."""

    method = "execution.skip"
    only_for = "plugin"
    execution: str
    calls: tuple[str, ...]
    reason: str


class TakeSteering(Call[int], frozen=True):
    """Add the waiting steering inputs to the history, and return how many there were."""

    method = "execution.take_steering"
    only_for = "plugin"
    execution: str


class AskToStop(Call[bool], frozen=True):
    """False means that steering or a hook has just given the model more to do."""

    method = "execution.may_stop"
    only_for = "plugin"
    execution: str


class AddNote(Call[None], frozen=True):
    """Add a message for the model, framed as coming from the driver's plugin."""

    method = "execution.note"
    only_for = "plugin"
    execution: str
    text: str


class SaveCheckpoint(Call[None], frozen=True):
    """It is committed together with the events before it, and with its `note`, if it has one."""

    method = "execution.checkpoint"
    only_for = "plugin"
    execution: str
    state: Any
    note: str | None = None


class EmitEvent(Call[None], frozen=True):
    """Write to the turn's log under the caller's name. Tools and hooks may do this too."""

    method = "execution.emit"
    only_for = "plugin"
    execution: str
    name: str
    data: Any = None
    text: str = ""


class RequestAside(Call[Reply], frozen=True):
    """Ask the turn's model outside the conversation. Tools and hooks may do this too."""

    method = "execution.aside"
    only_for = "plugin"
    execution: str
    aside: Aside
    max_output_tokens: int | None = None
