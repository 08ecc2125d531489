"""`wuu plugin`."""

import logging

import click

from wuu_jupyter.cli.plugin import authoring, managing


@click.group(commands=[*authoring.COMMANDS, *managing.COMMANDS])
def plugin() -> None:
    """Write, install and manage plugins. Running servers follow at once."""
    # The commands report failures themselves.
    for package in ("wuu_kernel", "wuu_plugins"):
        logging.getLogger(package).addHandler(logging.NullHandler())
