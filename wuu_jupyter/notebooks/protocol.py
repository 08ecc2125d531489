"""Cells, the changes that can be made to them, and the calls between the host and a browser tab.

A tab names a notebook by its path under the server's root.
"""

from typing import Any, Literal

from wuu_kernel.records.base import Record
from wuu_kernel.rpc.calls import Call

Json = dict[str, Any]

CELL_BYTES = 24_000_000
"""The size past which a cell is read with its outputs cut short."""


class CellOutline(Record, frozen=True):
    """A cell without its outputs. `shows` has `stream`, `error` and their media types."""

    id: str
    kind: str
    source: str
    tags: tuple[str, ...]
    editable: bool
    deletable: bool
    count: int | None
    shows: tuple[str, ...]
    running: bool


class NotebookOutline(Record, frozen=True):
    """`lasting_ids` are saved in the file. `edited` is the time of the last unsaved edit, or 0."""

    language: str
    lasting_ids: bool
    cells: tuple[CellOutline, ...]
    edited: float = 0


class WholeCell(Record, frozen=True):
    """A cell as nbformat has it. If it is `cut`, it has only a part of its outputs."""

    content: Json
    cut: bool


class InsertCell(Record, frozen=True, tag="insert"):
    """`after` is None for the top of the notebook."""

    id: str
    after: str | None
    content: Json


class EditCell(Record, frozen=True, tag="edit"):
    id: str
    expected: str
    source: str


class DeleteCell(Record, frozen=True, tag="delete"):
    id: str
    expected: str


class MoveCell(Record, frozen=True, tag="move"):
    id: str
    after: str | None


class SetOutputs(Record, frozen=True, tag="outputs"):
    """`trusted` outputs come from a run in this user's notebook kernel, and may be active HTML."""

    id: str
    count: int | None
    outputs: tuple[Json, ...]
    trusted: bool = False


CellChange = InsertCell | EditCell | DeleteCell | MoveCell | SetOutputs

Verdict = Literal["done", "missing", "changed", "running", "focused"]
"""Anything but `done` means that nothing was changed, and says what is wrong with the cell."""


class Applied(Record, frozen=True):
    """`version` is the hash of the file with the change in it. `unsaved` says why there is none."""

    verdict: Verdict
    version: str | None = None
    unsaved: str | None = None


class HoldNotebooks(Call[None], frozen=True):
    """All the notebooks that this tab has open."""

    method = "notebook.hold"
    only_for = "user"
    paths: tuple[str, ...]


class IsAgentVersion(Call[bool], frozen=True):
    """Whether the file with this hash is what the agent's last change left."""

    method = "notebook.is_agent_version"
    only_for = "user"
    read_only = True
    path: str
    version: str


class ReserveFile(Call[None], frozen=True):
    """Wait for a turn at the file, or end it. A save checks the file and then replaces it, so
    whatever anybody wrote in between would be lost."""

    method = "notebook.reserve"
    only_for = "user"
    path: str
    reserved: bool


# The host makes the calls below. A tab answers None when it no longer has the notebook.


class CatchUp(Call[None], frozen=True):
    """Merge into the tab whatever has changed in the file."""

    method = "tab.catch_up"
    path: str


class ReadOutline(Call[NotebookOutline | None], frozen=True):
    method = "tab.outline"
    path: str


class ReadCell(Call[WholeCell | None], frozen=True):
    method = "tab.cell"
    path: str
    id: str
    limit: int


class ApplyChange(Call[Applied | None], frozen=True):
    """Make the change and save. Once this call is cancelled, the tab must not begin it."""

    method = "tab.apply"
    path: str
    change: CellChange


class ShowOutputs(Call[bool | None], frozen=True):
    """The outputs of a cell that still runs, after the first `keep`. Nothing is saved.

    False means that the tab does not have those first ones. Without `outputs`, the code has not
    started, and the cell keeps what it shows. Without `running`, it never will.
    """

    method = "tab.show"
    path: str
    id: str
    keep: int
    outputs: tuple[Json, ...] | None
    running: bool


_Calls = tuple[type[Call[Any]], ...]
FROM_TABS: _Calls = (HoldNotebooks, IsAgentVersion, ReserveFile)
TO_TABS: _Calls = (CatchUp, ReadOutline, ReadCell, ApplyChange, ShowOutputs)
