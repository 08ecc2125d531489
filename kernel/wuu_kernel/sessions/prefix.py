"""At the start of a turn: which tools it is offered, and whether the prefix must change."""

from wuu_kernel.api import hooks
from wuu_kernel.errors import PluginError
from wuu_kernel.records.events import NoteAdded, PrefixSet
from wuu_kernel.records.plugins import PromptText
from wuu_kernel.records.sessions import Origin
from wuu_kernel.records.tools import ToolSchema
from wuu_kernel.sessions.active import ActiveTurn
from wuu_kernel.sessions.prompt import merge


def offer_tools(turn: ActiveTurn) -> tuple[ToolSchema, ...]:
    tools = {name: (owner.plugin, spec) for name, (owner, spec) in turn.catalog().tools.items()}
    lent = turn.handle.tools if turn.handle and turn.handle.session == turn.session.id else {}
    for name in lent.keys() & tools.keys():
        raise PluginError(
            f'Your tool "{name}" has the same name as a tool of plugin "{tools[name][0]}". '
            "Rename your function."
        )
    offered = {**tools, **{name: (None, spec) for name, spec in lent.items()}}
    # A child is offered only what every session above it is.
    for session in turn.claim.lineage:
        offered = {name: entry for name, entry in offered.items() if session.policy.allows(name)}
    turn.offered = {name: plugin for name, (plugin, _) in offered.items()}
    return tuple(spec.schema for _, spec in offered.values())


async def refresh_prefix(turn: ActiveTurn, tools: tuple[ToolSchema, ...]) -> None:
    """The prefix is frozen, so changed text is appended as a note. Only a changed tool set, or a
    plugin that has gone, starts a new one."""
    journal, current = turn.journal, turn.history.prefix
    wanted = await _compose(turn, tools)
    if current and (wanted.tools, wanted.sections) != (current.tools, turn.history.sections):
        wanted = journal.scrubber.record(wanted)
    active = {generation.plugin for generation in turn.catalog().generations}
    if current is None:
        cause = "the first request"
    elif gone := [plugin for plugin in current.plugins if plugin not in active]:
        cause = f'plugin "{gone[0]}" was disabled'
    elif wanted.tools != current.tools:
        cause = "the tools changed"
    else:
        for name in {**turn.history.sections, **wanted.sections}:
            text = wanted.sections.get(name, "")
            if text != turn.history.sections.get(name, ""):
                journal.append(NoteAdded(Origin("host"), text, section=name))
        return
    journal.append(PrefixSet(cause, wanted.sections, wanted.tools, wanted.plugins))


async def _compose(turn: ActiveTurn, tools: tuple[ToolSchema, ...]) -> PrefixSet:
    generations = turn.catalog().generations
    written = {each.plugin: list(each.declaration.prompt) for each in generations}
    async for generation, addition in turn.hooks(
        hooks.PROMPT, lambda ref: hooks.PromptDraft(ref, turn.model, tools)
    ):
        written.setdefault(generation.plugin, []).extend(addition.texts)
    texts = [
        *(text for texts in written.values() for text in texts),
        PromptText("addendum", turn.session.instructions),
        PromptText("cwd", turn.session.folder),
    ]
    return PrefixSet("", merge(texts), tools, tuple(name for name in written if written[name]))
