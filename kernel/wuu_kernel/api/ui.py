"""The `ui` service: what a page needs to run the UI of a workspace's plugins.

A plugin's UI names its `generation` in each call, and gets `StaleGeneration` once that is replaced.
"""

from typing import Any, Literal

from wuu_kernel.records.base import Record
from wuu_kernel.records.manifest import Manifest
from wuu_kernel.records.plugins import Declaration
from wuu_kernel.records.ui import Appearance
from wuu_kernel.rpc.calls import Call


class OfferedTheme(Record, frozen=True):
    """`palettes` holds its tokens by their current names: for its base, or for both modes.

    `id` is `plugin/theme`, and `css` is the hash of its style sheet.
    """

    id: str
    plugin: str
    name: str
    palettes: dict[Literal["light", "dark"], dict[str, str]]
    css: str | None


class UiPlugin(Record, frozen=True):
    """One generation, without what concerns only its runtime. `module` is a hash.

    `settings` are the values of its declared settings, and never a secret.
    """

    id: str
    generation: int
    manifest: Manifest
    declaration: Declaration
    settings: dict[str, Any]
    module: str | None
    themes: tuple[OfferedTheme, ...]


class WorkspaceUi(Record, frozen=True):
    """`problem` says why the user's `appearance` could not be read."""

    root: str
    server_root: str
    plugins: tuple[UiPlugin, ...]
    appearance: Appearance
    problem: str


class DescribeUi(Call[WorkspaceUi], frozen=True):
    """Ask again after `client.plugins_changed`. A page that `rehearses` gets `page.rehearse`."""

    method = "ui.describe"
    only_for = "user"
    read_only = True
    path: str = ""
    rehearses: bool = False


class RehearseUi(Call[str], frozen=True):
    """Try an upgrade's module unseen. An answer says what went wrong, and refuses the upgrade."""

    method = "page.rehearse"
    workspace: str
    plugin: UiPlugin
    source: str


class ReadAsset(Call[str], frozen=True):
    """The text of a module or style sheet, while the plugin that it belongs to is active."""

    method = "ui.asset"
    only_for = "user"
    read_only = True
    plugin: str
    hash: str
    path: str = ""


class AskOwnRuntime(Call[Any], frozen=True):
    """A plugin's UI calls one of the requests of its own runtime."""

    method = "ui.request"
    only_for = "user"
    plugin: str
    generation: int
    name: str
    params: dict[str, Any] = {}
    path: str = ""


class CallFromUi(Call[Any], frozen=True):
    """A plugin's UI calls one of its `desktop.services`, with the plugin's own authority."""

    method = "ui.call"
    only_for = "user"
    plugin: str
    generation: int
    service: str
    name: str
    params: dict[str, Any] = {}
    path: str = ""


class ReportUiProblem(Call[None], frozen=True):
    """Add to the plugin's diagnostics."""

    method = "ui.report"
    only_for = "user"
    plugin: str
    generation: int
    message: str
    path: str = ""


class ChooseAppearance(Call[Appearance], frozen=True):
    """Change what is given. An empty `theme` or pick goes back to the default.

    A theme needs no `plugin/` before it, unless two plugins use its id.
    """

    method = "ui.choose"
    only_for = "user"
    theme: str | None = None
    extend_theme: bool | None = None
    picks: dict[str, str] = {}
    default_ui: bool | None = None
    path: str = ""
