"""The host that a command acts through, and the servers that must follow it."""

from pathlib import Path

import click

from wuu_jupyter.cli.hosts import ask_server, embedded, server_files
from wuu_jupyter.client.connection import Connection
from wuu_jupyter.hosting import default_home
from wuu_kernel.api.management import RefreshPlugins
from wuu_kernel.errors import WuuError
from wuu_kernel.rpc.calls import Call, R


class Workbench:
    """Calls go to a running server that serves this workspace, or else to a host started here."""

    def __init__(self) -> None:
        self.path = str(Path.cwd())
        self._servers: list[Path] = []
        self._server: Path | None = None
        self._own: Connection | None = None
        for info_file in server_files():
            facts = ask_server(info_file, RefreshPlugins(self.path))
            if not isinstance(facts, WuuError) and _is_home(facts.home):
                self._servers.append(info_file)
                self._server = self._server or (info_file if facts.serves else None)

    def ask(self, request: Call[R]) -> R:
        if self._server is None:
            self._own = self._own or embedded()
            return self._own.ask(request)
        answer = ask_server(self._server, request)
        if isinstance(answer, WuuError):
            raise answer
        return answer

    def change(self, request: Call[R]) -> R:
        """Like `ask`, and then wait until the other servers have applied it too."""
        answer = self.ask(request)
        for info_file in self._servers:
            if info_file != self._server:
                followed = ask_server(info_file, RefreshPlugins())
                if isinstance(followed, WuuError):
                    click.echo(f"A server has not followed yet: {followed}", err=True)
        return answer


def _is_home(folder: str) -> bool:
    return Path(folder).resolve() == default_home().resolve()
