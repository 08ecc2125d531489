"""`wuu ask`."""

import sys
import warnings
from typing import Literal

import click

from wuu_jupyter.cli.hosts import embedded
from wuu_jupyter.client.calls import ToolCall
from wuu_jupyter.client.cell import View
from wuu_jupyter.client.handles import Caller
from wuu_jupyter.client.opening import open_session
from wuu_jupyter.client.prompt import printable
from wuu_jupyter.errors import ApprovalWarning
from wuu_kernel import limits
from wuu_kernel.errors import WuuError
from wuu_kernel.records import events
from wuu_kernel.records.models import Delta
from wuu_kernel.records.sessions import Turn

_OUTPUT_LINES = 6


@click.command()
@click.argument("text")
@click.option("--session", "name", metavar="NAME", help="Continue this session, or start it.")
@click.option(
    "--approve",
    type=click.Choice(["ask", "all", "none"]),
    default="ask",
    show_default=True,
    help="Whether the agent may run code and change things.",
)
@click.option("--model", metavar="PROVIDER:NAME", help="The session's model.")
@click.option("--driver", metavar="ID", help="The loop for a new session.")
def ask(
    text: str,
    name: str | None,
    approve: Literal["ask", "all", "none"],
    model: str | None,
    driver: str | None,
) -> None:
    """Give the agent something to do in this folder. With - for TEXT, read it from stdin."""
    if text == "-":
        text = sys.stdin.buffer.read(limits.INPUT_BYTES + 4).decode("utf-8-sig", "replace")
    caller = Caller((), approve)
    caller.how_to_allow = "add --approve all"
    session = open_session(embedded(), name, model, driver, caller, {})
    live = sys.stdout.isatty()
    session._make_view = lambda turn: _TerminalView(turn, live)
    with warnings.catch_warnings(action="always", category=ApprovalWarning):
        warnings.showwarning = lambda message, *_, **__: _remark(f"Warning: {message}")
        try:
            turn = session.send(text)
        except WuuError:
            if session.name is None and not session.turns():
                session.delete()
            raise
    if not live and turn.text:
        click.echo(printable(turn.text))
    if turn.state != "completed":
        raise WuuError(turn.error or f"The turn was {turn.state}.")


class _TerminalView(View):
    """Tool calls go to stderr. The model's text streams only to a terminal, as a retry voids it."""

    def __init__(self, turn: Turn, live: bool) -> None:
        super().__init__(turn)
        self._streams = live
        self._printed = ""

    def take_delta(self, delta: Delta) -> None:
        before = len(self.live)
        super().take_delta(delta)
        if len(self.live) > before:
            self._print(delta.text)

    def take_event(self, event: events.Event) -> None:
        before = len(self.entries)
        super().take_event(event)
        if not self.concerns(event):
            return
        match event.body:
            case events.StepCompleted(aside=False):
                said = "".join(each for each in self.entries[before:] if isinstance(each, str))
                self._print(said[len(self._printed) :])
                self._end_line()
            case events.StepFailed(retry_at=float()):
                self._end_line()
                _remark(self.notice)
            case events.ToolFinished(result=result):
                _report(next(call for call in self.calls if call.id == result.call))

    def finish(self) -> None:
        self._end_line()

    def _print(self, text: str) -> None:
        self._printed += text
        if self._streams:
            click.echo(printable(text), nl=False)

    def _end_line(self) -> None:
        if self._streams and self._printed and not self._printed.endswith("\n"):
            click.echo()
        self._printed = ""


def _report(call: ToolCall) -> None:
    lines = [line[:200] for line in call.output.split("\n")]
    if len(lines) > _OUTPUT_LINES:
        lines[_OUTPUT_LINES - 1 :] = [f"… and {len(lines) - _OUTPUT_LINES + 1:,} more lines"]
    outcome = (call.outcome or "").replace("_", " ")
    _remark("\n".join([f"{call.name}: {outcome}", *(f"  {line}" for line in lines)]))


def _remark(text: str) -> None:
    click.secho(printable(text), dim=True, err=True)
