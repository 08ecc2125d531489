"""What the store last said of a running turn. Anyone, on any host, may have changed it."""

import asyncio

from wuu_kernel.records.events import ApprovalAnswered
from wuu_kernel.store.work import Work


class Standing:
    def __init__(self, work: Work) -> None:
        self.work = work
        self._changed = asyncio.Event()

    def update(self, work: Work) -> None:
        """A sweep's reading can arrive after a later commit's, and is then ignored."""
        if work.revision > self.work.revision:
            self.work = work
            self._changed.set()
            self._changed = asyncio.Event()

    async def answer(self, call: str) -> ApprovalAnswered:
        while not (answer := self.work.calls[call].answer):
            await self._changed.wait()
        return answer
