"""Volume and sentiment over a period, and their two charts."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from stream_app.console.figures import Band, Column, Line, Mark, number, percent, time_chart
from stream_app.console.scope import Scope, step_for
from stream_app.console.shapes import Counts, View
from stream_app.console.ui import Ui, stamp
from stream_app.pipeline.windows import DAY, HOUR, Calendar, Period
from stream_app.store.overview import HourRow
from stream_app.store.schema import MEASURES
from stream_app.trends.series import NEGATIVE_SHARE, VOLUME

LEAST_SCORED = 5
"""A share of fewer posts is mostly chance, and is not drawn."""

_MOST_DAYS = 200  # columns
_MINUTE = HOUR // 60
_WIDTHS, _MOST_COLUMNS = (5 * _MINUTE, 10 * _MINUTE, 15 * _MINUTE, 30 * _MINUTE), 48
_LONGEST_BY_MINUTES, _MOST_READ = 12 * HOUR, 20_000  # posts
_TONES = ("negative", "neutral", "positive", "unscored")


class Bucket(Counts):
    start: datetime
    end: datetime


class Prospect(View):
    """A period's forecast, with its 80% interval."""

    series: str
    start: datetime
    end: datetime
    value: float
    low: float
    high: float


class Trend(View):
    step: str
    """minutes, hour, window or day. Over a long period, a bucket holds several days."""
    buckets: list[Bucket]
    forecast: list[Prospect]

    @property
    def width(self) -> int:
        """Of a whole column, in milliseconds."""
        return max(end - start for start, end in map(_period, self.buckets))


def trend(scope: Scope, hours: Iterable[HourRow], period: Period, ahead: bool = False) -> Trend:
    """Sum hours into columns. With `ahead`, add the watch's forecast if the period reaches now."""
    step, forecast = step_for(period), []
    if ahead and period.start <= scope.now < period.end:
        horizon = _horizon(period)
        forecast = [
            Prospect(**row._asdict() | {"start": scope.time(row.start), "end": scope.time(row.end)})
            for row in scope.overview.forecasts("day" if step == "day" else "window", scope.now)
            if row.start < horizon
        ]
    buckets = _buckets(scope, hours, _cuts(scope.calendar, period))
    return Trend(step=step, buckets=buckets, forecast=forecast)


def close_trend(
    scope: Scope,
    hours: Sequence[HourRow],
    period: Period,
    root: int | None = None,
    ahead: bool = False,
) -> Trend:
    """Give the watch's trend or one event's, by minutes where a few hours are busy enough."""
    whole, length = trend(scope, hours, period, ahead), period.end - period.start
    posts = Counter[int]()
    for hour, count, *_ in hours:
        posts[hour] += count
    finest = max(length / _MOST_COLUMNS, LEAST_SCORED * HOUR / max([1, *posts.values()]))
    width = next((width for width in _WIDTHS if width >= finest), None)
    if not width or length > _LONGEST_BY_MINUTES or posts.total() > _MOST_READ:
        return whole
    cuts = [*range(period.start, period.end, width), period.end]
    buckets = _buckets(scope, scope.overview.moments(period, root), cuts)
    return whole.model_copy(update={"step": "minutes", "buckets": buckets})


def total(hours: Sequence[HourRow]) -> list[int]:
    """Add up each of `MEASURES`."""
    return [*map(sum, zip(*hours, strict=True))][1:] or [0] * len(MEASURES)


def volume_chart(
    ui: Ui, trend: Trend, marks: Sequence[Mark] = (), height: int = 180, **filters: object
) -> Markup:
    """Draw posts by sentiment. Each column leads to its posts, narrowed by `filters`."""
    columns = [
        Column(
            *_period(bucket),
            {tone: getattr(bucket, tone) for tone in _TONES},
            _tip(ui, bucket),
            _posts(ui, bucket, filters),
        )
        for bucket in trend.buckets
        if bucket.posts
    ]
    tips, lines, bands = _forecast(ui, trend, VOLUME, trend.width)
    label = ui.t("trend.volume")
    return time_chart(ui, _span(trend), label, tips + columns, lines, bands, marks, height=height)


