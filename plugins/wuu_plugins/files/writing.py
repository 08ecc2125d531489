"""The tools `write_file` and `edit_file`. A call is planned for its review, and again to run."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from wuu_kernel.sdk import (
    Context,
    Execution,
    Preview,
    Review,
    Session,
    Text,
    ToolError,
    ToolOutput,
    TurnRef,
    Undone,
    errors,
    sessions,
)

from . import text, undoing
from .changes import Change, change_of
from .folder import TEXT_BYTES, Entry, Files, refuse_notebook
from .ledger import Ledger, Seen


@dataclass(frozen=True)
class _Plan:
    """`known` says that the model has had all of the file as it is."""

    entry: Entry
    change: Change
    known: bool


def offer(ctx: Context, files: Files, ledger: Ledger) -> None:
    ctx.require("sessions", 1)
    writer = _Writer(ctx, files, ledger)

    async def review_write(execution: Execution, path: str, content: str) -> Review:
        return await writer.review(execution, await writer.plan_write(execution, path, content))

    @ctx.tool(review=review_write, undo=writer.undo)
    async def write_file(execution: Execution, path: str, content: str) -> ToolOutput:
        """Create a text file, with its folders, or replace one that you have read in full."""
        return await writer.apply(execution, await writer.plan_write(execution, path, content))

    async def review_edit(execution: Execution, **arguments: Any) -> Review:
        return await writer.review(execution, await writer.plan_edit(execution, **arguments))

    @ctx.tool(review=review_edit, undo=writer.undo)
    async def edit_file(
        execution: Execution, path: str, old: str, new: str, replace_all: bool = False
    ) -> ToolOutput:
        """Replace the exact text `old` in a file. It must occur once, unless `replace_all`."""
        plan = await writer.plan_edit(execution, path, old, new, replace_all)
        return await writer.apply(execution, plan)


@dataclass(frozen=True)
class _Writer:
    ctx: Context
    files: Files
    ledger: Ledger

    async def plan_write(self, execution: Execution, path: str, content: str) -> _Plan:
        def check(entry: Entry, seen: Seen | None, version: str | None) -> None:
            if version is None or entry.size == 0:
                return
            if seen is None:
                raise ToolError(f"{path} exists, and you have not read it. Read it first.")
            if seen.version != version:
                raise ToolError(f"{path} has changed since you read it. Read it again first.")
            if not seen.whole:
                raise ToolError(f"You have read only part of {path}. Read the rest, or edit it.")

        plan = await self._plan(execution, path, check, lambda old: text.rewritten(old, content))
        return replace(plan, known=True)

    async def plan_edit(
        self, execution: Execution, path: str, old: str, new: str, replace_all: bool = False
    ) -> _Plan:
        def check(entry: Entry, seen: Seen | None, version: str | None) -> None:
            if version is None:
                raise ToolError(f"There is no {path}. write_file makes new files.")
            # Whether `old` is found would tell the model what the file holds, without asking.
            if entry.secret and (seen is None or seen.version != version):
                raise ToolError(f"{path} may hold secrets. Read it first, which asks the user.")

        return await self._plan(
            execution, path, check, lambda before: text.edited(before, old, new, replace_all)
        )

    async def review(self, execution: Execution, plan: _Plan) -> Review:
        preview = plan.change.preview
        if plan.entry.secret:
            return Review("confirm", _warned(preview, "which may hold secrets"))
        if plan.entry.runs_later:
            granted = await self._is_granted(execution.turn.session)
            return Review("confirm" if granted else "run", _warned(preview, "which can run code"))
        return Review("edit", preview)

    async def apply(self, execution: Execution, plan: _Plan) -> ToolOutput:
        change, path = plan.change, plan.entry.path
        if change.before == change.after:
            return ToolOutput((Text(f"{path} already has this content."),))
        reversal = await asyncio.to_thread(undoing.reversal_of, path, change.before, change.after)
        await execution.keep_undo(reversal, change.preview)
        folders = await self.files.of(execution.turn).write(path, change.after, reversal.before)
        await self.ledger.saw(execution, path, Seen(reversal.after, whole=plan.known))
        return ToolOutput(
            (Text(f"{'Created' if change.before is None else 'Changed'} {path}."),),
            data={"path": path},
            preview=change.preview,
            undo=replace(reversal, folders=folders),
        )

    async def undo(self, data: dict[str, Any], turn: TurnRef) -> Undone:
        return await undoing.undo(self.files.of(turn), data)

    async def _plan(
        self,
        execution: Execution,
        path: str,
        check: Callable[[Entry, Seen | None, str | None], None],
        rewrite: Callable[[str], str],
    ) -> _Plan:
        folder = self.files.of(execution.turn)
        entry = await folder.inspect(path)
        _check_writable(path, entry)
        contents = await folder.read(entry.path, TEXT_BYTES) if entry.kind == "file" else None
        version = await contents.version() if contents else None
        if not await self.ledger.pin(execution, f"{entry.path} {version}"):
            raise ToolError(
                f"{path} changed after the diff was made, so nothing was written. Read it again."
            )
        seen = await self.ledger.seen(execution, entry.path)
        check(entry, seen, version)
        change = await asyncio.to_thread(change_of, entry.path, contents, rewrite)
        return _Plan(entry, change, seen is not None and seen.whole and seen.version == version)

    async def _is_granted(self, session: Session) -> bool:
        """A grant covers `run` too, but the user who gave it was thinking of plain edits."""
        try:
            session = await self.ctx.call(sessions.GetSession(session.id))
            while session.parent:
                session = await self.ctx.call(sessions.GetSession(session.parent))
        except errors.NotFound:
            return True
        tools = {f"{self.ctx.id}/write_file", f"{self.ctx.id}/edit_file"}
        return not tools.isdisjoint(session.grants)


def _check_writable(path: str, entry: Entry) -> None:
    refuse_notebook(path, entry, "Change it with the notebook tools, such as insert_cell.")
    if entry.kind in ("folder", "special") or path.endswith("/"):
        raise ToolError(f"{path} is not a regular file, so it cannot be written.")
    if any(character < " " for character in entry.path):
        raise ToolError(f"{path!r} has a control character in it. Choose another name.")
    if entry.read_only:
        raise ToolError(f"{path} is read-only. Ask the user whether it should be changed.")
    if entry.size > TEXT_BYTES:
        raise ToolError(f"{path} is over {TEXT_BYTES >> 20} MB. Change it with code.")


def _warned(preview: Preview, warning: str) -> Preview:
    return Preview(f"{preview.title}, {warning}", preview.text, preview.language, preview.path)
