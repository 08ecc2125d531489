"""The agent's tools for files and the shell, over `workspace.files` and `workspace.shell`."""

from wuu_kernel.sdk import Context

from . import mentions, reading, shell, writing
from .folder import Files
from .ledger import Ledger


def setup(ctx: Context) -> None:
    files, ledger = Files(ctx.require("workspace.files", 1)), Ledger(ctx)
    reading.offer(ctx, files, ledger)
    writing.offer(ctx, files, ledger)
    shell.offer(ctx)
    mentions.provide(ctx, files)
