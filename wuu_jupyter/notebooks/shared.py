"""A notebook that no tab holds, on a server with jupyter-collaboration."""

from typing import Any

from wuu_jupyter.notebooks.protocol import Json
from wuu_jupyter.notebooks.stored import Stored


class Shared(Stored):
    """Collaboration keeps a document for a while after its last tab, and for tabs without wuu.

    To write the file then would drop what that document has not saved, so it is changed instead.
    Nothing is awaited between reading it and changing it.
    """

    def __init__(self, contents: Any, collaboration: Any) -> None:
        super().__init__(contents)
        self._collaboration = collaboration
        self._document: Any = None

    async def save(self, path: str, notebook: Json) -> str | None:
        if self._document is None:
            return await super().save(path, notebook)
        self._document.set(notebook)
        return None

    def forget(self) -> None:
        super().forget()
        self._document = None

    async def _load(self, path: str) -> None:
        self._document = None
        self._writable = (await self._get(path, content=False))["writable"]
        document = await self._collaboration.get_document(
            path=path, content_type="notebook", file_format="json", copy=False
        )
        if document is None or not document.cell_number:
            await super()._load(path)
        else:
            self._document, self._notebook, self._version = document, document.get(), None
