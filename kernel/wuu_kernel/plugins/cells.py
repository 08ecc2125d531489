"""Plugins that clients define in their own processes, such as in a notebook cell."""

from wuu_kernel.api.management import DefinePlugin, Relay
from wuu_kernel.errors import Disconnected, Forbidden, InvalidRequest
from wuu_kernel.packages.ledger import space_of
from wuu_kernel.packages.manifest import check_id
from wuu_kernel.packages.package import Package
from wuu_kernel.plugins.generation import Candidate, Generation
from wuu_kernel.records.manifest import Manifest
from wuu_kernel.rpc.calls import Link
from wuu_kernel.runtimes.relay import RelayRuntime
from wuu_kernel.scope import Scope
from wuu_kernel.workspaces import Workspace


class CellPlugins:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._channels: dict[tuple[Link, str], RelayRuntime] = {}
        self._defined: dict[tuple[Link, str], tuple[Workspace, Generation]] = {}

    async def define(self, workspace: Workspace, link: Link, request: DefinePlugin) -> None:
        id, channel = request.plugin, (link, request.channel)
        check_id(id)
        if not request.binding or channel in self._channels:
            raise InvalidRequest("A defined plugin needs a binding, and a channel of its own.")
        for other in workspace.supervisor.survey.packages.values():
            if other.id.casefold() == id.casefold():
                raise Forbidden(f'The id "{id}" belongs to a plugin ({other.kind}). Use another.')
        runtime = RelayRuntime(link, request.channel, lambda: self._channels.pop(channel, None))
        self._channels[channel] = runtime
        package = Package(Manifest(id), "cell", "cell", space_of(id, "cell"), trust="full")
        options = workspace.supervisor.options(package).values
        candidate = Candidate(id, runtime, "full", options, request.binding, package)
        generation = await workspace.plugins.prepare(candidate)
        await workspace.plugins.admit(generation)
        earlier = self._defined.get((link, id))
        self._defined[link, id] = workspace, generation
        if earlier:
            await _revoke(*earlier)
        if channel not in self._channels:
            await self.withdraw(link, id)
            raise Disconnected("The connection ended while the plugin was starting.")

    async def withdraw(self, link: Link, id: str) -> None:
        if defined := self._defined.pop((link, id), None):
            await _revoke(*defined)

    def relay(self, link: Link, request: Relay) -> None:
        runtime = self._channels.get((link, request.channel))
        if runtime and runtime.peer and request.message is not None:
            runtime.peer.receive(request.message)

    def drop(self, link: Link) -> None:
        """The client has gone."""
        for channel in [each for each in self._channels if each[0] is link]:
            if peer := self._channels.pop(channel).peer:
                peer.close("The notebook kernel that defined the plugin has gone.")
        for owner, id in list(self._defined):
            if owner is link and not self._scope.closed:
                self._scope.spawn(f"withdrawing {id}", self.withdraw(link, id))


async def _revoke(workspace: Workspace, generation: Generation) -> None:
    """Unless it has been replaced, which a newer connection of the same client may have done."""
    if workspace.plugins.generations.get(generation.key) is generation:
        await workspace.plugins.revoke(generation.key)
