"""`windvane backtest`."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from stream_app.cli.alert_wording import alert_phrases
from stream_app.cli.options import Config, Database, Language, Output, WatchName
from stream_app.cli.output import chosen_format, opened, spare
from stream_app.cli.terminal import progress, say
from stream_app.cli.wording import language, phrases

if TYPE_CHECKING:
    from stream_app.alerts.backtest import Difference
    from stream_app.alerts.record import Alert
    from stream_app.pipeline.windows import Calendar

_SIDE = ("id", "fired_at", "severity", "critical_at")
_COLUMNS = ("change", "watch", "rule", "title", "reason", *_SIDE, *(f"stored_{n}" for n in _SIDE))


def backtest(
    config: Config = None,
    form: Annotated[
        Literal["jsonl", "csv", "xlsx"] | None,
        Option("--format", help="Write rows in place of the table."),
    ] = None,
    output: Output = None,
    db: Database = None,
    watch: WatchName = None,
    lang: Language = None,
) -> None:
    """Show how other settings would have changed the stored alerts. Nothing is stored or sent."""
    from stream_app.alerts import backtest as replay
    from stream_app.exports.formats import WRITERS
    from stream_app.settings import load_settings
    from stream_app.store.database import Store
    from stream_app.store.queries import Queries

    write, settings = WRITERS[chosen_format(form, output)], load_settings(config, db)
    with Store(settings.db.get_secret_value(), create=False) as store, store.read() as connection:
        spare(output, store)
        if since := replay.compared_since(Queries(connection)):
            say(alert_phrases(lang).compared_since.format(settings.calendar().local(since)))
        with progress() as show:

            def report(posts: int) -> None:
                show(alert_phrases(lang).replaying, posts, None, phrases(lang).posts.format(posts))

            found = list(replay.backtest(Queries(connection), settings, watch, report))
    if not (form or output):
        return _print(found, settings.calendar(), lang)
    with opened(output) as file:
        return write(file, _COLUMNS, (_row(d, settings.calendar(), language(lang)) for d in found))


def _row(difference: Difference, calendar: Calendar, lang: str) -> list[object]:
    alert = difference.alert
    row: list[object] = [difference.change, difference.watch, alert.rule]
    row += alert.account.title[lang], alert.history[0].reason[lang]
    for side in (difference.new, difference.old):
        times = (side.fired_at, side.critical_at) if side else (None, None)
        fired, critical = (t and calendar.local(t).isoformat(timespec="seconds") for t in times)
        row += side and side.id, fired, side and side.gravest, critical
    return row


def _print(found: Sequence[Difference], calendar: Calendar, lang: str | None) -> None:
    from rich.text import Text

    from stream_app.cli.tables import print_table, titled

    words = alert_phrases(lang)

    def when(time: int | None) -> str:
        return f"{calendar.local(time):%m-%d %H:%M}" if time else "-"

    def cell(difference: Difference, read: Callable[[Alert], str]) -> Text:
        sides = (read(alert) for alert in (difference.old, difference.new) if alert)
        return Text("\n→ ".join(dict.fromkeys(sides)))

    rows = [
        (
            words.term(d.change),
            cell(d, lambda alert: when(alert.fired_at)),
            cell(d, lambda alert: words.term(alert.gravest)),
            cell(d, lambda alert: when(alert.critical_at)),
            titled(d.alert.account.title[language(lang)], f"{d.watch} {d.alert.rule}"),
        )
        for d in found
        if d.change != "same"
    ]
    if rows:
        print_table(words.backtest_headings, rows, sys.stdout)
        print()
    counts = Counter(difference.change for difference in found).most_common()
    print(", ".join(f"{n:,} {words.term(change)}" for change, n in counts) or words.no_alerts)
