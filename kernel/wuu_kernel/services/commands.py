"""The `commands` service."""

from wuu_kernel import limits
from wuu_kernel.api import commands as api
from wuu_kernel.api.guest import RunCommand
from wuu_kernel.errors import NotFound
from wuu_kernel.records.plugins import CommandResult, Invocation
from wuu_kernel.records.sessions import Binding, Session
from wuu_kernel.rpc.router import serves
from wuu_kernel.scrubbing import Scrubber
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller

ARGUMENTS = "$ARGUMENTS"


class CommandsService(HostService):
    @serves
    async def list(self, request: api.ListCommands, caller: Caller) -> tuple[api.CommandEntry, ...]:
        workspace = await self.workspace(request.path, caller)
        catalog = workspace.plugins.catalog(await self._bound(None, request.binding))
        return tuple(
            api.CommandEntry(generation.plugin, command)
            for generation, command in catalog.commands.values()
        )

    @serves
    async def run(self, request: api.InvokeCommand, caller: Caller) -> CommandResult:
        limits.check("The command's text", len(request.text.encode()), limits.INPUT_BYTES, "bytes")
        session = await self.session(request.session, caller) if request.session else None
        if session:
            workspace = await self.workspace_of(session, caller)
        else:
            workspace = await self.workspace(request.path, caller)
        name = f"{request.plugin}/{request.command}"
        commands = workspace.plugins.catalog(await self._bound(session, request.binding)).commands
        if name not in commands:
            raise NotFound(f"No active plugin offers the command {name}.")
        generation, command = commands[name]
        if command.kind == "prompt_template":
            template = (
                command.prompt
                if ARGUMENTS in command.prompt
                else f"{command.prompt}\n\n{ARGUMENTS}"
            )
            return CommandResult(prompt=template.replace(ARGUMENTS, request.text).strip())
        invocation = Invocation(request.text, caller.origin, session)
        return Scrubber().record(await generation.call(RunCommand(command.id, invocation)))

    async def _bound(self, session: Session | None, binding: Binding) -> Binding:
        bind = self.host.config.bind
        return await bind(session, binding) if bind else binding
