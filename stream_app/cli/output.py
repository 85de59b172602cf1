"""Where a command's rows go, and in what format."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from typer import BadParameter

if TYPE_CHECKING:
    from stream_app.store.database import Store

_BY_SUFFIX = {".csv": "csv", ".xlsx": "xlsx", ".txt": "text"}


def chosen_format(form: str | None, output: Path | None, texts: bool = False) -> str:
    """Go by `--format`, or else by the output's name. Only rows that are `texts` can be text."""
    suffix = output.suffix.lower() if output else ""
    if suffix in (".xls", ".gz", ".parquet"):
        raise BadParameter("name a .csv, .xlsx or .jsonl file.", param_hint="--output")
    if form and output and suffix in _BY_SUFFIX and (form == "xlsx") != (suffix == ".xlsx"):
        raise BadParameter(f"no program would open {form} named {suffix}.", param_hint="--output")
    if form == "xlsx" and output in (None, Path("-")) and sys.stdout.isatty():
        raise BadParameter("xlsx goes to a file; name one.", param_hint="--output")
    if form == "text" and not texts:
        raise BadParameter("only summaries can be text.", param_hint="--format")
    guess = _BY_SUFFIX.get(suffix, "jsonl")
    return form or (guess if texts or guess != "text" else "jsonl")


def spare(output: Path | None, store: Store) -> None:
    if output and store.owns(output):
        raise BadParameter("that file is part of the store.", param_hint="--output")


@contextmanager
def opened(output: Path | None) -> Iterator[BinaryIO]:
    if output is None or output == Path("-"):
        yield sys.stdout.buffer
        sys.stdout.flush()
    else:
        with output.open("wb") as file:
            yield file
