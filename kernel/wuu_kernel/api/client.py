"""What the host sends to a client."""

from typing import Any

from wuu_kernel.records.events import Event
from wuu_kernel.records.models import Delta
from wuu_kernel.records.plugins import TurnRef
from wuu_kernel.records.sessions import Session
from wuu_kernel.records.tools import Approval, ToolOutput
from wuu_kernel.rpc.calls import Call


class Events(Call[None], frozen=True):
    """Committed events of a watched session."""

    method = "client.events"
    session: str
    events: tuple[Event, ...]


class Streamed(Call[None], frozen=True):
    """Live text of a watched session's running turn, to append to what came before.

    Drop a step's live text at its `step.completed` or `step.failed`, a call's `output` at its
    `tool.finished`, and all of it at `turn.started`, at `turn.ended` and when you watch anew.
    """

    method = "client.streamed"
    session: str
    deltas: tuple[Delta, ...]


class SessionChanged(Call[None], frozen=True):
    """A session's settings, state or totals changed. Not sent for every event."""

    method = "client.session"
    session: Session
    deleted: bool = False


class ApprovalOpened(Call[None], frozen=True):
    """A turn of this handle, or of one of its children, waits for `approvals.answer`."""

    method = "client.approval_opened"
    handle: str
    approval: Approval


class ApprovalClosed(Call[None], frozen=True):
    """The approval was answered, here or elsewhere, or its turn was stopped."""

    method = "client.approval_closed"
    handle: str
    approval: str


class DeniedUnattended(Call[None], frozen=True):
    """A call of this handle's turns was denied because nobody could be asked."""

    method = "client.denied"
    handle: str
    tool: str


class RunCallerTool(Call[ToolOutput], frozen=True):
    """Run one of the tools that came with `turn.handle`."""

    method = "client.run_tool"
    turn: TurnRef
    call: str
    name: str
    arguments: dict[str, Any]
