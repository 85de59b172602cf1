"""A watch's top events and leading foci, as metrics.

Figures are labelled by rank, so their series outlast any event. Only the two `_info` metrics carry
ids and titles. A ranking is held for a while, which bounds how fast those can make new series.
"""

import time
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import json

from models.events.description import describe, members_of
from stream_app.jobs.summary import Summary
from stream_app.monitoring.samples import Samples
from stream_app.names import event_name
from stream_app.pipeline.windows import HOUR
from stream_app.settings import Settings
from stream_app.store.gauges import Gauges, Sums, WatchPlace
from stream_app.wording.printable import printable

_SAMPLE = 128
_TITLE_LENGTH = 64


class _Event(NamedTuple):
    sums: Sums
    title: str
    sample: int
    """The number of posts that the title was drawn from."""


@dataclass(frozen=True)
class _Ranking:
    made_at: float
    events: dict[int, _Event]
    summary: Summary | None


class Rankings:
    def __init__(self, settings: Settings) -> None:
        self._http, self._hours = settings.http, settings.window_hours
        self._held: dict[int, _Ranking] = {}

    def read(self, gauges: Gauges, watch: WatchPlace, samples: Samples) -> None:
        held, now = self._held.get(watch.id), time.monotonic()
        if held is None or now - held.made_at >= self._http.ranking_seconds:
            events = self._events(gauges, watch, held.events if held else {})
            held = self._held[watch.id] = _Ranking(now, events, _summary(gauges, watch.id))
        _add_events(held.events, watch.name, samples)
        if held.summary:
            _add_foci(held.summary, watch.name, samples)

    def _events(
        self, gauges: Gauges, watch: WatchPlace, before: dict[int, _Event]
    ) -> dict[int, _Event]:
        after = watch.now - (self._hours + 1) * HOUR
        top, events = gauges.top_events(watch.id, after, watch.now, self._http.top_events), {}
        for event, sums in top.items():
            numbers = gauges.joined(watch.id, event, _SAMPLE)
            # A power of two, so that a title changes a few times in all, alike in every process.
            sample = 1 << len(numbers).bit_length() >> 1
            if (known := before.get(event)) and known.sample == sample:
                title = known.title
            else:
                title = _title(gauges, watch.id, numbers[:sample])
            if not title:  # retention has dropped the first posts' text
                title = _title(gauges, watch.id, gauges.joined(watch.id, event, _SAMPLE, True))
            events[event] = _Event(sums, title, sample)
        return events


def _title(gauges: Gauges, watch: int, numbers: list[int]) -> str:
    posts = [post for post in gauges.members(watch, numbers) if post.text]
    distinct = [post for post in posts if not post.copy] or posts[:1]
    return describe(members_of(distinct)).title if distinct else ""


def _summary(gauges: Gauges, watch: int) -> Summary | None:
    """Give the latest window's, unless it is a draft that is still too thin to have foci."""
    found = [json.decode(body, type=Summary) for body in gauges.last_summaries(watch, 2)]
    return next((one for one in found if one.foci or not one.partial), found[0] if found else None)


def _add_events(events: dict[int, _Event], watch: str, samples: Samples) -> None:
    for rank, (event, (sums, title, _)) in enumerate(events.items(), 1):
        labels = {"watch": watch, "rank": rank}
        samples.add("event_info", 1, event=event_name(watch, event), title=_label(title), **labels)
        samples.add("event_posts", sums.posts, **labels)
        if sums.scored:
            samples.add("event_negative_ratio", sums.negative / sums.scored, **labels)


def _add_foci(summary: Summary, watch: str, samples: Samples) -> None:
    samples.add("focus_window_timestamp_seconds", summary.start.timestamp(), watch=watch)
    for rank, focus in enumerate(summary.foci, 1):
        labels = {"watch": watch, "rank": rank}
        samples.add("focus_info", 1, focus=focus.id, title=_label(focus.title), **labels)
        samples.add("focus_share_ratio", focus.share, **labels)
    for focus in summary.sensitive:
        samples.add("named_focus_share_ratio", focus.share, watch=watch, focus=focus.id)


def _label(title: str) -> str:
    return printable(title)[:_TITLE_LENGTH]
