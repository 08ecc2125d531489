"""Reverting a write, around whatever has changed in the file since."""

import asyncio
import base64
import bisect
import struct
import zlib
from dataclasses import dataclass
from typing import Any

from wuu_kernel.sdk import ToolError, Undone

from .diffs import blocks
from .folder import TEXT_BYTES, Folder, version_of


@dataclass(frozen=True)
class Reversal:
    """It holds no copy of the file: only the lines that were replaced, and a checksum of each line
    that was left, by which their places are found again.

    `before` and `after` are versions, and `before` is None if the file was made. Each of `hunks`
    is a range of the lines that were left, with what stood there. Bytes are in base64.
    """

    path: str
    before: str | None
    after: str
    folders: int = 0
    checksums: str = ""
    hunks: tuple[tuple[int, int, str], ...] = ()


def reversal_of(path: str, before: bytes | None, after: bytes) -> Reversal:
    if before is None:
        return Reversal(path, None, version_of(after))
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    hunks = tuple(
        (block.start, block.end, _packed(b"".join(old[block.old_start : block.old_end])))
        for block in blocks(old, new)
        if block.kind == "changed"
    )
    checksums = _packed(struct.pack(f"<{len(new)}I", *map(zlib.crc32, new)))
    return Reversal(path, version_of(before), version_of(after), 0, checksums, hunks)


async def undo(folder: Folder, data: dict[str, Any]) -> Undone:
    reversal = Reversal(**data)
    try:
        return Undone(await _revert(folder, reversal))
    except ToolError as error:
        return Undone(f"{reversal.path} was left as it is. {error}", reverted=False)


async def _revert(folder: Folder, reversal: Reversal) -> str:
    path = reversal.path
    entry = await folder.inspect(path)
    if entry.kind == "missing" and reversal.before is None:
        return f"{path} was already removed."
    if entry.kind != "file" or entry.path != path:
        raise ToolError("It has been removed or replaced since.")
    if entry.size > TEXT_BYTES:
        raise ToolError("It has grown too large to compare.")
    contents = await folder.read(path, TEXT_BYTES)
    version = await contents.version()
    if version == reversal.before:
        return f"{path} was already as before."
    if reversal.before is None:
        if version != reversal.after:
            raise ToolError("It was edited after the agent made it.")
        await folder.remove(path, version, reversal.folders)
        return f"Removed {path}."
    await folder.write(path, await asyncio.to_thread(_merged, contents.data, reversal), version)
    return f"Reverted {path}{'' if version == reversal.after else ', and kept its later edits'}."


def _merged(current: bytes, reversal: Reversal) -> bytes:
    lines = current.splitlines(keepends=True)
    left = [each for (each,) in struct.iter_unpack("<I", base64.b64decode(reversal.checksums))]
    # The two ends of the file count as lines, so that a removal there has neighbours too.
    now = ["start", *map(zlib.crc32, lines), "end"]
    kept = [block for block in blocks(["start", *left, "end"], now) if block.kind == "equal"]
    starts = [block.old_start for block in kept]
    merged, at = [], 0
    for start, end, packed in reversal.hunks:
        first, last = (start + 1, end) if end > start else (start, start + 1)
        block = kept[bisect.bisect(starts, first) - 1]
        shift, restored = block.start - block.old_start, base64.b64decode(packed)
        runs_on = restored[-1:] not in b"\r\n" and end + shift < len(lines)
        if last >= block.old_end or runs_on:
            raise ToolError("The lines that the agent changed were edited again since.")
        merged += [*lines[at : start + shift], restored]
        at = end + shift
    return b"".join([*merged, *lines[at:]])


def _packed(data: bytes) -> str:
    return base64.b64encode(data).decode()
