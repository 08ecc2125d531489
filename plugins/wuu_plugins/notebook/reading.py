"""`read_notebook`: a map of the cells, or one cell with its outputs."""

from wuu_kernel.sdk import Content, Context, Execution, Text

from .book import Book, Cell, Outline, Shelf
from .sources import readable

MAP_CHARACTERS = 12_000

_LEAST_SHARE = 70
_HEADING_CHARACTERS = 30


def offer(ctx: Context, shelf: Shelf) -> None:
    @ctx.tool(read_only=True)
    async def read_notebook(
        execution: Execution, cell: str = "", find: str = "", start: int = 0, notebook: str = ""
    ) -> str | list[Content]:
        """List a notebook's cells with their ids, or show one `cell` with its outputs and plots.

        `find` lists only cells with that text. In all cell tools, `notebook` is a path; the default
        is the user's.
        """
        session = execution.turn.session.id
        book = await shelf.open(execution.turn, notebook)
        outline = await book.outline()
        if cell:
            return (await read_cell(shelf, book, outline, outline.find(cell).id, session))[1]
        text, whole = _map_of(book.name, outline, find, max(start, 0))
        shelf.ledger.show(session, whole)
        return text


async def read_cell(
    shelf: Shelf, book: Book, outline: Outline, id: str, session: str
) -> tuple[str, list[Content]]:
    """`id` may be what JupyterLab calls the cell. The one in the outline is returned."""
    whole = await book.cell(id)
    cell, source = outline.find(whole.content["id"]), whole.content["source"]
    if session:
        shelf.ledger.show(session, {cell.id: source})
    attached = (whole.content.get("attachments") or {}).values()
    outputs = [
        *whole.content.get("outputs", ()),
        *({"output_type": "display_data", "data": bundle} for bundle in attached),
    ]
    content: list[Content] = [Text(f"{_heading(cell, outline.labels())}\n{readable(source)}")]
    if outputs:
        kind = "Outputs" if cell.kind == "code" else "Attachments"
        content.append(Text(f"{kind}, in part:" if whole.cut else f"{kind}:"))
        content += await shelf.kernels.call("read", tuple[Content, ...], outputs=outputs)
    return cell.id, content


def _map_of(name: str, outline: Outline, find: str, start: int) -> tuple[str, dict[str, str]]:
    """The text, and the sources that it holds in full."""
    wanted, labels = find.casefold(), outline.labels()
    numbered = list(enumerate(outline.cells))[start:]
    listed = [(at, cell) for at, cell in numbered if wanted in cell.source.casefold()]
    share = _share([len(cell.source) for _, cell in listed])
    summary = f"{name}: {len(outline.cells)} cells, {outline.language or 'language unknown'}"
    lines = [f"{summary}. {len(listed)} hold {find!r}." if find else summary]
    whole, room = {}, MAP_CHARACTERS
    for at, cell in listed:
        source = readable(cell.source)
        if len(source) > share:
            begin = max(0, source.casefold().find(wanted) - share // 3)
            source = f"{'…' * (begin > 0)}{source[begin : begin + share]}… [cut]"
        entry = f"{_heading(cell, labels)}\n{source}".rstrip()
        if (room := room - len(entry) - 1) < 0:
            lines.append(f"[{len(outline.cells) - at} more cells. Go on with start={at}.]")
            break
        lines.append(entry)
        if source == cell.source:
            whole[cell.id] = source
    return "\n".join(lines), whole


def _share(sizes: list[int]) -> int:
    """How much of each cell fits. What short cells leave over goes to the long ones."""
    room = MAP_CHARACTERS - _HEADING_CHARACTERS * len(sizes) - 1000
    for done, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - done) > room:
            return max(_LEAST_SHARE, room // (len(sizes) - done))
        room -= size
    return MAP_CHARACTERS


def _heading(cell: Cell, labels: dict[str, str]) -> str:
    facts = [labels[cell.id], cell.kind]
    if cell.running or cell.count is not None:
        facts.append("[running]" if cell.running else f"[{cell.count}]")
    if cell.shows:
        image = any(kind.startswith("image/") for kind in cell.shows)
        facts.append("error" if "error" in cell.shows else "plot" if image else "output")
    facts += (f"#{tag[:40]}" for tag in cell.tags[:8])
    return f"--- {' '.join(facts)}{'' if cell.editable else ' read-only'}"
