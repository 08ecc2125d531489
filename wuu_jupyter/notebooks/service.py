"""The methods of `jupyter.notebooks`. The server and an embedded host differ in the shelf."""

import asyncio
import os
import time
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, TypeVar

from jupyter_core.utils import ensure_async
from msgspec.structs import replace

from wuu_jupyter.kernels.protocol import Output, Ran, Work
from wuu_jupyter.kernels.service import Kernels, progress
from wuu_jupyter.notebooks.document import Action, Document, check_unprotected
from wuu_jupyter.notebooks.places import Places
from wuu_jupyter.notebooks.protocol import (
    Applied,
    CellChange,
    CellOutline,
    NotebookOutline,
    WholeCell,
)
from wuu_jupyter.notebooks.running import Recording
from wuu_jupyter.notebooks.stored import Stored, explained
from wuu_jupyter.notebooks.tabs import PATIENCE_SECONDS, Tabs
from wuu_kernel.records.base import Record
from wuu_kernel.sdk import Context, ToolError, TurnRef

T = TypeVar("T")

_CACHED_FILES = 4


class Place(Record, frozen=True):
    """Where a notebook was at the time `since`. It is found there, or where it was renamed to."""

    path: str
    since: float | None = None


class CellRun(Record, frozen=True):
    """`notebook` owns the kernel that ran the code, and is empty if that is the turn's own.

    `unsaved` says why the outputs are not in the notebook's file.
    """

    ran: Ran
    notebook: str
    count: int | None = None
    unsaved: str | None = None


