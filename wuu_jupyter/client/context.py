"""The `context` of a send: values, figures and files as attachments.

Equal context gives equal attachments, also in another process, so that a request id can repeat.
"""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from wuu_jupyter.client.connection import Connection
from wuu_kernel import limits
from wuu_kernel.api.catalog import CallService
from wuu_kernel.errors import InvalidRequest
from wuu_kernel.guest.pictures import picture_of
from wuu_kernel.guest.tools import valid_text
from wuu_kernel.records.content import Image, Text
from wuu_kernel.records.sessions import Attachment, Session
from wuu_plugins.notebook.summaries import describe

MOST_VALUES = 50
TEXT_CHARACTERS = 100_000

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=>)")
_SHARED_TYPES = (bool, int, float, str, bytes, type(None))


def attachments_of(
    context: object, variables: Mapping[str, object], session: Session, connection: Connection
) -> tuple[Attachment, ...]:
    """Anything but a list or a tuple is one value."""
    values = context if type(context) is list or type(context) is tuple else [context]
    limits.check("The context", len(values), MOST_VALUES, "values")
    attachments = []
    for position, value in enumerate(values):
        if isinstance(value, os.PathLike):
            attachments.append(_file(Path(os.fsdecode(value)), session, connection))
        else:
            name = _name_of(value, variables) or f"context[{position}]"
            attachments.append(Attachment(name, (_picture(name, value) or _summary(name, value),)))
    return tuple(attachments)


def _file(path: Path, session: Session, connection: Connection) -> Attachment:
    """The program chose this file, so it may lie anywhere but among wuu's data and secrets."""
    whole = Path(os.path.normpath(path.expanduser().absolute()))
    if whole.resolve().is_relative_to(session.folder) and whole.is_relative_to(session.folder):
        params = {"folder": session.folder, "path": whole.relative_to(session.folder).as_posix()}
    else:
        params = {"folder": whole.anchor, "path": str(whole)}
    request = CallService("files.context", "attach", params, session.workspace)
    return msgspec.convert(connection.ask(request), Attachment)


def _name_of(value: object, variables: Mapping[str, object]) -> str | None:
    """Python shares one object between equal small values, so identity says nothing of those."""
    if isinstance(value, _SHARED_TYPES):
        return None
    names = (name for name, held in list(variables.items()) if held is value)
    return next((name for name in names if not name.startswith("_")), None)


def _summary(name: str, value: object) -> Text:
    if not isinstance(value, str):
        return Text(valid_text(_ADDRESS.sub("", describe(name, value))))
    rest = len(value) - TEXT_CHARACTERS
    cut = f"\n[{rest:,} more characters are left out.]" if rest > 0 else ""
    return Text(valid_text(value[:TEXT_CHARACTERS]) + cut)


def _picture(name: str, value: Any) -> Image | None:
    if isinstance(value, Image):
        value = value.data
    if isinstance(value, bytes):
        return picture_of(value)
    data = _drawn(value)
    if data is None:
        return None
    if image := picture_of(data):
        return image
    raise InvalidRequest(f"{name} is damaged or too large to send as an image. Scale it down.")


def _drawn(value: Any) -> bytes | None:
    """Methods are looked up on the type, because a frame answers to the names of its columns."""
    kind = type(value)
    if hasattr(kind, "get_figure") and not hasattr(kind, "savefig"):
        return _drawn(value.get_figure())
    if hasattr(kind, "savefig"):
        value.savefig(png := io.BytesIO(), format="png", bbox_inches="tight")
        return png.getvalue()
    if hasattr(kind, "_repr_png_") and isinstance(data := getattr(value, "data", None), bytes):
        return data  # IPython's Image, which gives its methods' results in base64.
    for method in ("_repr_png_", "_repr_jpeg_"):
        if hasattr(kind, method) and isinstance(data := getattr(value, method)(), bytes):
            return data
    return None
