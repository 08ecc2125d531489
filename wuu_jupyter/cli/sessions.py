"""`wuu sessions`."""

import sys
from datetime import datetime
from pathlib import Path

import click

from wuu_jupyter.cli.hosts import embedded
from wuu_jupyter.cli.output import json_option, print_json, print_table
from wuu_jupyter.client.handles import Caller
from wuu_jupyter.client.opening import list_sessions
from wuu_jupyter.client.prompt import printable
from wuu_jupyter.client.session import FORMATS, Format, Session
from wuu_kernel.api.sessions import SearchSessions
from wuu_kernel.errors import NotFound
from wuu_kernel.records import sessions as records


@click.group(invoke_without_command=True)
@json_option
@click.option("--archived", is_flag=True, help="List the archived sessions.")
@click.pass_context
def sessions(ctx: click.Context, as_json: bool, archived: bool) -> None:
    """List and manage this workspace's sessions. SESSION is a name or an id."""
    if ctx.invoked_subcommand:
        return
    host = embedded()
    found = list_sessions(host, host.path, archived)
    if as_json:
        print_json(found)
    elif found:
        columns = ("Session", "Title", "State", "Updated", "Tokens", "Cost")
        print_table(columns, [_row(each) for each in found])
    elif archived:
        click.echo("No session here is archived.")
    else:
        click.echo('There are no sessions here yet. Start one with: wuu ask "..."')


@sessions.command()
@click.argument("words", nargs=-1, required=True)
@json_option
def search(words: tuple[str, ...], as_json: bool) -> None:
    """Find the sessions in which all these words were said."""
    host = embedded()
    hits = host.ask(SearchSessions(" ".join(words), host.path))
    if as_json:
        print_json(hits)
    elif hits:
        rows = [(hit.session.name or hit.session.id, hit.excerpt) for hit in hits]
        print_table(("Session", "Match"), rows)
    else:
        click.echo("No session has all those words.")


@sessions.command()
@click.argument("session")
@click.option("--format", type=click.Choice(list(FORMATS.values())), help="[default: markdown]")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="Write to this new file, in the format of its ending.",
)
def export(session: str, format: Format | None, output: Path | None) -> None:
    """Print a session as Markdown, JSON Lines or a notebook."""
    try:
        text = _find(session).export(output, format=format)
    except OSError as error:
        raise click.ClickException(f"{output} was not written: {error.strerror}.") from None
    if output is None:
        sys.stdout.buffer.write((printable(text) if sys.stdout.isatty() else text).encode())


@sessions.command()
@click.argument("session")
@click.argument("name")
def rename(session: str, name: str) -> None:
    """Give a session a new name."""
    _find(session).rename(name)


@sessions.command()
@click.argument("session")
@click.option("--undo", is_flag=True, help="Bring it back.")
def archive(session: str, undo: bool) -> None:
    """Hide a session from lists. Nothing is lost."""
    _find(session).archive(not undo)


@sessions.command()
@click.argument("session")
@click.option("--yes", is_flag=True, help="Do not ask.")
def delete(session: str, yes: bool) -> None:
    """Erase a session for good. Its forks stay whole."""
    found = _find(session)
    if not yes:
        click.confirm(f'Erase "{printable(found.title or session)}" for good?', abort=True)
    found.delete()


def _find(wanted: str) -> Session:
    host = embedded()
    for archived in (False, True):
        for record in list_sessions(host, host.path, archived):
            if wanted in (record.name, record.id):
                return Session(host, record, Caller((), "none"), {})
    raise NotFound(f'This workspace has no session "{wanted}". List them with: wuu sessions')


def _row(session: records.Session) -> tuple[str, ...]:
    states = {
        "read-only": session.read_only,
        "needs approval": session.approvals,
        "running": session.running,
        "paused": session.pause,
        "queued": session.queued,
    }
    return (
        session.name or session.id,
        session.title,
        next((state for state, holds in states.items() if holds), "idle"),
        f"{datetime.fromtimestamp(session.updated):%Y-%m-%d %H:%M}",
        f"{session.usage.total_tokens:,}",
        "" if session.usage.cost is None else f"${session.usage.cost:.2f}",
    )
