"""The default `workspace.files`: this machine's disk, confined to a session's folder."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wuu_kernel.sdk import Context


def setup(ctx: "Context") -> None:
    # Each search imports this package in a new process, which should not pay for the SDK.
    from .service import provide

    provide(ctx)
