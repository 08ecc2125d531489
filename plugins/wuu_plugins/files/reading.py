"""The tools `read_file` and `search_files`."""

import asyncio
import bisect
import itertools
from dataclasses import dataclass

from wuu_kernel.sdk import Context, Execution, Image, Preview, Review, ToolError, picture_of

from .folder import TEXT_BYTES, Contents, Entry, Files, Folder, refuse_notebook
from .ledger import Ledger
from .text import BOM, lines_of, unify

PAGE_CHARACTERS = 14_000
IMAGE_BYTES = 20 * 1024 * 1024
SAMPLE_BYTES = 256 * 1024
PATTERN_CHARACTERS = 4000

_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")


def offer(ctx: Context, files: Files, ledger: Ledger) -> None:
    async def review_read(execution: Execution, path: str, **_: object) -> Review:
        entry = await files.of(execution.turn).inspect(path)
        if entry.secret and entry.kind != "missing":
            warning = f"{entry.path} may hold secrets. What is read goes to the model's provider."
            return Review("confirm", Preview(f"Read {entry.path}", warning))
        return Review("read")

    @ctx.tool(review=review_read, read_only=True, repeatable=True)
    async def read_file(
        execution: Execution, path: str, line: int = 1, limit: int = 2000
    ) -> str | Image:
        """Read a text file (`limit` lines from `line`), see an image, or list a folder.

        Paths are relative to the workspace.
        """
        folder = files.of(execution.turn)
        view = await look(folder, path, await folder.inspect(path), line, limit)
        if view.contents:
            version = await view.contents.version()
            await ledger.saw_page(execution, view.path, version, view.full, view.lines)
        return view.shown

    async def review_search(execution: Execution, path: str = ".", **_: object) -> Review:
        await files.of(execution.turn).inspect(path or ".")
        return Review("read")

    @ctx.tool(review=review_search, read_only=True, repeatable=True)
    async def search_files(
        execution: Execution, pattern: str = "", glob: str = "", path: str = "."
    ) -> str:
        """Find lines that match a Python regex, in the files under `path` that match `glob`.

        With no pattern, list those files. Skips what git ignores.
        """
        if max(len(pattern), len(glob)) > PATTERN_CHARACTERS:
            raise ToolError(f"A pattern or glob may have {PATTERN_CHARACTERS:,} characters.")
        return await files.of(execution.turn).search(path or ".", pattern, glob)


@dataclass(frozen=True)
class View:
    """Only a text file that was read whole has `contents`. `full` holds the lines shown uncut."""

    shown: str | Image
    path: str = ""
    contents: Contents | None = None
    full: range = range(0)
    lines: int = 0


async def look(folder: Folder, path: str, entry: Entry, line: int = 1, limit: int = 2000) -> View:
    """A page of a text file or of a folder's names, or an image."""
    if entry.kind == "missing":
        raise ToolError(f"There is no {path}. search_files finds files by name.")
    if entry.kind == "special":
        raise ToolError(f"{path} is a pipe, a socket or a device, which is never opened.")
    if entry.kind == "folder":
        names = [f"{name}\n" for name in await folder.names(entry.path)]
        return View(_page(names, line, limit).shown or "[The folder is empty]")
    refuse_notebook(path, entry, "Read it with read_notebook.")
    if entry.path.lower().endswith(_IMAGES):
        return View(await _image(folder, entry))

    whole = entry.size <= TEXT_BYTES
    contents = await folder.read(entry.path, TEXT_BYTES if whole else SAMPLE_BYTES)
    if contents.encoding is None:
        return View(
            f"[{path} is not text. It has {entry.size:,} bytes, and starts with "
            f"{contents.data[:32]!r}. Load it with code.]"
        )
    lines = await asyncio.to_thread(_lines, contents, contents.encoding)
    remark = ""
    if not contents.encoding.startswith("utf"):
        remark = f"[Not UTF-8. Read as {contents.encoding}, which is a guess.]\n"
    if not whole:
        sample = _page(lines[:-1] or lines, line, min(limit, 200), "its start")
        return View(
            f"{remark}[{path} has {entry.size:,} bytes. Only its start can be read here; "
            f"use code for the rest.]\n{sample.shown}"
        )
    page = _page(lines, line, limit)
    shown = remark + (page.shown if page.shown.strip() else f"[Blank: {page.shown[:100]!r}]")
    return View(shown, entry.path, contents, page.full, len(lines))


async def _image(folder: Folder, entry: Entry) -> Image:
    if entry.size <= IMAGE_BYTES:
        contents = await folder.read(entry.path, IMAGE_BYTES)
        if image := await asyncio.to_thread(picture_of, contents.data):
            return image
    raise ToolError(
        f"{entry.path} ({entry.size:,} bytes) is damaged, too large or not an image. "
        "Open it with code."
    )


def _lines(contents: Contents, encoding: str) -> list[str]:
    return lines_of(unify(contents.data.decode(encoding, "replace").removeprefix(BOM)))


@dataclass(frozen=True)
class _Page:
    """`full` holds the indexes of the lines that are shown uncut."""

    shown: str
    full: range


def _page(lines: list[str], line: int, limit: int, within: str = "") -> _Page:
    start, total = max(line, 1) - 1, f"{len(lines):,}{f' in {within}' if within else ''}"
    if start and start >= len(lines):
        raise ToolError(f"There is no line {line}: the last is {total}.")
    wanted = lines[start : start + min(max(limit, 1), PAGE_CHARACTERS)]
    count = bisect.bisect(list(itertools.accumulate(map(len, wanted))), PAGE_CHARACTERS)
    end, text = start + count, "".join(wanted[:count])
    if wanted and not count:
        text = (
            f"{wanted[0][:PAGE_CHARACTERS]}\n[Line {start + 1} of {total} has "
            f"{len(wanted[0]):,} characters, and is cut here. Use code for the rest of it.]"
        )
    elif end < len(lines):
        text += f"[Lines {start + 1} to {end} of {total}. Read on with line={end + 1}.]"
    return _Page(text, range(start, end))
