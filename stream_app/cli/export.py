"""`windvane export`."""

from itertools import chain, islice
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from stream_app.cli.dropped import mention_dropped
from stream_app.cli.options import Bandwidth, Config, Database, Language, Output, WatchName
from stream_app.cli.output import chosen_format, opened, spare
from stream_app.cli.terminal import say
from stream_app.cli.wording import language

Kind = Literal[
    "posts",
    "events",
    "developments",
    "figures",
    "topics",
    "summaries",
    "alerts",
    "series",
    "forecasts",
    "regions",
    "map",
    "rejects",
    "review",
    "corrections",
]


def export(
    kind: Annotated[Kind, Argument(help="What to write. A map is always GeoJSON.")],
    form: Annotated[
        Literal["jsonl", "csv", "xlsx", "text"] | None,
        Option("--format", help="Default: by the output's name, else jsonl. Text: summaries only."),
    ] = None,
    output: Output = None,
    by: Annotated[
        Literal["hour", "window", "day"], Option(help="For summaries, forecasts and series.")
    ] = "window",
    of: Annotated[
        str, Option(help="For series: all, event, topic, focus or region, or one id or name.")
    ] = "all",
    lexicon: Annotated[
        bool, Option("--lexicon", help="For posts: add the lexicon's score and its words.")
    ] = False,
    bandwidth: Bandwidth = None,
    config: Config = None,
    db: Database = None,
    watch: WatchName = None,
    lang: Language = None,
) -> None:
    """Write what is stored."""
    from stream_app.exports.catalogue import EXPORTS
    from stream_app.exports.formats import WRITERS
    from stream_app.exports.records import with_lexicon
    from stream_app.exports.request import Request
    from stream_app.settings import load_settings
    from stream_app.store.database import Store
    from stream_app.store.queries import Queries

    for option, given, kinds in (
        ("--by hour", by == "hour", ["series"]),
        ("--by", by == "day", ["series", "summaries", "forecasts"]),
        ("--of", of != "all", ["series"]),
        ("--lexicon", lexicon, ["posts"]),
        ("--bandwidth", bandwidth, ["map"]),
    ):
        if given and kind not in kinds:
            raise BadParameter(f"it is for {', '.join(kinds)}.", param_hint=option)
    if form and kind == "map":
        raise BadParameter("a map is always GeoJSON; leave it out.", param_hint="--format")
    write = WRITERS[chosen_format(form, output, texts=kind == "summaries")]
    settings = load_settings(config, db)
    with Store(settings.db.get_secret_value(), create=False) as store, store.read() as connection:
        spare(output, store)
        queries = Queries(connection)
        queries.watches(watch)
        mention_dropped(queries, settings.calendar(), kind)
        if kind == "map":
            from stream_app.trends.maps import store_layers, write_map

            with opened(output) as file:
                return write_map(file, store_layers(queries, watch), bandwidth, say)
        table = with_lexicon(settings.lexicon) if lexicon else EXPORTS[kind]
        calendar, link = settings.calendar(), settings.alerts.link
        rows = table.rows(Request(queries, watch, calendar, language(lang), by, of, say, link))
        first = list(islice(rows, 1))  # a wrong request must fail before the output is emptied
        with opened(output) as file:
            return write(file, table.columns, chain(first, rows), say)
