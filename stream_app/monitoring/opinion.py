"""A watch's volume, sentiment, forecasts and open alerts, as metrics."""

from collections import Counter
from itertools import product
from typing import get_args

from stream_app.delivery.channel import SEVERITIES, Rule
from stream_app.monitoring.samples import Samples
from stream_app.pipeline.windows import HOUR
from stream_app.store.gauges import Gauges, WatchPlace
from stream_app.trends.series import NEGATIVE_SHARE, VOLUME

_PERIODS = {"this_hour": (1, 0), "last_hour": (2, 1), "last_day": (25, 1)}
"""The hours of each start between so many hours before the watch's time."""
_WINDOWS_AHEAD = 6
_FORECASTS = {VOLUME: "forecast_posts", NEGATIVE_SHARE: "forecast_negative_ratio"}


def read_opinion(gauges: Gauges, watch: WatchPlace, samples: Samples) -> None:
    samples.add("watch_posts_total", watch.posts, watch=watch.name)
    _add_alerts(gauges, watch, samples)
    if watch.now:
        samples.add("watch_time_seconds", watch.now / 1000, watch=watch.name)
        _add_periods(gauges, watch, samples)
        _add_forecasts(gauges, watch, samples)


def _add_alerts(gauges: Gauges, watch: WatchPlace, samples: Samples) -> None:
    rules = get_args(Rule)
    found = Counter((a.rule, a.latest.severity) for a in gauges.open_alerts(watch.id, rules))
    for rule, severity in product(rules, SEVERITIES):
        count = found[rule, severity]
        samples.add("alerts_open", count, watch=watch.name, rule=rule, severity=severity)


def _add_periods(gauges: Gauges, watch: WatchPlace, samples: Samples) -> None:
    for period, (first, last) in _PERIODS.items():
        sums = gauges.sums(watch.id, watch.now - first * HOUR, watch.now - last * HOUR)
        labels = {"watch": watch.name, "period": period}
        for sentiment in ("negative", "neutral", "positive"):
            samples.add("period_posts", getattr(sums, sentiment), sentiment=sentiment, **labels)
        samples.add("period_posts", sums.posts - sums.scored, sentiment="unscored", **labels)
        samples.add("period_copies", sums.copies, **labels)
        if sums.scored:
            samples.add("period_sentiment_score", sums.score_sum / sums.scored / 1000, **labels)


def _add_forecasts(gauges: Gauges, watch: WatchPlace, samples: Samples) -> None:
    rows = gauges.forecasts(watch.id, watch.now)
    for ahead, start in enumerate(sorted({row.start for row in rows})[:_WINDOWS_AHEAD]):
        labels = {"watch": watch.name, "ahead": ahead}
        samples.add("forecast_start_timestamp_seconds", start / 1000, **labels)
        for row in (row for row in rows if row.start == start):
            for bound in ("low", "value", "high"):
                samples.add(_FORECASTS[row.series], getattr(row, bound), bound=bound, **labels)
