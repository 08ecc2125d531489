"""Handles: what a caller lends to the turns that it sends. They are never stored."""

from dataclasses import dataclass

from wuu_kernel.api.sessions import Approve
from wuu_kernel.records.tools import ToolSpec
from wuu_kernel.rpc.calls import Link
from wuu_kernel.store.work import Work


@dataclass
class Handle:
    id: str
    session: str
    link: Link
    tools: dict[str, ToolSpec]
    approve: Approve
    needs_caller: bool
    detached: bool = False

    def work(self) -> Work:
        """What the store keeps of this handle with each of its turns."""
        return Work(
            handle=self.id,
            approve=self.approve,
            approver=self.id,
            needs_caller=self.needs_caller,
            tools=tuple(self.tools),
        )
