"""What a plugin tells the host about its Views."""

from typing import Literal

from wuu_kernel.records.base import Sparse
from wuu_kernel.records.manifest import Line, Name, Prose

Area = Literal["navigation", "tool", "page", "bottom", "overlay", "inspector", "settings", "status"]


class ViewSpec(Sparse, frozen=True):
    """A View, and where it would like to be: in an `area`, or at a Slot's or Presenter's `target`.

    `key` narrows a Presenter, as to the tools of one capability.
    """

    id: Name
    title: Line = ""
    description: Prose = ""
    icon: str = ""
    order: int = 0
    area: Area | None = None
    target: Line | None = None
    mode: Literal["append", "wrap", "replace"] | None = None
    key: Line | None = None
