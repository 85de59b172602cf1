"""The LDA–ARMA paper's last two steps: sentiment by topic, and each topic's forecast."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from models.lexicon.scorer import Scorer
from models.text.cleaning import clean
from models.trends.forecast import Forecast
from stream_app.pipeline.windows import DAY, HOUR, Calendar, Period, Step
from stream_app.store.rollups import measures
from stream_app.studies.topics import TopicStudy
from stream_app.trends.outlook import outlook
from stream_app.trends.series import Timeline

_DAYS_FOR_DAILY = 28
_LONGEST = 366 * DAY


@dataclass(frozen=True)
class Prospect:
    """`topic` is 0 for all posts. Each side has its number of posts, and their mean value."""

    topic: int
    negative: tuple[int, float]
    positive: tuple[int, float]
    forecasts: dict[str, Forecast]


def prospects(
    study: TopicStudy, scorer: Scorer, calendar: Calendar
) -> tuple[Period, list[Prospect]]:
    """Give the period that is forecast: the next day, or the next window of a short collection."""
    values: dict[tuple[int, str], list[float]] = defaultdict(list)
    hours: dict[int, list[tuple[int, ...]]] = defaultdict(list)
    for document, topic, _ in study.assignments():
        opinion = scorer.score(clean(document.text))
        for number in (0, topic.number) if topic else (0,):
            values[number, opinion.label].append(opinion.value)
            if document.time is not None:
                added = measures(opinion.label, None, None, copy=False)[:5]
                hours[number].append((calendar.hour(document.time), *added))

    last = max(row[0] for row in hours[0])
    recent = np.array([row for row in hours[0] if row[0] > last - _LONGEST])
    step: Step = "day" if last - recent[:, 0].min() >= _DAYS_FOR_DAILY * DAY else "window"
    target = calendar.period(step, last + HOUR)  # a period that has only begun is no value
    timeline = Timeline.of(
        recent[recent[:, 0] < target.start].tolist(), calendar, step, target.start
    )

    def side(number: int, label: str) -> tuple[int, float]:
        return len(values[number, label]), fmean(values[number, label] or [0])

    return target, [
        Prospect(
            number,
            side(number, "negative"),
            side(number, "positive"),
            outlook(timeline, timeline.series(hours[number]), calendar, step),
        )
        for number in range(len(study.topics) + 1)
    ]
