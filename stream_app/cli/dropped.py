"""Tell the user what retention has taken from a command's output."""

from typing import TYPE_CHECKING

from stream_app.cli.terminal import say

if TYPE_CHECKING:
    from stream_app.pipeline.windows import Calendar
    from stream_app.store.queries import Queries

_LOSSES = {
    "posts": "those posts are left out",
    "map": "those posts are not on the map",
    "events": "their events keep saved titles, and may have no representative",
    "summaries": "summaries no longer quote them",
    "alerts": "alerts no longer cite them",
}


def mention_dropped(queries: Queries, calendar: Calendar, kind: str) -> None:
    if kind in _LOSSES and (until := queries.dropped_until()) is not None:
        time = f"{calendar.local(until):%Y-%m-%d %H:%M}"
        say(f"Retention has dropped the text of posts up to {time}; {_LOSSES[kind]}.")
