"""The user's choices of appearance, which hold in all of their workspaces and pages."""

from collections.abc import Iterable
from pathlib import Path

from wuu_kernel.api.ui import ChooseAppearance
from wuu_kernel.errors import InvalidRequest, NotFound
from wuu_kernel.jsonfiles import as_record, editing, read_record
from wuu_kernel.records.manifest import Manifest
from wuu_kernel.records.ui import Appearance

APPEARANCE_FILE = "appearance.json"


def load_appearance(home: Path) -> tuple[Appearance, str]:
    """The choices, or the defaults and what is wrong with the file."""
    try:
        return read_record(home / APPEARANCE_FILE, Appearance, Appearance()), ""
    except InvalidRequest as error:
        return Appearance(), str(error)


def save_appearance(home: Path, change: ChooseAppearance) -> Appearance:
    with editing(home / APPEARANCE_FILE, Appearance) as saved:
        if change.theme is not None:
            saved["theme"] = change.theme or None
        if change.extend_theme is not None:
            saved["extend_theme"] = change.extend_theme
        if change.default_ui is not None:
            saved["default_ui"] = change.default_ui
        picks = saved.get("picks", {}) | change.picks
        saved["picks"] = {place: pick for place, pick in picks.items() if pick}
    return as_record(saved, Appearance, "The change")


def find_theme(wanted: str, manifests: Iterable[Manifest]) -> str:
    """The full name of a theme, from that name, its own id, or the id of its plugin."""
    themes = [(each.id, theme.id) for each in manifests for theme in each.contributes.themes]
    names = ["/".join(theme) for theme in themes]
    found = [name for name in names if wanted in (name, name.partition("/")[2])]
    found = found or [name for name in names if name.startswith(f"{wanted}/")]
    if len(found) > 1:
        raise InvalidRequest(f'"{wanted}" could be {" or ".join(found)}. Give the full name.')
    if not found:
        known = ", ".join(names) or "none"
        raise NotFound(f'No active plugin has a theme "{wanted}". The themes are: {known}.')
    return found[0]
