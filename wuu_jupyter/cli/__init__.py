"""The `wuu` command. Each group of commands has a module, imported only when it is used."""

import importlib
from typing import Any

import click

from wuu_kernel.errors import WuuError

COMMANDS = ("ask", "plugin", "sessions")
"""Each is a module here, with a click command of the same name."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WuuError as error:
            from wuu_jupyter.client.prompt import printable

            raise click.ClickException(printable(str(error))) from None
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wuu-jupyter", prog_name="wuu")
def main() -> None:
    """An agent workbench inside Jupyter. These are the same sessions as in JupyterLab."""
