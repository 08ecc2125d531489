"""Handles: what a caller lends to the turns that it sends. They are never stored."""

from dataclasses import dataclass

from wuu_kernel.api.sessions import Approve
from wuu_kernel.records.tools import ToolSpec
from wuu_kernel.rpc.calls import Link


@dataclass
class Handle:
    id: str
    session: str
    link: Link
    tools: dict[str, ToolSpec]
    approve: Approve
    needs_caller: bool
    detached: bool = False
