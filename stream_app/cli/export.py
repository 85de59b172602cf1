"""`windvane export`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from stream_app.cli.options import Config, Database, Language, WatchName
from stream_app.cli.output import chosen_format, opened, spare
from stream_app.cli.wording import language


def export(
    kind: Annotated[
        Literal["posts", "events", "topics", "summaries", "rejects"],
        Argument(help="What to write."),
    ],
    form: Annotated[
        Literal["jsonl", "csv", "text"] | None,
        Option(
            "--format", help="Default: by the output's name, else jsonl. Text is for summaries."
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Default: standard output.")
    ] = None,
    by: Annotated[Literal["window", "day"], Option(help="The period of summaries.")] = "window",
    config: Config = None,
    db: Database = None,
    watch: WatchName = None,
    lang: Language = None,
) -> None:
    """Write what is stored."""
    from stream_app.exports import EXPORTS, Request
    from stream_app.formats import WRITERS
    from stream_app.settings import load_settings
    from stream_app.store.database import Store
    from stream_app.store.queries import Queries

    write = WRITERS[chosen_format(form, output, texts=kind == "summaries")]
    settings = load_settings(config, db)
    with Store(settings.db.get_secret_value(), create=False) as store, store.read() as connection:
        spare(output, store)
        request = Request(Queries(connection), watch, settings.calendar(), language(lang), by)
        request.watches()  # a wrong name must not empty the output
        with opened(output) as file:
            write(file, EXPORTS[kind].columns, EXPORTS[kind].rows(request))
