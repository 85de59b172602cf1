"""The end of a run: the four counts, and the leading events."""

from collections.abc import Sequence
from datetime import tzinfo

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from stream_app.cli.terminal import printable, say
from stream_app.cli.wording import Phrases
from stream_app.exports import event_name, local_time
from stream_app.runtime.embedded import EmbeddedRun
from stream_app.store.database import Store
from stream_app.store.queries import EventSummary, Queries

_LEADING = 10


def print_report(
    store: Store, run: EmbeddedRun, watches: Sequence[str], zone: tzinfo, words: Phrases
) -> None:
    """Print, for each watch, the largest events of the period that the run's posts cover."""
    print(words.counts(run.counts), flush=True)
    if run.first_reject:
        say(words.rejects.format(run.first_reject))
    console = Console(highlight=False)
    with store.read() as connection:
        queries = Queries(connection)
        for watch, number in queries.watches().items():
            if watch not in watches or watch not in run.periods:
                continue
            start, end = (local_time(time, zone) for time in run.periods[watch])
            name, posts, negative, seen, title = words.headings
            table = Table(
                Column(name, no_wrap=True),
                *(Column(heading, justify="right", no_wrap=True) for heading in (posts, negative)),
                Column(seen, no_wrap=True),
                Column(title, overflow="fold"),
                box=box.SIMPLE_HEAD,
                show_edge=False,
                pad_edge=False,
                collapse_padding=True,
            )
            for event in queries.events(number, run.periods[watch], _LEADING):
                table.add_row(*_cells(watch, event, zone))
            if table.rows:
                print("\n" + words.leading.format(watch=watch, start=start, end=end), flush=True)
                console.print(table)


def _cells(watch: str, event: EventSummary, zone: tzinfo) -> tuple[str | Text, ...]:
    share, description = event.negative_share, event.description
    keywords = printable(" ".join(description.keywords[:5]))
    return (
        event_name(watch, event.id),
        f"{event.posts:,}",
        "-" if share is None else f"{share:.0%}",
        f"{local_time(event.first_seen, zone):%m-%d %H:%M}",
        Text.assemble((printable(description.title), "bold"), "\n", (keywords, "dim")),
    )
