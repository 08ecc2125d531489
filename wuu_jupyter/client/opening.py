"""Finding and making sessions."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from wuu_jupyter.client.connection import Connection, connection
from wuu_jupyter.client.handles import Caller, Rule
from wuu_jupyter.client.session import Session
from wuu_kernel.api import sessions as api
from wuu_kernel.records import sessions as records
from wuu_kernel.records.sessions import Binding

_PAGE = 1000


class Match(NamedTuple):
    session: Session
    excerpt: str


def session(
    name: str | None = None,
    *,
    model: str | None = None,
    tools: Iterable[Callable[..., Any]] = (),
    approve: Rule = "ask",
    driver: str | None = None,
    notebook: str | PathLike[str] | None = None,
) -> Session:
    """Open the session with this name in this workspace, or make it. No name makes a new one.

    Args:
        name: What to open it by again.
        model: `provider:name` or an alias. It becomes the session's model.
        tools: Typed functions, sync or async, that the model may call without approval.
        approve: `"ask"`, `"all"`, `"none"`, or a function of the `ToolCall` that returns True to
            allow it, and False or a reason to deny it. It covers only what this object sends.
        driver: The loop that runs its turns. It cannot change later.
        notebook: The notebook to work on, by default the calling one.
    """
    caller = Caller(tools, approve)
    host = connection()
    binding = {"kernel": host.kernel}
    if notebook is not None and str(path := Path(notebook).absolute()) != host.notebook:
        binding = {"notebook": str(path)}
    return open_session(host, name, model, driver, caller, binding)


def sessions(*, archived: bool = False) -> list[Session]:
    """This workspace's sessions, the latest first."""
    host = connection()
    return [_listed(host, record) for record in list_sessions(host, host.path, archived)]


def search(query: str) -> list[Match]:
    """This workspace's sessions in which all the words of `query` were said."""
    host = connection()
    hits = host.ask(api.SearchSessions(query, host.path))
    return [Match(_listed(host, hit.session), hit.excerpt) for hit in hits]


def open_session(
    host: Connection,
    name: str | None,
    model: str | None,
    driver: str | None,
    caller: Caller,
    binding: Binding,
) -> Session:
    notebook = binding.get("notebook") or host.notebook
    request = api.CreateSession(
        path=notebook or host.path,
        name=name,
        model=model,
        driver=driver,
        binding={"notebook": notebook} if notebook else {},
    )

    async def opened() -> records.Session:
        record = await host.call(request)
        caller.session = record.id
        # This takes up the turns that an earlier run of the same program left unfinished.
        await host.handles.attach(caller)
        return record

    return Session(host, host.submit(opened()).result(), caller, binding)


def list_sessions(host: Connection, path: str, archived: bool) -> list[records.Session]:
    found: list[records.Session] = []
    while True:
        page = host.ask(
            api.ListSessions(path=path, archived=archived, limit=_PAGE, offset=len(found))
        )
        found += page
        if len(page) < _PAGE:
            return found


def _listed(host: Connection, record: records.Session) -> Session:
    return Session(host, record, Caller((), "ask"), {"kernel": host.kernel})
