"""Sending, waiting, stopping and approving."""

import asyncio
from contextlib import nullcontext

import msgspec

from wuu_kernel import limits
from wuu_kernel.api import hooks, turns
from wuu_kernel.api import sessions as api
from wuu_kernel.errors import Forbidden, InvalidRequest, NotFound
from wuu_kernel.gateways.models import resolve_model
from wuu_kernel.gateways.outputs import IMAGE_BYTES
from wuu_kernel.guest.tools import check_tool_name
from wuu_kernel.plugins.hooks import answers
from wuu_kernel.records.base import new_id
from wuu_kernel.records.content import Image
from wuu_kernel.records.sessions import Input, Session, Turn
from wuu_kernel.records.tools import Approval
from wuu_kernel.rpc.router import serves
from wuu_kernel.scrubbing import Scrubber
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller
from wuu_kernel.sessions.handles import Handle
from wuu_kernel.sessions.runner import missing_driver
from wuu_kernel.store import Tx, inbox, leases
from wuu_kernel.store.sessions import Request
from wuu_kernel.store.work import Work


class TurnsService(HostService):
    @serves
    async def send(self, request: api.Send, caller: Caller) -> Turn:
        host = self.host
        request = Scrubber().record(request)
        input = _input_of(request, caller)
        session = caller.check_uses(await self.session(request.session, caller))
        work = self._work(request.handle, session.id, caller)
        work.steer = request.if_running == "steer"
        if not caller.plugin:
            host.reach.open_session(session.id)
        content = (input.text, input.attachments, input.presentation, input.cause)
        key = Request.of(request.request_id, caller.origin, content)
        if key and (first := await host.store.read(inbox.find_request, session.id, key)):
            return first

        plugins = (await self.workspace_of(session, caller)).plugins
        binding = session.binding if request.binding is None else request.binding
        if host.config.bind:
            binding = await host.config.bind(session, binding)
        if problem := session.read_only or missing_driver(session, plugins.catalog(binding)):
            raise Forbidden(problem)
        await resolve_model(session.model, plugins.catalog(binding), host.settings)
        submitted = nullcontext(hooks.Submission(session, input))
        async for by, veto in answers(
            lambda: plugins.catalog(binding), hooks.INPUT, lambda _: submitted
        ):
            raise Forbidden(f'Plugin "{by.plugin}" refused this input: {veto.reason}')
        reject = request.if_running == "reject"
        if undoing := host.surroundings.undoing.get(session.id):
            await asyncio.wait([undoing])
        submission = inbox.Submission(session.id, input, binding, work, key, reject)
        return await host.store.write(inbox.accept, submission)

    @serves
    async def get(self, request: turns.GetTurn, caller: Caller) -> Turn:
        return (await self.turn(request.turn, caller))[1]

    @serves
    async def wait(self, request: turns.WaitForTurn, caller: Caller) -> Turn:
        if caller.plugin:
            await self.turn(request.turn, caller)
        return await self.host.feed.wait(request.turn)

    @serves
    async def cancel(self, request: turns.CancelTurn, caller: Caller) -> Turn:
        session, turn = await self.turn(request.turn, caller)
        if caller.plugin and (turn.origin != caller.origin or turn.joined):
            caller.check_manages(session)
        return await self.host.store.write(inbox.cancel, turn.id, caller.origin)

    @serves
    async def stop(self, request: api.StopSession, caller: Caller) -> None:
        await self.host.store.write(inbox.stop, request.session, caller.origin)

    @serves
    async def resume(self, request: api.ContinueSession, caller: Caller) -> Session:
        work = self._work(request.handle, request.session, caller)
        self.host.reach.open_session(request.session)
        await self.host.store.write(inbox.resume, request.session, work)
        return self.host.present(await self.host.store.read(Tx.session, request.session))

    @serves
    async def attach(self, request: api.Attach, caller: Caller) -> str:
        assert caller.link
        session = caller.check_uses(await self.session(request.session, caller))
        limits.check("The handle", len(request.tools), limits.TOOLS_PER_PLUGIN, "tools")
        tools = {}
        for spec in request.tools:
            check_tool_name(spec.schema.name)
            if spec.schema.name in tools:
                raise InvalidRequest(f"Two of the tools are named {spec.schema.name}.")
            tools[spec.schema.name] = spec
        id = new_id("h")
        handle = Handle(id, session.id, caller.link, tools, request.approve, request.needs_caller)
        self.host.surroundings.handles[id] = handle

        def take_up(tx: Tx) -> None:
            # In one operation, or a sweep could give up on these turns just before their adoption.
            self.host.reach.open_session(session.id)
            leases.adopt(tx, session.id, handle.work())

        if session.last_seq:
            await self.host.store.write(take_up)
        else:
            self.host.reach.open_session(session.id)
        return id

    @serves
    def detach(self, request: api.Detach, caller: Caller) -> None:
        handle = self.host.surroundings.handles.get(request.handle)
        if handle and handle.link is caller.link:
            handle.detached = True

    @serves
    async def approvals(self, request: turns.ListApprovals, caller: Caller) -> tuple[Approval, ...]:
        return await self.host.store.read(inbox.open_approvals, request.session)

    @serves
    async def answer(self, request: turns.AnswerApproval, caller: Caller) -> bool:
        reason = Scrubber().text(request.reason)
        return await self.host.store.write(
            inbox.answer, request.approval, request.decision, reason, caller.origin
        )

    def _work(self, handle_id: str | None, session: str, caller: Caller) -> Work:
        if handle_id is None:
            return Work()
        handle = self.host.surroundings.handles.get(handle_id)
        if handle is None or handle.link is not caller.link or handle.session != session:
            raise NotFound("That handle was not attached to this session on this connection.")
        return handle.work()


def _input_of(request: api.Send, caller: Caller) -> Input:
    if not request.text.strip() and not request.attachments:
        raise InvalidRequest("The message is empty.")
    limits.check("The message", len(request.text.encode()), limits.INPUT_BYTES, "bytes")
    if shown := request.presentation:
        size = len(shown.text.encode()) + len(shown.name)
        limits.check("The presentation", size, limits.INPUT_BYTES, "bytes")
    for attachment in request.attachments:
        for image in (part for part in attachment.content if isinstance(part, Image)):
            limits.check(f"The image {attachment.label}", len(image.data), IMAGE_BYTES, "bytes")
    size = len(msgspec.json.encode(request.attachments))
    limits.check("The attached context", size, limits.ATTACHMENT_BYTES, "bytes")
    return Input(request.text, caller.origin, request.attachments, shown, request.cause)
