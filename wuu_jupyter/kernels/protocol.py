"""What passes between the host and a client that lends its own process to the agent's code."""

from typing import Any

from wuu_kernel.records.base import Record
from wuu_kernel.records.plugins import TurnRef
from wuu_kernel.rpc.calls import Call

Output = dict[str, Any]
"""An output as nbformat has it, or a `clear_output` or `update_display_data` in the same form."""

STARTED = "execute_input"
"""The type of the one live output that says that the code has begun, with its `execution_count`."""

CALLER = "caller"
"""The notebook kernel of a turn that works on the variables of an embedded host's process."""

WORKING_FOR = "wuu_sessions"
"""In the metadata of an execute request: the sessions that wait for the code to finish."""


class Ran(Record, frozen=True):
    """`instance` names the process that ran the code. When it changes, the variables are gone."""

    outputs: tuple[Output, ...]
    failed: bool
    instance: str


class Work(Record, frozen=True):
    """Without a `turn`, it is the user who asks. A cell takes an execution count; other code none.

    `language` refuses a kernel that runs any other.
    """

    code: str
    turn: TurnRef | None
    language: str | None = None
    as_cell: bool = False


class RunCode(Call[Ran | None], frozen=True):
    """None means that the client no longer waits, and that the code did not run."""

    method = "jupyter.run"
    id: str
    work: Work


class Outputs(Call[None], frozen=True):
    """Live outputs of the `RunCode` with this id. Its answer holds all of them again."""

    method = "jupyter.outputs"
    id: str
    outputs: tuple[Output, ...]


class Waiting(Call[None], frozen=True):
    """While a client waits, its notebook kernel is busy, so the client runs that one's code."""

    method = "jupyter.waiting"
    only_for = "user"
    kernel: str
    waiting: bool


class Place(Record, frozen=True):
    notebook: str | None


class Locate(Call[Place | None], frozen=True):
    """Say which notebook kernel the client runs in. None means that it is not this server's."""

    method = "jupyter.locate"
    only_for = "user"
    kernel: str


class CountPages(Call[int], frozen=True):
    """How many connections come from somewhere other than a notebook kernel."""

    method = "jupyter.pages"
    only_for = "user"


def sessions_behind(turn: TurnRef | None) -> list[str]:
    """The sessions that cannot go on until this turn's call has returned."""
    return list(filter(None, (turn.session.id, turn.session.parent))) if turn else []
