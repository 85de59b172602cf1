"""The end of a run: the four counts, and the leading events."""

import sys
from collections.abc import Sequence

from rich.text import Text

from stream_app.cli.tables import print_table
from stream_app.cli.terminal import say
from stream_app.cli.wording import Phrases
from stream_app.names import event_name
from stream_app.pipeline.windows import Calendar
from stream_app.printable import printable
from stream_app.runtime.embedded import EmbeddedRun
from stream_app.store.database import Store
from stream_app.store.queries import EventSummary, Queries

_LEADING = 10


def print_report(
    store: Store, run: EmbeddedRun, watches: Sequence[str], calendar: Calendar, words: Phrases
) -> None:
    """Print, for each watch, the largest events of the period that the run's posts cover."""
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


def _cells(watch: str, event: EventSummary, calendar: Calendar) -> tuple[str | Text, ...]:
    share, description = event.negative_share, event.description
    keywords = printable(" ".join(description.keywords[:5]))
    return (
        event_name(watch, event.id),
        f"{event.posts:,}",
        "-" if share is None else f"{share:.0%}",
        f"{calendar.local(event.first_seen):%m-%d %H:%M}",
        Text.assemble((printable(description.title), "bold"), "\n", (keywords, "dim")),
    )
