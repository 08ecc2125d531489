"""The `commands` service: what plugins offer for people to invoke."""

from wuu_kernel.records.base import Record
from wuu_kernel.records.manifest import CommandSpec
from wuu_kernel.records.plugins import CommandResult
from wuu_kernel.records.sessions import Binding
from wuu_kernel.rpc.calls import Call


class CommandEntry(Record, frozen=True):
    plugin: str
    command: CommandSpec


class ListCommands(Call[tuple[CommandEntry, ...]], frozen=True):
    method = "commands.list"
    only_for = "user"
    read_only = True
    binding: Binding = {}
    path: str = ""


class InvokeCommand(Call[CommandResult], frozen=True):
    """With a `session`, the workspace is that session's."""

    method = "commands.run"
    only_for = "user"
    plugin: str
    command: str
    text: str = ""
    session: str | None = None
    binding: Binding = {}
    path: str = ""
