"""The services that every plugin has without asking, because they reach only what is its own."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from wuu_kernel.records.base import Record
from wuu_kernel.records.manifest import Name
from wuu_kernel.records.models import Delta
from wuu_kernel.records.plugins import Declaration
from wuu_kernel.records.tools import Preview
from wuu_kernel.rpc.calls import Call

Scope = Literal["user", "workspace"]
StorageKey = Annotated[str, Meta(min_length=1, max_length=512)]


class Update(Call[None], frozen=True):
    """Live text from a dispatch: a provider's deltas, or a tool's progress as `output`."""

    method = "execution.update"
    execution: str
    deltas: tuple[Delta, ...]


class KeepUndo(Call[None], frozen=True):
    """The `undo` and `preview` of a tool's call, in case it is stopped before it returns them."""

    method = "execution.keep_undo"
    execution: str
    undo: Any
    preview: Preview | None = None


class Redeclare(Call[None], frozen=True):
    """Replace the caller's declaration, after it has added or withdrawn something."""

    method = "plugin.declare"
    only_for = "plugin"
    declaration: Declaration


class Publish(Call[None], frozen=True):
    """Tell the workspace's plugins and watching clients of `PLUGIN/name`. Nothing is stored."""

    method = "plugin.publish"
    only_for = "plugin"
    name: Name
    data: Any = None


class GetOptions(Call[dict[str, Any]], frozen=True):
    """The caller's options as they are now."""

    method = "settings.get"
    only_for = "plugin"


class Stored(Record, frozen=True):
    """`version` is 0 for a key that does not exist."""

    key: str
    value: Any = None
    version: int = 0


class GetValue(Call[Stored], frozen=True):
    method = "storage.get"
    only_for = "plugin"
    key: StorageKey
    scope: Scope = "workspace"


class ListValues(Call[tuple[Stored, ...]], frozen=True):
    method = "storage.list"
    only_for = "plugin"
    prefix: str = ""
    scope: Scope = "workspace"


class PutValue(Call[Stored], frozen=True):
    """Store a value, or delete it with None. With `if_version`, another version is a conflict."""

    method = "storage.put"
    only_for = "plugin"
    key: StorageKey
    value: Any
    if_version: int | None = None
    scope: Scope = "workspace"
