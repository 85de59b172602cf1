"""The front page."""

from dataclasses import replace
from datetime import datetime

from fastapi import APIRouter
from msgspec import json

from stream_app.console.alarms import (
    AlertView,
    Firing,
    alert_view,
    firings,
    lately_resolved,
    open_alerts,
)
from stream_app.console.cards import PostView, post_view
from stream_app.console.ranking import EventRow, event_rows, ranked
from stream_app.console.routing import view
from stream_app.console.scope import Scope
from stream_app.console.shapes import Counts, Paged, View, Voices
from stream_app.console.trend import Trend, close_trend, total
from stream_app.console.views.review import ItemView, review
from stream_app.jobs.summary import Summary
from stream_app.pipeline.windows import DAY, HOUR, Period
from stream_app.store.search import PostFilter, Search

router = APIRouter(tags=["now"])

_ALERTS, _FILLED, _FIRINGS = 6, 4, 30
_REVIEW, _EVENTS, _FOCI, _FEED = 4, 10, 5, 12


class FocusRow(View):
    id: str
    title: str
    posts: int
    share: float
    before: int | None
    trend: str | None


class Latest(View):
    """The heads of the period's last summary that has any posts to speak of."""

    start: datetime
    end: datetime
    partial: bool
    counts: Counts
    foci: list[FocusRow]
    sensitive: list[FocusRow]


class Now(View):
    watch: str
    data_time: datetime
    """The watch's watermark. Periods reach back from it, so an old replay is no empty page."""
    start: datetime
    end: datetime
    open_alerts: int
    alerts: list[AlertView]
    """The six most urgent of those that are open, whatever the period."""
    resolved: list[AlertView]
    """Where fewer than four are open, those of the last week that ended last."""
    firings: list[Firing]
    """Those that fired in the period. Past 30, the milder severities are left out."""
    review: Paged[ItemView]
    """The newest of what needs a look, whatever the period."""
    counts: Counts
    before: Counts
    """Of the period of the same length before it."""
    last_hour: Counts
    """Of the period's last whole hour."""
    last_hour_start: datetime
    voices: Voices
    trend: Trend
    events: list[EventRow]
    summary: Latest | None
    feed: list[PostView]


@view(router, "/", "now.html", api="/api/now", hourly=True)
def now(scope: Scope) -> Now:
    """Give a watch's open alerts, trend, top events, latest summary and newest posts."""
    start, end = period = scope.period
    hours, standing = scope.overview.hours(period), open_alerts(scope)
    earlier = scope.overview.hours(Period(2 * start - end, start))
    ended = lately_resolved(scope, max(_FILLED - len(standing), 0))
    whole = min(end, scope.calendar.hour(scope.now)) - HOUR
    feed = Search(scope.connection, scope.watch_id).page(PostFilter(period=period), _FEED)
    return Now(
        watch=scope.watch,
        data_time=scope.time(scope.now),
        start=scope.time(start),
        end=scope.time(end),
        open_alerts=len(standing),
        alerts=[alert_view(scope, stored) for stored in standing[:_ALERTS]],
        resolved=[alert_view(scope, stored) for stored in ended],
        firings=firings(scope, period, _FIRINGS),
        review=review(replace(scope, preset="all"), limit=_REVIEW),
        counts=Counts.of(total(hours)),
        before=Counts.of(total(earlier)),
        last_hour=Counts.of(total(scope.overview.hours(Period(whole, whole + HOUR)))),
        last_hour_start=scope.time(whole),
        voices=Voices.of(total(hours)),
        trend=close_trend(scope, hours, period, ahead=True),
        events=event_rows(scope, ranked(scope, period, _EVENTS), period),
        summary=_latest(scope),
        feed=[post_view(scope, row) for row in feed.rows],
    )


def _latest(scope: Scope) -> Latest | None:
    start, end = scope.period
    bodies = scope.overview.summaries(Period(start - DAY, end), 3)
    found = [json.decode(body, type=Summary) for body in bodies]
    if not (summary := next((one for one in found if one.foci), found[0] if found else None)):
        return None
    return Latest(
        start=summary.start,
        end=summary.end,
        partial=summary.partial,
        counts=Counts.of_record(summary.volume),
        foci=[*map(FocusRow.of_record, summary.foci[:_FOCI])],
        sensitive=[FocusRow.of_record(focus) for focus in summary.sensitive if focus.posts],
    )
