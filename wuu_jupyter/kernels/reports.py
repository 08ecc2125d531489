"""What the model is told of code that has run."""

import asyncio

from wuu_jupyter.kernels.protocol import Output, Ran
from wuu_jupyter.kernels.reading import read_outputs
from wuu_kernel.sdk import Content, Context, Lifecycle, Session, Text, TurnRef, hooks

LOST_STATE = (
    "[This is not the process of your earlier calls: the notebook kernel was restarted or "
    "changed. The variables and imports from those calls are gone.]"
)


async def read(outputs: tuple[Output, ...]) -> tuple[Content, ...]:
    """Outputs as a model can read them: text with no colour codes, and plots as images."""
    return await asyncio.to_thread(read_outputs, outputs)


class Reports:
    def __init__(self, ctx: Context) -> None:
        self._storage = ctx.storage
        ctx.hook(hooks.SESSION_LIFECYCLE)(self._forget)

    async def report(self, turn: TurnRef, ran: Ran, notebook: str = "") -> tuple[Content, ...]:
        """Like `read`, after a warning if the session's earlier variables are lost.

        Args:
            turn: The turn that ran the code.
            ran: What came of it.
            notebook: The notebook in whose kernel it ran, if not the turn's own.
        """
        content = await read(ran.outputs) or (Text("[The code ran, with no output.]"),)
        moved = await self._moved(turn.session, notebook, ran.instance)
        return (Text(LOST_STATE), *content) if moved else content

    async def _moved(self, session: Session, notebook: str, instance: str) -> bool:
        """Whether the conversation's last code for this notebook ran in another process."""
        known = (await self._storage.get(session.id)).value or {}
        if known.get(notebook) == instance:
            return False
        await self._storage.put(session.id, known | {notebook: instance})
        if notebook not in known and session.forked_from:
            known = (await self._storage.get(session.forked_from)).value or {}
        return known.get(notebook) not in (None, instance)

    async def _forget(self, news: Lifecycle) -> None:
        if news.kind == "session.deleted":
            await self._storage.put(news.session.id, None)
