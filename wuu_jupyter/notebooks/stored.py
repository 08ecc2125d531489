"""A notebook that no tab holds: its file, through a contents manager."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from jupyter_core.utils import ensure_async

from wuu_jupyter.kernels.outputs import OutputLog
from wuu_jupyter.notebooks.names import POSITION
from wuu_jupyter.notebooks.protocol import (
    CELL_BYTES,
    Applied,
    CellChange,
    CellOutline,
    DeleteCell,
    EditCell,
    InsertCell,
    Json,
    MoveCell,
    NotebookOutline,
    SetOutputs,
    Verdict,
    WholeCell,
)
from wuu_kernel.errors import ToolError
from wuu_kernel.guest.tools import valid_text


class Stored:
    """`cell` and `apply` work on the notebook as the last `outline` found it."""

    def __init__(self, contents: Any) -> None:
        self._contents = contents
        self._notebook: Json = {}
        self._version: str | None = None
        self._writable = True

    async def outline(self, path: str) -> NotebookOutline:
        await self._load(path)
        metadata = self._notebook.get("metadata", {})
        language = metadata.get("kernelspec", {}).get("language")
        return NotebookOutline(
            str(language or metadata.get("language_info", {}).get("name") or ""),
            self._has_ids,
            tuple(map(_outline_of, self._keys(), self._notebook["cells"])),
        )

    async def cell(self, path: str, key: str) -> WholeCell:
        content = self._notebook["cells"][self._keys().index(key)]
        content = content | {"source": valid_text(content.get("source", ""))}
        try:
            if len(msgspec.json.encode(content)) <= CELL_BYTES:
                return WholeCell(content, cut=False)
        except UnicodeError:  # Half of a surrogate pair, which the log below replaces.
            pass
        log = OutputLog()
        for output in content.get("outputs", ()):
            log.add(output)
        return WholeCell(content | {"outputs": log.take(), "attachments": {}}, cut=True)

    async def apply(self, path: str, change: CellChange) -> Applied:
        self.check_writable(path)
        cells = list(self._notebook["cells"])
        verdict = _apply(change, cells, self._keys(), self._has_ids)
        if verdict != "done":
            return Applied(verdict)
        return Applied(verdict, await self.save(path, self._notebook | {"cells": cells}))

    async def is_stale(self, path: str) -> bool:
        if self._version is None:
            return False
        return (await self._get(path, content=False)).get("hash") != self._version

    def check_writable(self, path: str) -> None:
        if not self._writable:
            raise ToolError(f"{path} is read-only, so it was left as it is.")
        if old := self._notebook.get("metadata", {}).get("orig_nbformat"):
            raise ToolError(
                f"{path} is in nbformat {old}, and saving would convert all of it. "
                "Ask the user to open it in JupyterLab and save it first."
            )

    async def save(self, path: str, notebook: Json) -> str | None:
        # Save hooks may change what is written, so it is read again when it is next needed.
        self._version = None
        with explained(path):
            model = {"type": "notebook", "format": "json", "content": notebook}
            await ensure_async(self._contents.save(model, path))
        version: str | None = (await self._get(path, content=False)).get("hash")
        return version

    def forget(self) -> None:
        self._notebook, self._version = {}, None

    @property
    def _has_ids(self) -> bool:
        return bool(self._notebook.get("nbformat_minor", 0) >= 5)

    async def _load(self, path: str) -> None:
        model = await self._get(path, content=False) if self._version else {}
        if self._version is None or model.get("hash") != self._version:
            model = await self._get(path, content=True)
            self._notebook, self._version = model["content"], model.get("hash")
        self._writable = model["writable"]

    async def _get(self, path: str, *, content: bool) -> Json:
        with explained(path):
            getting = self._contents.get(path, content, type="notebook", require_hash=True)
            model: Json = await ensure_async(getting)
            return model

    def _keys(self) -> list[str]:
        cells = self._notebook["cells"]
        ids = [cell.get("id") for cell in cells]
        if all(isinstance(id, str) for id in ids) and len(set(ids)) == len(ids):
            return ids
        return [f"{POSITION}{at}" for at in range(len(cells))]


@contextmanager
def explained(path: str) -> Iterator[None]:
    from tornado.web import HTTPError

    try:
        yield
    except HTTPError as error:
        if error.status_code == 404:
            raise ToolError(f"There is no notebook {path}.") from None
        if "NotJSONError" in str(error):
            raise ToolError(
                f"{path} is not valid JSON, so Jupyter cannot open it. It may be empty, start with "
                "a byte-order mark, or hold merge conflict markers. Mend it in a text editor."
            ) from None
        raise ToolError(f"{path} cannot be used: {error}") from None
    except OSError as error:
        raise ToolError(f"{path} cannot be used: {error.strerror or error}") from None


def _apply(change: CellChange, cells: list[Json], keys: list[str], has_ids: bool) -> Verdict:
    if isinstance(change, InsertCell):
        content = {name: value for name, value in change.content.items() if name != "id"}
        place = 0 if change.after is None else keys.index(change.after) + 1
        cells.insert(place, content | {"id": change.id} if has_ids else content)
        return "done"
    at = keys.index(change.id)
    cell = cells[at]
    match change:
        case EditCell() | DeleteCell() if valid_text(cell.get("source", "")) != change.expected:
            return "changed"
        case EditCell():
            cells[at] = cell | {"source": change.source}
        case DeleteCell():
            del cells[at]
        case MoveCell():
            del cells[at], keys[at]
            cells.insert(0 if change.after is None else keys.index(change.after) + 1, cell)
        case SetOutputs():
            cells[at] = cell | {
                "execution_count": change.count,
                "outputs": list(change.outputs),
                "metadata": cell.get("metadata", {}) | {"trusted": change.trusted},
            }
    return "done"


def _outline_of(key: str, cell: Json) -> CellOutline:
    metadata = cell.get("metadata", {})
    tags = metadata.get("tags")
    shows = (
        kind
        for output in cell.get("outputs", ())
        for kind in output.get("data", [output.get("output_type", "")])
    )
    return CellOutline(
        id=key,
        kind=cell.get("cell_type", "raw"),
        source=valid_text(cell.get("source", "")),
        tags=tuple(map(str, tags)) if isinstance(tags, list) else (),
        editable=metadata.get("editable") is not False,
        deletable=metadata.get("deletable") is not False,
        count=cell.get("execution_count"),
        shows=tuple(dict.fromkeys(shows)),
        running=False,
    )
