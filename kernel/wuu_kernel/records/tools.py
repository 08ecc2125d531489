"""Tools, their outputs, and the approvals that let them run."""

from fnmatch import fnmatchcase
from typing import Any, Literal, get_args

from wuu_kernel.records.base import Record, Sparse
from wuu_kernel.records.content import Content


class ToolSchema(Sparse, frozen=True):
    """A tool as the model sees it."""

    name: str
    description: str
    parameters: dict[str, Any]


class ToolSpec(Sparse, frozen=True):
    """A tool as its plugin declares it.

    - `read_only`: it changes nothing, and so runs without asking.
    - `concurrency_safe`: it may run beside other such calls.
    - `repeatable`: it may run again when a crash left its outcome unknown.
    - `destructive`: it asks each time; "allow for this session" is not offered.
    - `capability`: what kind of thing it is to the UI, such as `command.bash`.
    - `reviewed`: the plugin judges each call first, and its `Review` overrides `read_only`.
    """

    schema: ToolSchema
    read_only: bool = False
    concurrency_safe: bool = False
    repeatable: bool = False
    destructive: bool = False
    capability: str = ""
    reviewed: bool = False


Access = Literal["read", "edit", "run", "confirm"]


class Preview(Sparse, frozen=True):
    """Text that shows what a call will do or did. `language` is for highlighting, e.g. `diff`.

    `path` is the file that it is about, from the session's folder.
    """

    title: str = ""
    text: str = ""
    language: str = ""
    path: str | None = None


class Review(Sparse, frozen=True):
    """A tool's own judgement of one call, made before permission is decided.

    `read` runs freely. `edit` and `run` ask, unless the permission mode or a grant covers them.
    `confirm` asks a person whatever the mode, the grants and the caller's `approve` say.
    A grant that is given for a call with a `scope` covers only the tool's calls with that scope.
    """

    access: Access
    preview: Preview | None = None
    scope: str = ""


class ToolOutput(Sparse, frozen=True):
    """`content` is for the model. `data` and `preview` are for people and programs only.

    `undo` is any JSON that the tool's own `undo` function needs to revert this call.
    """

    content: tuple[Content, ...] = ()
    is_error: bool = False
    data: Any = None
    preview: Preview | None = None
    undo: Any = None


class Undone(Record, frozen=True):
    """What became of one change. It is not `reverted` if that would destroy a later edit."""

    text: str
    reverted: bool = True


class Approval(Record, frozen=True):
    """A question to a person. The answer covers this one call, whose arguments never change."""

    id: str
    session: str
    turn: str
    call: str
    tool: str
    plugin: str
    arguments: dict[str, Any]
    preview: Preview | None = None
    grantable: bool = True
    scope: str = ""


def grant_for(plugin: str, tool: str, scope: str = "") -> str:
    return f"{plugin}/{tool}:{scope}" if scope else f"{plugin}/{tool}"


Decision = Literal["once", "session", "deny"]

PermissionMode = Literal["read_only", "ask", "edit", "all"]
"""From strictest to loosest. `edit` lets changes through, and still asks before code runs."""

MODES: tuple[PermissionMode, ...] = get_args(PermissionMode)


class ToolPolicy(Sparse, frozen=True):
    """Which tools a session is offered, as glob patterns. No `allow` means all of them."""

    allow: tuple[str, ...] | None = None
    deny: tuple[str, ...] = ()

    def allows(self, name: str) -> bool:
        return _matches(name, self.allow) and not _matches(name, self.deny)

    def __and__(self, other: "ToolPolicy") -> "ToolPolicy":
        """A policy that allows no more than either does."""
        patterns = (*(self.allow or ()), *(other.allow or ()))
        both = (
            each for each in patterns if _matches(each, self.allow) and _matches(each, other.allow)
        )
        unlimited = self.allow is None and other.allow is None
        return ToolPolicy(None if unlimited else tuple(both), self.deny + other.deny)


def _matches(name: str, patterns: tuple[str, ...] | None) -> bool:
    return patterns is None or any(fnmatchcase(name, pattern) for pattern in patterns)
