"""Sent as source to an IPython kernel, whose environment need not have wuu.

A queued execute request cannot be taken back. So the agent's requests carry a ticket, which is
good only until anything else runs: one that finds itself behind a user's cell does nothing.
"""

from typing import Any


def issue(kernel: Any, ticket: str) -> None:
    execute = kernel.shell_handlers["execute_request"]
    if hasattr(execute, "wuu_tickets"):
        execute.wuu_tickets.add(ticket)
        return
    tickets = {ticket}

    def check_ticket(stream: Any, ident: Any, request: Any) -> Any:
        metadata = request.get("metadata") or {}
        if "wuu_ticket" in metadata and metadata["wuu_ticket"] not in tickets:
            request["content"].update(code="", silent=True)
        elif "wuu_probe" not in metadata and not request["header"].get("subshell_id"):
            tickets.clear()
        return execute(stream, ident, request)

    check_ticket.wuu_tickets = tickets  # type: ignore[attr-defined]
    kernel.shell_handlers["execute_request"] = check_ticket
    _contain_exit(kernel.shell)


def _contain_exit(shell: Any) -> None:
    """The agent's `exit()` ends its code, and not the kernel with the user's variables."""
    end_kernel = shell.ask_exit

    def ask_exit() -> None:
        if "wuu_ticket" in (shell.parent_header.get("metadata") or {}):
            raise SystemExit
        end_kernel()

    shell.ask_exit = ask_exit
