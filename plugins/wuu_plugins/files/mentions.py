"""The service `files.context`: files that a person names, to go along with a message."""

from contextlib import suppress

from wuu_kernel.sdk import Attachment, Context, Text, ToolError

from .folder import Files, Folder
from .reading import look

MATCHES = 20


def provide(ctx: Context, files: Files) -> None:
    async def attach(folder: str, path: str) -> Attachment:
        """What `read_file` would show first. A file that may hold secrets is refused."""
        within = Folder(files.service, folder)
        entry = await within.inspect(path)
        if entry.kind == "missing":
            raise ToolError(f"There is no {path} to attach.")
        if entry.secret:
            raise ToolError(
                f"{path} may hold secrets, so it is not attached. "
                "Tell the agent to read it, and you will be asked first."
            )
        if any(name.lower().endswith(".ipynb") for name in (path, entry.path)):
            return Attachment(path, (Text("[A notebook. Read it with read_notebook.]"),))
        shown = (await look(within, path, entry)).shown
        return Attachment(path, (Text(shown) if isinstance(shown, str) else shown,))

    async def find(folder: str, query: str) -> list[str]:
        """Paths to attach, whose last part holds that of `query`. A folder's ends in a slash."""
        within = Folder(files.service, folder)
        found: list[str] = []
        for path in dict.fromkeys(await _candidates(within, query)):
            with suppress(ToolError):
                entry = await within.inspect(path)
                if entry.kind in ("file", "folder") and not entry.secret:
                    found.append(path)
            if len(found) == MATCHES:
                break
        return found

    ctx.provide("files.context", 1, attach, find)


async def _candidates(folder: Folder, query: str) -> list[str]:
    """The named folder is listed, because the search skips what git ignores, as data often is."""
    parent, slash, part = query.rpartition("/")
    wanted = part.casefold()
    try:
        names = await folder.names(parent or ".")
    except ToolError:
        return []
    names = [name for name in names if wanted in name.casefold()]
    names = [name for name in names if not name.startswith(".") or part.startswith(".")]
    names.sort(key=lambda name: not name.casefold().startswith(wanted))
    deeper: list[str] = []
    if len(part) > 1 and len(names) < MATCHES:
        letters = (f"[{each.lower()}{each.upper()}]" if each.isalnum() else "?" for each in part)
        with suppress(ToolError):
            deeper = (await folder.search(parent or ".", "", f"*{''.join(letters)}*")).split("\n")
    return [
        *(parent + slash + name for name in names),
        *(path for path in deeper if wanted in path.rpartition("/")[2].casefold()),
    ]
