"""How commands print lists: as a table, or as JSON."""

from collections.abc import Sequence

import click
import msgspec

from wuu_jupyter.client.prompt import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_PROSE = ("Title", "Match", "Note", "Value")


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))


def print_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for column in columns:
        justify = "right" if column in ("Tokens", "Cost") else "left"
        table.add_column(column, justify=justify, no_wrap=column not in _PROSE)  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*(Text(" ".join(printable(cell).split())) for cell in row))
    Console().print(table)
