"""`windvane compare`."""

import re
from datetime import tzinfo
from typing import Annotated

from typer import BadParameter, Option

from stream_app.cli.options import Config, Database, Language, Output, WatchName, moment
from stream_app.cli.output import opened, spare
from stream_app.cli.wording import language


def compare(
    at: Annotated[str | None, Option(metavar="TIME", help="Before against after this.")] = None,
    regions: Annotated[
        str | None, Option(metavar="A[,B...]", help="These regions against the others.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="A[,B...]", help="Set --regions against only these.")
    ] = None,
    watches: Annotated[str | None, Option(metavar="A,B", help="One watch against another.")] = None,
    hours: Annotated[
        float | None,
        Option(min=0.01, max=1e6, help="Each side of --at. Default: as long as both can be."),
    ] = None,
    start: Annotated[str | None, Option("--from", metavar="TIME", help="Start here.")] = None,
    end: Annotated[str | None, Option("--to", metavar="TIME", help="Stop before this.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the comparison as JSON.")] = False,
    output: Output = None,
    config: Config = None,
    db: Database = None,
    watch: WatchName = None,
    lang: Language = None,
) -> None:
    """Compare the events, topics, sentiment and words of two groups of stored posts."""
    from msgspec import json

    from producers.regions import region_name
    from stream_app.pipeline.windows import ALWAYS, Period
    from stream_app.settings import load_settings
    from stream_app.store.database import Store
    from stream_app.store.queries import Queries
    from stream_app.studies.comparison import Comparer
    from stream_app.studies.comparison_text import comparison_text

    if sum(map(bool, (at, _names(regions), watches))) != 1:
        raise BadParameter("give one of --at, --regions and --watches.")
    if watches and len(_names(watches)) != 2:
        raise BadParameter("give two watches, such as A,B.", param_hint="--watches")
    places, others = (
        [*dict.fromkeys(region_name(n) or n for n in _names(w))] for w in (regions, against)
    )
    if others and (not places or set(places) & set(others)):
        raise BadParameter("give it other regions than --regions.", param_hint="--against")
    if watches and watch:
        raise BadParameter("it does not go with --watches.", param_hint="--watch")
    if hours and not at:
        raise BadParameter("it goes with --at; use --from and --to here.", param_hint="--hours")
    settings = load_settings(config, db)
    zone = settings.timezone
    cut = _time(at, "--at", zone)
    period = Period(_time(start, "--from", zone), _time(end, "--to", zone) or ALWAYS.end)
    with Store(settings.db.get_secret_value(), create=False) as store, store.read() as connection:
        spare(output, store)
        comparer = Comparer(Queries(connection), settings.calendar(), period)
        if at:
            found = comparer.around(watch, cut, hours)
        elif watches:
            found = comparer.watches(_names(watches))
        else:
            found = comparer.regions(watch, places, others)
    page = (
        json.format(json.encode(found))
        if as_json
        else comparison_text(found, language(lang)).encode()
    )
    with opened(output) as file:
        file.write(page + b"\n")


def _names(written: str | None) -> list[str]:
    return [*dict.fromkeys(filter(None, map(str.strip, re.split("[,，、]", written or ""))))]


def _time(written: str | None, option: str, zone: tzinfo) -> int:
    from stream_app.pipeline.windows import milliseconds

    time = moment(written, option, zone)
    return milliseconds(time) if time else 0
