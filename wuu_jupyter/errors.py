"""What the client raises and warns of, beyond the errors of `wuu_kernel.errors`."""

from typing import TYPE_CHECKING

from wuu_kernel.errors import WuuError

if TYPE_CHECKING:
    from wuu_jupyter.client.turn import Turn


class TurnFailed(WuuError):
    """The turn that was waited for failed. `turn` holds what it did before that."""

    turn: "Turn"


class ApprovalWarning(UserWarning):
    """A tool call was denied without anybody having decided so."""
