"""Forecast the day after a window or a day, for the watch and for its leading topics."""

import logging
from collections.abc import Iterator

from stream_app.jobs.fitting import KTF_BTM
from stream_app.pipeline.windows import DAY, Calendar, Job, Period, Step
from stream_app.store.findings import Findings
from stream_app.store.trends import ForecastRow
from stream_app.trends.outlook import outlook
from stream_app.trends.series import Timeline

log = logging.getLogger("windvane")

_TOPICS = 3
_HISTORY_DAYS: dict[Step, int] = {"window": 14, "day": 112}
_BLOCK_DAYS = 14  # history starts on a multiple of this, so that ARMA's input seldom changes


def forecast(job: Job, findings: Findings, calendar: Calendar) -> list[ForecastRow]:
    """A forecast that fails is logged and left out, since the jobs behind it matter more."""
    rows = list(_rows(job.end, "window", findings, calendar))
    if calendar.day(job.start).end == job.end:
        rows += _rows(job.end, "day", findings, calendar)
    return rows


def _rows(now: int, step: Step, findings: Findings, calendar: Calendar) -> Iterator[ForecastRow]:
    days = _HISTORY_DAYS[step] + calendar.number("day", now) % _BLOCK_DAYS
    past = Period(calendar.day(calendar.day(now).start - days * DAY + DAY // 2).start, now)
    hours = findings.counts("all", "", past)
    if not hours or hours[-1][0] < now - DAY:  # the feed has stopped, and nothing is to be learnt
        return
    timeline = Timeline.of(hours, calendar, step, now)
    subjects = {0: timeline.whole}
    if step == "window":
        for topic in _leading_topics(findings, now):
            subjects[topic] = timeline.series(findings.counts(KTF_BTM, topic, past))
    targets = calendar.periods(step, Period(now, now + DAY + DAY // 2))
    for topic, series in subjects.items():
        try:
            forecasts = outlook(timeline, series, calendar, step)
        except Exception:  # the store is not touched here, so a retry would fail again
            log.exception("A forecast from %s failed.", calendar.local(now))
            continue
        for name, found in forecasts.items():
            bounds = (part.round(4).tolist() for part in (found.values, found.lows, found.highs))
            for (start, end), value, low, high in zip(targets, *bounds, strict=False):
                yield ForecastRow(step, now, topic, name, start, end, value, low, high, found.model)


def _leading_topics(findings: Findings, now: int) -> list[int]:
    """Give the live topics with the most posts in the last day."""
    rows = findings.topics(KTF_BTM, Period(now, now))
    live = {str(row.id) for row in rows if row.change in ("born", "kept")}
    posts = findings.posts_by_subject(KTF_BTM, Period(now - DAY, now))
    ranked = sorted(live & posts.keys(), key=lambda topic: (-posts[topic], topic))
    return [int(topic) for topic in ranked[:_TOPICS]]
