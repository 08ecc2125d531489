"""Undoing a turn: each tool reverts its own calls, the last one first."""

import asyncio

import msgspec

from wuu_kernel.api.guest import UndoTool
from wuu_kernel.api.turns import UndoTurn
from wuu_kernel.errors import WuuError
from wuu_kernel.plugins.catalog import Catalog
from wuu_kernel.records.events import TurnUndone
from wuu_kernel.records.plugins import TurnRef
from wuu_kernel.records.tools import Undone
from wuu_kernel.rpc.router import serves
from wuu_kernel.scrubbing import Scrubber
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller
from wuu_kernel.store import reversals
from wuu_kernel.store.work import locate


class UndoService(HostService):
    @serves
    async def undo(self, request: UndoTurn, caller: Caller) -> tuple[Undone, ...]:
        undoing, session = self.host.surroundings.undoing, locate(request.turn)[0]
        while earlier := undoing.get(session):
            await asyncio.wait([earlier])
        undoing[session] = task = asyncio.create_task(self._undo(request.turn, caller))
        task.add_done_callback(lambda _: undoing.pop(session))
        # A client that goes away must not leave a turn half undone and unreported.
        return await asyncio.shield(task)

    async def _undo(self, id: str, caller: Caller) -> tuple[Undone, ...]:
        store = self.host.store
        session, turn = await self.turn(id, caller)
        turn = (await self.turn(turn.joined, caller))[1] if turn.joined else turn
        plugins = (await self.workspace_of(session, caller)).plugins
        ref = TurnRef("", session, turn.id, turn.origin, turn.binding)
        changes: list[Undone] = []
        for row, reversal in await store.read(reversals.reversals_of, turn):
            changes.append(await _revert(reversal, ref, plugins.catalog(turn.binding)))
            if changes[-1].reverted:
                await store.write(reversals.spend, row)
        undone = Scrubber().record(TurnUndone(tuple(changes), caller.origin))
        if changes:
            await store.write(reversals.report, turn, undone)
        return undone.changes


async def _revert(reversal: reversals.Reversal, ref: TurnRef, catalog: Catalog) -> Undone:
    generation, _ = catalog.tools.get(reversal.tool, (None, None))
    if generation is None or generation.plugin != reversal.plugin:
        return Undone(f'Enable plugin "{reversal.plugin}" to undo {reversal.tool}.', reverted=False)
    try:
        return await generation.call(
            UndoTool(ref, reversal.tool, msgspec.json.decode(reversal.data))
        )
    except WuuError as error:
        return Undone(f"{reversal.tool} could not be undone. {error}", reverted=False)
