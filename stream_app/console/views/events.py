"""The list of events, and one event's page."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Path

from stream_app.console.alarms import AlertView, alert_view, stored_alerts
from stream_app.console.chronicles import Story, story
from stream_app.console.problems import Problem
from stream_app.console.ranking import EventRow, Order, event_rows, ranked
from stream_app.console.routing import view
from stream_app.console.samples import Samples, samples
from stream_app.console.scope import Scope
from stream_app.console.shapes import Limit, Offset, Paged, View, paged
from stream_app.console.trend import Trend, close_trend
from stream_app.names import event_name
from stream_app.pipeline.windows import DAY, HOUR, Period
from stream_app.store.bulk import StoredRow

router = APIRouter(tags=["events"])

EventId = Annotated[str, Path(max_length=100, examples=["all-3141"])]

_SHORTEST = 2 * HOUR  # of a chart
_NEIGHBOURS = 12
_MOST_MERGES = 200


class Region(View):
    name: str | None
    posts: int


class Merge(View):
    """An event that was found to be the same story."""

    id: str
    into: str
    at: datetime | None
    """The time of the post at which they merged."""
    first_seen: datetime
    posts: int
    """Those that had joined it."""


class Neighbour(View):
    id: str
    title: str


class EventDetail(EventRow):
    """`id` is where merges have taken the event that was asked for."""

    timeline: Trend
    story: Story
    regions: list[Region]
    posts: Samples
    alerts: list[AlertView]
    merges: list[Merge]
    """The latest 200."""
    neighbours: list[Neighbour]
    """The large events of its last days, by the keywords that they share with it."""


@view(router, "/events", "events.html", hourly=True)
def events(
    scope: Scope, order: Order = "posts", cursor: Offset = 0, limit: Limit = 25
) -> Paged[EventRow]:
    """List the period's events.

    `newest` leaves out those of fewer than three posts.
    """
    page = paged(ranked(scope, scope.period, cursor + limit + 1, order)[cursor:], cursor, limit)
    return Paged(items=event_rows(scope, page.items, scope.period), next=page.next)


@view(router, "/events/{event_id}", "event.html", period="all", hourly=True)
def event(scope: Scope, event_id: EventId) -> EventDetail:
    """Give an event, counted over its whole life or over the period.

    The id of an event that has merged gives the one that it merged into.
    """
    number, overview = scope.number(event_id), scope.overview
    if not (asked := overview.events([number]).get(number)):
        raise Problem(404, "shell.no_event", id=event_id)
    root, family = asked.root, overview.family(asked.root)
    first, last = min(e.first_seen for e in family), max(e.last_seen for e in family)
    life = Period(scope.calendar.hour(first), scope.calendar.hour(last) + HOUR)
    if scope.preset == "all":
        scope = replace(scope, period=Period(min(life.start, life.end - _SHORTEST), life.end))
    [row] = event_rows(scope, [root], scope.period)
    hours, size = overview.event_hours([root], scope.period)[root], row.counts.posts

    def from_posts() -> tuple[dict[str, int], Samples]:
        return overview.regions(root, scope.period), samples(scope, root, size)

    regions, posts = scope.memo(("posts", root, scope.period), from_posts, size)
    return EventDetail(
        **dict(row),
        timeline=close_trend(scope, hours, scope.period, root),
        story=story(scope, root),
        regions=[Region(name=name or None, posts=count) for name, count in regions.items()],
        posts=posts,
        alerts=_alerts(scope, {member.id for member in family}),
        merges=_merges(scope, root, family),
        neighbours=_neighbours(scope, root, row.keywords, life),
    )


def _alerts(scope: Scope, family: set[int]) -> list[AlertView]:
    """An alert may fire after the last post, when a window closes."""
    rows = scope.overview.alerts_in(scope.period._replace(end=scope.period.end + DAY))
    stored = stored_alerts(scope, [row.id for row in rows])
    return [alert_view(scope, one) for one in stored if family.intersection(one.alert.events)]


def _merges(scope: Scope, root: int, family: Sequence[StoredRow]) -> list[Merge]:
    merged = sorted((e for e in family if e.id != root), key=lambda e: (-e.ended, e.id))
    sizes = scope.overview.own_sizes([root]) if merged else {}
    times = scope.overview.times({e.ended for e in merged[:_MOST_MERGES]})
    return [
        Merge(
            id=event_name(scope.watch, member.id),
            into=event_name(scope.watch, member.merged_into),
            at=scope.time(times[member.ended]) if member.ended in times else None,
            first_seen=scope.time(member.first_seen),
            posts=sizes.get(member.id, 0),
        )
        for member in merged[:_MOST_MERGES]
    ]


def _neighbours(scope: Scope, root: int, keywords: list[str], life: Period) -> list[Neighbour]:
    days = Period(max(life.start - DAY, life.end - 3 * DAY), life.end)
    titles = scope.titles([other for other in ranked(scope, days, _NEIGHBOURS) if other != root])
    order = sorted(titles, key=lambda other: -len({*keywords} & {*titles[other].keywords}))
    return [Neighbour(id=event_name(scope.watch, n), title=titles[n].title) for n in order]
