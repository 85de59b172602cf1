"""`windvane export`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

from typer import Argument, BadParameter, Option

from stream_app.cli.options import Config, Database, WatchName


def export(
    kind: Annotated[Literal["posts", "events", "rejects"], Argument(help="What to write.")],
    form: Annotated[
        Literal["jsonl", "csv"] | None,
        Option("--format", help="Default: csv if the output's name says so, else jsonl."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Default: standard output.")
    ] = None,
    config: Config = None,
    db: Database = None,
    watch: WatchName = None,
) -> None:
    """Write stored posts, events or rejects."""
    from stream_app.exports import EXPORTS
    from stream_app.formats import WRITERS
    from stream_app.settings import load_settings
    from stream_app.store.database import Store
    from stream_app.store.queries import Queries

    suffix = output.suffix.lower() if output else ""
    if suffix in (".xlsx", ".xls", ".gz"):
        raise BadParameter("name a .csv or .jsonl file.", param_hint="--output")
    write = WRITERS[form or ("csv" if suffix == ".csv" else "jsonl")]
    settings = load_settings(config, db)
    with Store(settings.db.get_secret_value(), create=False) as store, store.read() as connection:
        if output and store.owns(output):
            raise BadParameter("that file is part of the store.", param_hint="--output")
        queries = Queries(connection)
        queries.watches(watch)
        with _opened(output) as file:
            write(
                file, EXPORTS[kind].columns, EXPORTS[kind].rows(queries, watch, settings.timezone)
            )


@contextmanager
def _opened(output: Path | None) -> Iterator[BinaryIO]:
    if output is None or output == Path("-"):
        yield sys.stdout.buffer
        sys.stdout.flush()
    else:
        with output.open("wb") as file:
            yield file
