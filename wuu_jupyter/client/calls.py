"""A tool call, as a program sees it."""

from dataclasses import dataclass, field
from typing import Any

from wuu_kernel.records.content import Image, Outcome


@dataclass(frozen=True)
class ToolCall:
    """`outcome` is None until the call has finished. `output` is the text that the model got.

    `arguments` is empty when what the model wrote was not a JSON object.
    """

    id: str
    name: str
    arguments: dict[str, Any]
    outcome: Outcome | None = None
    output: str = ""
    images: tuple[Image, ...] = field(default=(), repr=False)
    data: Any = field(default=None, repr=False)
