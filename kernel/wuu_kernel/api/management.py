"""The `plugins` service, with which users manage plugins and reach them.

A `path` stands for its workspace, as in `sessions`. A change is tried there before it is kept:
if the plugin does not become active, the call fails and all is as before.
"""

from typing import Any, Literal

from wuu_kernel.records.base import Record
from wuu_kernel.records.manifest import CommandSpec, Manifest
from wuu_kernel.records.plugins import Declaration, PackageKind, PluginState, Trust
from wuu_kernel.records.sessions import Binding
from wuu_kernel.records.views import ViewSpec
from wuu_kernel.rpc.calls import Call


class Diagnostic(Record, frozen=True):
    message: str
    count: int = 1


class PluginInfo(Record, frozen=True, kw_only=True):
    """`reason` explains the state. On an `active` plugin, it says why a newer version is not.

    `generation` numbers the running generation within this host. While there is one, the rest
    describes that. `binding` is a cell plugin's.
    """

    id: str
    state: PluginState
    reason: str = ""
    name: str
    version: str
    description: str
    kind: PackageKind
    source: str
    hash: str
    trust: Trust | None
    generation: int | None
    binding: Binding = {}
    diagnostics: tuple[Diagnostic, ...] = ()
    manifest: Manifest
    views: tuple[ViewSpec, ...] = ()
    commands: tuple[CommandSpec, ...] = ()


class Selection(Record, frozen=True):
    """The plugins that a workspace's own settings turn on and off, if the user trusts that."""

    enabled: dict[str, bool]
    hash: str
    trusted: bool


class PluginList(Record, frozen=True):
    """`notes` are problems that belong to no one plugin."""

    workspace: str
    plugins: tuple[PluginInfo, ...]
    selection: Selection
    safe_mode: bool
    notes: tuple[str, ...]


class ListPlugins(Call[PluginList], frozen=True):
    method = "plugins.list"
    only_for = "user"
    read_only = True
    path: str = ""


class PluginDetails(Record, frozen=True):
    """`declaration` is what the running generation contributes."""

    info: PluginInfo
    declaration: Declaration | None
    log: str


class InspectPlugin(Call[PluginDetails], frozen=True):
    method = "plugins.inspect"
    only_for = "user"
    plugin: str
    path: str = ""


class Offer(Record, frozen=True):
    """What a trust prompt shows. `trusted` means that no prompt is needed.

    `replaces_source` is where the installed plugin of that id came from, if from elsewhere.
    """

    manifest: Manifest
    source: str
    hash: str
    trusted: bool
    replaces_source: str | None = None


class PreviewSource(Call[Offer], frozen=True):
    """Read and check a `.py` file, folder, zip or git URL. Nothing is run or kept."""

    method = "plugins.preview"
    only_for = "user"
    source: str
    path: str = ""


class InstallPlugin(Call[PluginInfo], frozen=True):
    """Install or update from a source, if it still has the `hash` that the preview gave.

    `trust` is the user's answer to the prompt. An update from the same source needs none.
    The scope `workspace` copies the package to `.wuu/plugins/`.
    """

    method = "plugins.install"
    only_for = "user"
    source: str
    hash: str
    trust: Literal["full", "limited"] | None = None
    scope: Literal["user", "workspace"] = "user"
    path: str = ""


class PreviewPlugin(Call[Offer], frozen=True):
    """What trusting a listed plugin would mean."""

    method = "plugins.review"
    only_for = "user"
    plugin: str
    path: str = ""


class TrustPlugin(Call[PluginInfo], frozen=True):
    """Trust a listed plugin, or change how far, if it still has this `hash`."""

    method = "plugins.trust"
    only_for = "user"
    plugin: str
    hash: str
    trust: Literal["full", "limited"] = "full"
    path: str = ""


class TrustSelection(Call[None], frozen=True):
    method = "plugins.trust_selection"
    only_for = "user"
    hash: str
    path: str = ""


class EnablePlugin(Call[PluginInfo], frozen=True):
    """Enable or disable it. Enabling also starts a failed plugin again."""

    method = "plugins.enable"
    only_for = "user"
    plugin: str
    enabled: bool = True
    scope: Literal["user", "workspace"] = "user"
    path: str = ""


class UninstallPlugin(Call[None], frozen=True):
    """Take back its trust and erase its secrets. Its data stays, and so do a workspace's files."""

    method = "plugins.uninstall"
    only_for = "user"
    plugin: str
    path: str = ""


class HostFacts(Record, frozen=True):
    """`serves` says whether this host serves the workspace that was asked about."""

    home: str
    serves: bool


class RefreshPlugins(Call[HostFacts], frozen=True):
    """Apply what is on disk now, in every open workspace. Hosts also notice by themselves."""

    method = "plugins.refresh"
    only_for = "user"
    path: str = ""


class WatchPlugins(Call[None], frozen=True):
    """Get `client.plugins_changed` and `client.plugin_event` for every workspace."""

    method = "plugins.watch"
    only_for = "user"
    read_only = True


class PluginsChanged(Call[None], frozen=True):
    """A workspace's plugins, their states, contributions or settings have changed."""

    method = "client.plugins_changed"
    workspace: str


class EventPublished(Call[None], frozen=True):
    method = "client.plugin_event"
    workspace: str
    name: str
    data: Any


class AskPlugin(Call[Any], frozen=True):
    """Call one of the methods that a plugin offers to clients."""

    method = "plugins.request"
    only_for = "user"
    plugin: str
    name: str
    params: dict[str, Any] = {}
    binding: Binding = {}
    path: str = ""


class DefinePlugin(Call[None], frozen=True):
    """Activate a plugin that runs in the caller and answers on `channel`, or replace it.

    It serves only turns with this `binding`, and is withdrawn when the connection ends.
    """

    method = "plugins.define"
    only_for = "user"
    plugin: str
    channel: str
    binding: Binding
    path: str = ""


class WithdrawPlugin(Call[None], frozen=True):
    """Withdraw a plugin that this connection defined."""

    method = "plugins.withdraw"
    only_for = "user"
    plugin: str


class Relay(Call[None], frozen=True):
    """One message of a defined plugin's own wire, in either direction. None ends the channel."""

    method = "plugins.relay"
    only_for = "user"
    channel: str
    message: str | None
