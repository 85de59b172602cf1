"""Tables on the terminal."""

from collections.abc import Collection, Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from stream_app.wording.printable import printable

_UNBOUNDED = 200


def print_table(
    headings: Sequence[str],
    rows: Iterable[Sequence[str | Text]],
    file: TextIO,
    numeric: Collection[int] = (),
) -> None:
    """Print strings as they stand, never as markup. Only the last column wraps."""
    columns = (
        Column(
            Text(printable(heading)),
            justify="right" if at in numeric else "left",
            no_wrap=at < len(headings) - 1,
            overflow="fold",
        )
        for at, heading in enumerate(headings)
    )
    table = Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for row in rows:
        table.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    console = Console(file=file, highlight=False, width=None if file.isatty() else _UNBOUNDED)
    console.print(table)


def titled(title: str, detail: str) -> Text:
    return Text.assemble((printable(title), "bold"), "\n", (printable(detail), "dim"))
