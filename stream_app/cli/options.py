"""Options that several commands share."""

from datetime import datetime, tzinfo
from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Option

Config = Annotated[
    Path | None, Option("--config", help="Settings file. Default: windvane.toml, if there is one.")
]
Database = Annotated[
    str | None, Option("--db", help="SQLite path or PostgreSQL URL. Default: windvane.db.")
]
Broker = Annotated[
    str | None, Option("--broker", help="Kafka's HOST:PORT. Default: 127.0.0.1:9092.")
]
Notify = Annotated[
    bool,
    Option("--notify", help="Send the alerts and summaries of files too, as if they were live."),
]
Serve = Annotated[
    bool | None,
    Option(
        "--serve/--no-serve",
        help="Serve the console, the API and metrics. Default: only if `http.address` is set.",
    ),
]
WatchName = Annotated[str | None, Option("--watch", help="Show only this watch.")]
Language = Annotated[
    Literal["en", "zh"] | None,
    Option("--lang", help="Language of the report. Default: the locale's."),
]
Output = Annotated[Path | None, Option("--output", "-o", help="Default: standard output.")]
Bandwidth = Annotated[
    float | None,
    Option(min=10, max=1e6, help="The map's kernel, in metres. Default: chosen from the posts."),
]


def moment(written: str | None, option: str, zone: tzinfo) -> datetime | None:
    """Read the time that an option gives."""
    from producers.errors import RejectError
    from producers.times import parse_time

    try:
        return parse_time(written, zone)[0] if written else None
    except RejectError as error:
        raise BadParameter(f"{error}.", param_hint=option) from None
