"""The `execution` service: what a plugin may do during one dispatch, and a driver to its turn."""

from wuu_kernel.api import driving as api
from wuu_kernel.api.plugin import KeepUndo, Update
from wuu_kernel.errors import Forbidden, ProtocolViolation
from wuu_kernel.gateways import provider
from wuu_kernel.records.content import ToolResult
from wuu_kernel.records.events import PluginEvent
from wuu_kernel.records.models import Reply
from wuu_kernel.rpc.router import serves
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller
from wuu_kernel.sessions.active import Dispatch
from wuu_kernel.sessions.driving import Driving, emit


class ExecutionService(HostService):
    @serves
    def update(self, request: Update, caller: Caller) -> None:
        dispatch = self.host.surroundings.dispatches.get(request.execution)
        if dispatch and dispatch.on_update:
            dispatch.on_update(request.deltas)

    @serves
    def keep_undo(self, request: KeepUndo, caller: Caller) -> None:
        if (keep := self._dispatch(request.execution).on_undo) is None:
            raise ProtocolViolation("Only a tool that is running can keep undo data.")
        keep(request)

    @serves
    def emit(self, request: api.EmitEvent, caller: Caller) -> None:
        event = PluginEvent(caller.origin.name, request.name, request.data, request.text)
        emit(self._dispatch(request.execution).turn, event)

    @serves
    async def aside(self, request: api.RequestAside, caller: Caller) -> Reply:
        turn = self._dispatch(request.execution).turn
        return await provider.request_aside(turn, request.aside, request.max_output_tokens)

    @serves
    async def request(self, request: api.RequestModel, caller: Caller) -> Reply:
        return await self._driving(request.execution, caller).request(request.allow_calls)

    @serves
    async def run(self, request: api.RunCalls, caller: Caller) -> tuple[ToolResult, ...]:
        return await self._driving(request.execution, caller).run(request.calls)

    @serves
    def skip(self, request: api.SkipCalls, caller: Caller) -> None:
        self._driving(request.execution, caller).skip(request.calls, request.reason)

    @serves
    async def take_steering(self, request: api.TakeSteering, caller: Caller) -> int:
        return await self._driving(request.execution, caller).take_steering()

    @serves
    async def may_stop(self, request: api.AskToStop, caller: Caller) -> bool:
        return await self._driving(request.execution, caller).may_stop()

    @serves
    def note(self, request: api.AddNote, caller: Caller) -> None:
        self._driving(request.execution, caller).note(request.text)

    @serves
    def checkpoint(self, request: api.SaveCheckpoint, caller: Caller) -> None:
        self._driving(request.execution, caller).save_checkpoint(request.state, request.note)

    def _dispatch(self, execution: str) -> Dispatch:
        dispatch = self.host.surroundings.dispatches.get(execution)
        if dispatch is None:
            raise ProtocolViolation("That execution has ended.")
        return dispatch

    def _driving(self, execution: str, caller: Caller) -> Driving:
        dispatch = self._dispatch(execution)
        if dispatch.drives is None or dispatch.generation is not caller.generation:
            raise Forbidden("Only the turn's driver can do that.")
        return dispatch.drives
