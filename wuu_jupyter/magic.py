"""The `%%wuu` cell magic. The client is imported when the first such cell runs."""

import shlex
from typing import TYPE_CHECKING, Any

from IPython.core import magic_arguments
from IPython.core.error import UsageError
from IPython.core.magic import no_var_expand

if TYPE_CHECKING:
    from wuu_jupyter.client.session import Session
    from wuu_jupyter.client.turn import Turn

_shared: "Session | None" = None


def register(shell: Any) -> None:
    shell.register_magic_function(wuu, "cell")


@no_var_expand
def wuu(line: str, cell: str) -> "Turn":
    """Send the cell's text to the agent. The turn is the cell's result, and so becomes `_`.

    %%wuu [--session NAME] [--model MODEL] [--approve ask|all|none] [--context VARIABLE ...]

    Without --session, the cells share one session until the notebook's kernel restarts. --model
    becomes the session's model. --approve and --context hold for this cell alone.
    """
    from wuu_jupyter.client import shell

    options = _parse(line)
    variables = shell.caller_variables()
    if missing := [name for name in options.context if name not in variables]:
        raise UsageError(f"--context takes variables, and there is no {missing[0]}.")
    if not cell.strip():
        raise UsageError("Write the message on the lines under %%wuu.")
    session = _session(options.session, options.model, options.approve)
    session._caller.how_to_allow = "start the cell with %%wuu --approve all"
    turn = session.send(cell.strip(), context=[variables[name] for name in options.context])
    if not shell.notebook_kernel():
        print(turn.text)
    return turn


def _parse(line: str) -> Any:
    make: Any = magic_arguments.MagicArgumentParser
    parser = make(prog="%%wuu")
    parser.add_argument("-s", "--session")
    parser.add_argument("-m", "--model")
    parser.add_argument("-a", "--approve", choices=("ask", "all", "none"), default="ask")
    parser.add_argument("-c", "--context", nargs="+", action="extend", default=[])
    try:
        return parser.parse_args(shlex.split(line))
    except (ValueError, UsageError) as error:
        raise UsageError(f"{error}. The message goes on the lines under %%wuu.") from None


def _session(name: str | None, model: str | None, approve: Any) -> "Session":
    from wuu_jupyter.client.opening import session
    from wuu_kernel.api.sessions import UpdateSession
    from wuu_kernel.errors import Disconnected, NotFound

    global _shared
    if name is not None:
        return session(name, model=model, approve=approve)
    try:
        if _shared and model not in (_shared.info().model, None):
            _shared._connection.ask(UpdateSession(_shared.id, model=model))
    except (NotFound, Disconnected):
        _shared = None
    _shared = _shared or session(model=model)
    return _shared._approving(approve)
