"""The next day of a series: its volume and its negative share."""

import numpy as np

from models.trends.forecast import Forecast, forecast_count, forecast_share
from stream_app.pipeline.windows import Calendar, Step
from stream_app.trends.series import NEGATIVE_SHARE, VOLUME, Series, Timeline


def outlook(
    timeline: Timeline, series: Series, calendar: Calendar, step: Step
) -> dict[str, Forecast]:
    """Give the forecasts for which there is enough history."""
    if not timeline.periods:
        return {}
    season = calendar.per_day(step)
    first = calendar.number(step, timeline.periods[0].start)
    # A subject has no history before its first post.
    known = (np.nan_to_num(series["posts"]).cumsum() > 0) & timeline.unbroken
    found = {
        VOLUME: forecast_count(np.where(known, series["posts"], np.nan), season, first),
        NEGATIVE_SHARE: forecast_share(series["negative"], series.scored, season, first),
    }
    return {name: forecast for name, forecast in found.items() if forecast}
