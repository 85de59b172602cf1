"""Read a table of texts, for training and scoring."""

from collections.abc import Iterator
from datetime import tzinfo
from pathlib import Path

from producers.hints import Hints
from producers.inputs import InputFiles, Listener

Row = tuple[str, dict[str, object]]
"""A place in the file, and the fields found there."""


def read_table(
    path: Path,
    hints: Hints | None = None,
    zone: tzinfo | None = None,
    listener: Listener | None = None,
) -> Iterator[Row]:
    """Give each row's own cells and its standard fields, or raise InputError at a bad one.

    Without a `zone`, times are left as written.
    """
    return InputFiles([path], zone, hints, listener=listener).fields(labelled=True)
