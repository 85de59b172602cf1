"""Series, regions and forecasts."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

import numpy as np

from models.trends.contrast import share
from producers.regions import PROVINCES, region_name
from stream_app.errors import ServiceError
from stream_app.exports.request import Export, Request, Values, figure
from stream_app.names import event_name, focus_name, topic_name
from stream_app.store.schema import VOICES
from stream_app.store.trends import Kind, Trends
from stream_app.trends.series import VOLUME, Series, Timeline

_KINDS: dict[str, tuple[Kind, ...]] = {
    "all": ("all",),
    "event": ("event",),
    "topic": ("ktf-btm", "dmmot"),
    "focus": ("focus", "named"),
    "region": ("region",),
}
_LETTERS: dict[str, Kind] = {"": "event", "t": "ktf-btm", "d": "dmmot", "f": "focus"}
_BATCH = 5000
_FIGURES = (
    *("posts", "copies", "negative", "neutral", "positive", "negative_share"),
    *("mean_score", "mean_negative_score", "mean_positive_score"),
)
_BY_VOICE = (*VOICES, "own_negative_share")


def _figures(series: Series) -> list[tuple[float | None, ...]]:
    """Give `_FIGURES`, then `_BY_VOICE`."""
    columns = [*map(series.__getitem__, _FIGURES[:5]), series.negative_share, *series.mean_scores()]
    columns += [*series.by_voice(), series.own_negative_share]
    return [tuple(map(figure, row)) for row in np.column_stack(columns).tolist()]


def _series(request: Request) -> Iterator[Values]:
    found = False
    for watch, number in request.watches():
        trends = request.queries.trends(number)
        timeline = Timeline.of(trends.whole(), request.calendar, request.step)
        periods = cache(partial(_period, request, timeline))
        rows = (
            (name, at, sums)
            for kind, only in _wanted(request.of, watch)
            for subject, hours in trends.hours(kind, only)
            for name in [_name(watch, kind, subject)]
            for at, sums in timeline.life(hours)
        )
        while batch := list(islice(rows, _BATCH)):
            found, series = True, Series(np.array([sums for *_, sums in batch], np.float64))
            for (name, at, _), figures in zip(batch, _figures(series), strict=True):
                yield watch, name, *periods(at), *figures
    if not found and request.of not in _KINDS:
        raise ServiceError(f"`{request.of}` has no posts; give --of an id, or {', '.join(_KINDS)}.")


def _period(request: Request, timeline: Timeline, at: int) -> Values:
    return *map(request.time, timeline.periods[at]), round(float(timeline.coverage[at]), 2)


def _wanted(of: str, watch: str) -> list[tuple[Kind, int | str | None]]:
    if of in _KINDS:
        return [(kind, None) for kind in _KINDS[of]]
    if named := re.fullmatch(rf"{re.escape(watch)}-([tdf]?)(\d{{1,18}})", of):
        return [(_LETTERS[named[1]], int(named[2]))]
    return [("named", of), ("region", region_name(of) or of)]


def _name(watch: str, kind: Kind, subject: str) -> str | None:
    if kind in ("event", "focus"):
        return (event_name if kind == "event" else focus_name)(watch, int(subject))
    if kind in ("ktf-btm", "dmmot"):
        return topic_name(watch, int(subject), kind)
    return "all" if kind == "all" else subject or None


def _regions(request: Request) -> Iterator[Values]:
    for watch, number in request.watches():
        hours = request.queries.trends(number).hours("region")
        totals = {region: np.sum(rows, 0)[1:] for region, rows in hours}
        for region in sorted(totals, key=lambda region: -totals[region][0]):
            series = Series(totals[region][None].astype(float))
            interval = share(int(series["negative"][0]), int(series.scored[0]))
            bounds = (figure(interval.low), figure(interval.high)) if interval else (None, None)
            [figures], split = _figures(series), len(_FIGURES)
            yield (
                watch,
                region or None,
                region in PROVINCES,
                *figures[:split],
                *bounds,
                *figures[split:],
            )


def _forecasts(request: Request) -> Iterator[Values]:
    for watch, number in request.watches():
        windows = request.queries.windows(number)
        windows.keep_to(request.calendar, watch)  # other periods would give wrong scores
        trends, closed = request.queries.trends(number), windows.closed
        timeline = Timeline.of(trends.whole(), request.calendar, request.step, closed or None)
        actuals, row = cache(partial(_actuals, trends, timeline, closed)), None
        for row in trends.forecasts(request.step):
            name = f"{row.series}:{topic_name(watch, row.topic)}" if row.topic else row.series
            actual, error, covered = actuals(row.topic, row.series).get(row.start), None, None
            if actual is not None:
                slack = 0.5 if row.series == VOLUME else 0  # counts are whole
                error = round(row.value - actual, 4)
                covered = row.low - slack <= actual <= row.high + slack
            times = map(request.time, (row.made_at, row.start, row.end))
            yield (
                watch,
                name,
                *times,
                row.value,
                row.low,
                row.high,
                row.model,
                actual,
                error,
                covered,
            )
        if row is None:
            request.note(f"`{watch}`: not enough history for a forecast by {request.step}.")


def _actuals(
    trends: Trends, timeline: Timeline, closed: int, topic: int, name: str
) -> dict[int, float | None]:
    """Give what came to pass in each period that has closed."""
    series = timeline.whole
    if topic:
        series = timeline.series(next((rows for _, rows in trends.hours("ktf-btm", topic)), []))
    volumes = np.where(timeline.unbroken, series["posts"], np.nan)
    values = (volumes if name == VOLUME else series.negative_share).tolist()
    periods = zip(timeline.periods, values, strict=True)
    return {period.start: figure(value) for period, value in periods if period.end <= closed}


SERIES = Export(("watch", "subject", "start", "end", "coverage", *_FIGURES, *_BY_VOICE), _series)
REGIONS = Export(
    (
        "watch",
        "region",
        "province",
        *_FIGURES,
        "negative_share_low",
        "negative_share_high",
        *_BY_VOICE,
    ),
    _regions,
)
FORECASTS = Export(
    (
        *("watch", "series", "made_at", "target_time", "target_end", "value", "low", "high"),
        *("model", "actual", "error", "covered"),
    ),
    _forecasts,
)