def share_chart(ui: Ui, trend: Trend, height: int = 112, **filters: object) -> Markup:
    """Draw the negative share. Each point leads to its negative posts."""
    points = [
        (sum(_period(b)) / 2, b.negative_share if b.scored >= LEAST_SCORED else None)
        for b in trend.buckets
    ]
    filters |= {"sentiment": "negative"}
    columns = [
        Column(*_period(b), {}, _tip(ui, b), _posts(ui, b, filters))
        for b in trend.buckets
        if b.scored >= LEAST_SCORED
    ]
    tips, lines, bands = _forecast(ui, trend, NEGATIVE_SHARE)
    lines.append(Line(points, "negative"))
    label = ui.t("trend.negative_share")
    return time_chart(ui, _span(trend), label, tips + columns, lines, bands, (), True, height)


def _forecast(
    ui: Ui, trend: Trend, series: str, width: int | None = None
) -> tuple[list[Column], list[Line], list[Band]]:
    """Join the middles of a forecast's periods. A count is spread over columns of `width`."""
    tips, points, write = [], [], number if width else percent
    for prospect in (found for found in trend.forecast if found.series == series):
        start, end = _period(prospect)
        scale = width / (end - start) if width else 1
        values = {name: getattr(prospect, name) for name in ("value", "low", "high")}
        points.append(((start + end) / 2, *(value * scale for value in values.values())))
        written = {name: write(value) for name, value in values.items()}
        tip = ui.t(f"trend.{series}_ahead", span=ui.span(start, end), **written)
        tips.append(Column(start, end, tip=tip))
    if not points:
        return [], [], []
    first, last = max(tips[0].start, ui.scope.now if ui.scope else 0), _span(trend).end
    middles, *series_values = zip(*points, strict=True)
    times = [first, *(time for time in middles if first < time < last), last]
    value, low, high = (np.interp(times, middles, own).tolist() for own in series_values)
    middle = Line([*zip(times, value, strict=True)], dashed=True)
    return tips, [middle], [Band([*zip(times, low, high, strict=True)])]


def _buckets(scope: Scope, rows: Iterable[HourRow], cuts: Sequence[int]) -> list[Bucket]:
    held: list[list[HourRow]] = [[] for _ in cuts[1:]]
    for row in rows:
        if cuts[0] <= row[0] < cuts[-1]:
            held[bisect(cuts, row[0]) - 1].append(row)
    return [
        Bucket(start=scope.time(start), end=scope.time(end), **dict(Counts.of(total(own))))
        for (start, end), own in zip(pairwise(cuts), held, strict=True)
    ]


def _posts(ui: Ui, bucket: Bucket, filters: dict[str, object]) -> str | None:
    return ui.posts(**filters | {"start": bucket.start, "end": bucket.end})


def _tip(ui: Ui, bucket: Bucket) -> str:
    span, share = ui.span(bucket.start, bucket.end), percent(bucket.negative_share)
    return ui.t("trend.tip", span=span, n=bucket.posts, share=share)


def _period(item: Bucket | Prospect) -> Period:
    return Period(stamp(item.start), stamp(item.end))


def _span(trend: Trend) -> Period:
    seen = Period(stamp(trend.buckets[0].start), stamp(trend.buckets[-1].end))
    ahead = max([seen.end, *(stamp(prospect.end) for prospect in trend.forecast)])
    return Period(seen.start, min(ahead, _horizon(seen)))


def _horizon(period: Period) -> int:
    """A forecast takes at most a fifth of a chart."""
    return period.end + (period.end - period.start) // 4


def _cuts(calendar: Calendar, period: Period) -> list[int]:
    """Give the edges of a period's columns."""
    if (step := step_for(period)) == "day":
        stride = -((period.start - period.end) // (_MOST_DAYS * DAY)) * DAY
        noons = range(calendar.day(period.start).start + DAY // 2, period.end + DAY, stride)
        starts = [calendar.day(noon).start for noon in noons]
    else:
        starts = [start for start, _ in calendar.periods(step, period)]
    return [period.start, *(s for s in starts if period.start < s < period.end), period.end]
