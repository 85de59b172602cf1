"""The end of a run: the four counts, the leading events and the alerts."""

import sys
from collections.abc import Sequence

from rich.text import Text

from stream_app.alerts.record import Alert
from stream_app.cli.alert_wording import alert_phrases
from stream_app.cli.tables import print_table, titled
from stream_app.cli.terminal import say
from stream_app.cli.wording import language, phrases
from stream_app.delivery.channel import SEVERITIES
from stream_app.names import event_name
from stream_app.pipeline.windows import Calendar
from stream_app.runtime.embedded import EmbeddedRun
from stream_app.store.database import Store
from stream_app.store.queries import EventSummary, Queries

_LEADING = 10


def print_report(
    store: Store, run: EmbeddedRun, watches: Sequence[str], calendar: Calendar, lang: str | None
) -> None:
    """Print, for each watch, the largest events of the period that the run's posts cover."""
    words = phrases(lang)
    print(words.counts(run.counts), flush=True)
    if run.first_reject:
        say(words.rejects.format(run.first_reject))
    with store.read() as connection:
        queries = Queries(connection)
        for watch, number in queries.watches().items():
            if watch not in watches or watch not in run.periods:
                continue
            start, end = map(calendar.local, run.periods[watch])
            events = queries.events(number, run.periods[watch], _LEADING)
            if rows := [_cells(watch, event, calendar) for event in events]:
                print("\n" + words.leading.format(watch=watch, start=start, end=end), flush=True)
                print_table(words.headings, rows, sys.stdout, numeric=(1, 2))
            first, last = run.periods[watch]
            alerts = [
                alert
                for alert, *_ in queries.alerts(number).all()
                if alert.fired_at <= last and alert.latest.at >= first
            ]
            _print_alerts(watch, alerts, calendar, lang)


def _print_alerts(watch: str, alerts: list[Alert], calendar: Calendar, lang: str | None) -> None:
    """Print the gravest, and of those the latest, in time order."""
    words, chosen = alert_phrases(lang), language(lang)
    ranked = sorted(alerts, key=lambda alert: (SEVERITIES.index(alert.gravest), alert.fired_at))
    rows = [
        (
            Text.assemble(alert.id, "\n", (f"{calendar.local(alert.fired_at):%m-%d %H:%M}", "dim")),
            words.term(alert.gravest),
            titled(alert.account.title[chosen], alert.history[0].reason[chosen]),
        )
        for alert in sorted(ranked[-_LEADING:], key=lambda alert: alert.fired_at)
    ]
    if rows:
        print("\n" + words.raised.format(len(alerts), watch), flush=True)
        print_table(words.headings, rows, sys.stdout)


def _cells(watch: str, event: EventSummary, calendar: Calendar) -> tuple[str | Text, ...]:
    share, description = event.negative_share, event.description
    return (
        event_name(watch, event.id),
        f"{event.posts:,}",
        "-" if share is None else f"{share:.0%}",
        f"{calendar.local(event.first_seen):%m-%d %H:%M}",
        titled(description.title, " ".join(description.keywords[:5])),
    )
