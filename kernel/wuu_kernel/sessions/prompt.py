"""The system prompt, put together from the sections that plugins write."""

from collections.abc import Iterable

from wuu_kernel.records.plugins import PromptText

ORDER = ("foundation", "tools", "rules", "addendum", "project_context", "skills", "cwd")
_LISTS = ("tools", "rules")


def merge(texts: Iterable[PromptText]) -> dict[str, str]:
    """The text of each section, in order. The last foundation replaces the earlier ones."""
    entries: dict[str, list[str]] = {name: [] for name in ORDER}
    for entry in texts:
        section, text = entries.setdefault(entry.section, []), entry.text.strip()
        if not text:
            continue
        if entry.section == "foundation":
            section[:] = [text]
        elif not (entry.bullet or entry.section in _LISTS):
            section.append(f"\n{text}\n")
        elif f"- {text}" not in section:
            section.append(f"- {text}")
    return {name: _join(section) for name, section in entries.items() if section}


def render(sections: dict[str, str]) -> str:
    return "\n\n".join(
        text if name == "foundation" else f"<{name}>\n{text}\n</{name}>"
        for name, text in sections.items()
        if text
    )


def _join(entries: list[str]) -> str:
    lines = (entry.removeprefix("\n") for entry in entries)
    return "\n".join(lines).strip()