class Notebooks(ABC):
    def __init__(
        self, kernels: Kernels, places: Places, patience: float = PATIENCE_SECONDS
    ) -> None:
        self.places = places
        self.tabs = Tabs(places.identify, patience)
        self._kernels = kernels
        self._documents: dict[str, Document] = {}
        self._writes: set[asyncio.Task[Any]] = set()

    @property
    @abstractmethod
    def contents(self) -> Any:
        """The contents manager."""

    @property
    @abstractmethod
    def kernel_specs(self) -> Any:
        """The kernel spec manager."""

    @abstractmethod
    def contents_path(self, path: str) -> str: ...

    @abstractmethod
    async def check_free(self, path: str) -> None: ...

    @abstractmethod
    async def release(self, path: str) -> None:
        """Shut down the kernel of a notebook that is about to be removed."""

    def stored(self) -> Stored:
        return Stored(self.contents)

    def setup(self, ctx: Context) -> None:
        """Lets other plugins reach Jupyter's notebooks and their kernels."""
        self._kernels.setup(ctx)

        async def locate(turn: TurnRef, path: str = "") -> Place | None:
            """A notebook in the session's folder or, with no path, the one the turn is bound to."""
            bound = self.places.follow_binding(turn.binding)
            if path:
                real = await asyncio.to_thread(
                    _confined, path, turn.session.folder, ctx.home, bound
                )
                return Place(real, time.time())
            return Place(bound, time.time()) if bound else None

        async def run(turn: TurnRef, place: Place, id: str, source: str) -> CellRun:
            """Run a cell that still has this source, in its notebook's kernel, and record that."""
            return await self._run(ctx, turn, self._document(place), id, source)

        reading = (locate, self.find, self.outline, self.cell, self.check, self.evaluate)
        ctx.provide("jupyter.notebooks", 1, *reading, self.change, run, self.create, self.remove)

    async def find(self, place: Place) -> Place:
        """Where the notebook is now."""
        return Place(self._real(place), time.time())

    async def outline(self, place: Place, writing: bool = False) -> NotebookOutline:
        """The cells, with unsaved edits. With `writing`, it fails if they cannot be changed."""
        return await self._document(place).outline(writing=writing)

    async def check(self, cell: CellOutline, action: Action) -> None:
        """Fail if the user has protected the cell from this, so that nobody is asked in vain."""
        check_unprotected(cell, action)

    async def cell(self, place: Place, id: str) -> WholeCell:
        """One cell with its outputs."""
        return await self._document(place).cell(id)

    async def change(self, place: Place, change: CellChange) -> Applied:
        """Make one change and save it. Protected cells are refused."""
        return await asyncio.shield(self._finish(self._document(place).change(change)))

    async def evaluate(self, turn: TurnRef, code: str, place: Place | None = None) -> CellRun:
        """Run Python outside any cell, and unseen, in a notebook's kernel or the turn's own."""
        if place:
            await self.outline(place)
        turn, notebook = self._aimed(turn, self._real(place) if place else None)
        ran = await self._kernels.execute(turn, Work(code, turn, "python"), lambda _: None)
        return CellRun(ran, notebook)

    async def create(self, place: Place, kernel: str = "", dry_run: bool = False) -> None:
        """Make an empty notebook, for the named kernel or the default one."""
        document = self._document(place)
        path = self.contents_path(document.path)
        specs = await asyncio.to_thread(self.kernel_specs.get_all_specs)
        specs = await ensure_async(specs)
        name = kernel or ("python3" if "python3" in specs else next(iter(specs), ""))
        if name not in specs:
            raise ToolError(f'There is no kernel "{name}". There are: {", ".join(specs)}.')
        spec = specs[name]["spec"]
        kernelspec = {"name": name} | {key: spec[key] for key in ("display_name", "language")}
        async with document.lock:
            if await ensure_async(self.contents.exists(path)):
                raise ToolError(f"{path} exists already. Work in it, or choose another name.")
            if not await ensure_async(self.contents.dir_exists(path.rpartition("/")[0])):
                raise ToolError(f"The folder of {path} does not exist. Choose one that does.")
            if not dry_run:
                document.stored.forget()
                empty = {"nbformat": 4, "nbformat_minor": 5, "cells": []}
                notebook = empty | {"metadata": {"kernelspec": kernelspec}}
                await asyncio.shield(self._finish(document.stored.save(path, notebook)))

    async def remove(self, place: Place) -> None:
        """Remove a notebook that has nothing in it and is not open."""
        document = self._document(place)
        path = self.contents_path(document.path)
        if any(cell.source.strip() for cell in (await document.outline(writing=True)).cells):
            raise ToolError("It has cells in it.")
        if document.tab:
            raise ToolError("It is open.")
        await self.release(document.path)
        with explained(path):
            await ensure_async(self.contents.delete(path))

    async def close(self) -> None:
        await asyncio.gather(*self._writes, return_exceptions=True)

    def renamed(self, old: str, new: str) -> dict[str, str]:
        """A file or a folder has moved. Returns where the agent's notebooks went. All is real."""
        moved = self.places.renamed(old, new)
        self.tabs.rename(moved)
        moves = {path: moved(path) for path in self._documents if moved(path) != path}
        for path, target in moves.items():
            self._documents[target] = self._documents.pop(path)
            self._documents[target].path = target
        return moves

    def _real(self, place: Place) -> str:
        return self.places.follow(self.places.identify(place.path), place.since)

    def _document(self, place: Place) -> Document:
        path = self._real(place)
        document = self._documents.pop(path, None) or Document(path, self)
        for idle in list(self._documents.values())[:-_CACHED_FILES]:
            if not idle.lock.locked():
                idle.stored.forget()
        self._documents[path] = document
        return document

    async def _run(
        self, ctx: Context, turn: TurnRef, document: Document, id: str, source: str
    ) -> CellRun:
        cells = (await document.outline(writing=True)).cells
        cell = next((cell for cell in cells if cell.id == id), None)
        if cell is None or cell.source != source or cell.kind != "code":
            raise ToolError(
                "The user has just changed that cell, so it was not run. Read it again."
            )
        check_unprotected(cell, "run")
        if cell.running or id in document.running:
            raise ToolError("That cell is running or queued already, so it was not run again.")
        document.running.add(id)
        recording = Recording(document, self.tabs, id)
        keeping = self._finish(recording.keep())
        show = progress(ctx, turn)

        def listen(output: Output) -> None:
            recording.hear(output)
            show(output)

        turn, notebook = self._aimed(turn, document.path)
        try:
            ran = await self._kernels.execute(turn, Work(source, turn, as_cell=True), listen)
        except BaseException as error:
            recording.end(error)
            raise
        recording.end(ran)
        return CellRun(ran, notebook, recording.count, await asyncio.shield(keeping))

    def _aimed(self, turn: TurnRef, path: str | None) -> tuple[TurnRef, str]:
        """The turn as bound to a notebook's kernel, with the notebook unless that is its own."""
        if path is None or path == self.places.follow_binding(turn.binding):
            return turn, ""
        return replace(turn, binding={"notebook": path}), path

    def _finish(self, write: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """A write goes on to its end, even when the turn that wanted it is stopped."""
        self._writes.add(task := asyncio.create_task(write))
        task.add_done_callback(self._writes.discard)
        task.add_done_callback(lambda task: task.cancelled() or task.exception())
        return task


def _confined(path: str, folder: str, home: Path, bound: str | None) -> str:
    if "\0" in path or not path.lower().endswith(".ipynb"):
        raise ToolError(f"{path!r} is not a notebook's path: that ends in .ipynb.")
    # A model cannot see whether the accents in a name are composed.
    forms = [Path(folder, unicodedata.normalize(form, path)) for form in ("NFC", "NFD")]
    spelled = next(filter(os.path.lexists, (Path(folder, path), *forms)), Path(folder, path))
    real, inside, home = (Path(os.path.realpath(each)) for each in (spelled, folder, home))
    private = real.is_relative_to(home) and not inside.is_relative_to(home)
    if str(real) != bound and (private or not real.is_relative_to(inside)):
        raise ToolError(f"{path} leads outside the workspace, {folder}.")
    if real.suffix.lower() != ".ipynb":
        raise ToolError(f"{path} is a link to something other than a notebook.")
    return str(real)
