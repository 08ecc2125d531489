"""The places in the host's UI that plugins can add to, and the user's choices among them."""

from typing import Literal

from wuu_kernel.records.manifest import Strict

SlotTarget = Literal[
    "sidebar.primary",
    "sidebar.footer",
    "workspace.header",
    "conversation.header",
    "conversation.message.before",
    "conversation.message.after",
    "composer.above",
    "composer.toolbar",
]
"""These are empty until a plugin appends to them."""

NativeTarget = Literal[
    "sidebar",
    "settings",
    "catalog",
    "conversation.timeline",
    "conversation.message",
    "conversation.item",
    "conversation.process",
    "conversation.tool-activity",
    "conversation.composer",
    "header.conversation",
    "header.workspace",
    "navigation.primary",
    "app.status",
    "content.preview",
]
"""Surfaces and Presenters: the host draws these, and a plugin may wrap or replace them."""


class Appearance(Strict, frozen=True):
    """`theme` is `plugin/theme`, and reaches all of JupyterLab with `extend_theme`.

    `picks` settles competing replacements: by `target` or `target:key`, it names one as
    `plugin/id`, or the host's own as `native`. With `default_ui`, pages run no plugin's module
    and fill no target.
    """

    theme: str | None = None
    extend_theme: bool = False
    picks: dict[str, str] = {}
    default_ui: bool = False
