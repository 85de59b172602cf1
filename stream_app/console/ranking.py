"""A period's events in order, each with what its row shows."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Literal

from models.events.stages import Stage, stage
from stream_app.console.alarms import open_alerts
from stream_app.console.scope import Scope
from stream_app.console.shapes import Counts, View, Voices
from stream_app.console.trend import total
from stream_app.delivery.channel import SEVERITIES, Severity
from stream_app.names import event_name
from stream_app.pipeline.windows import HOUR, Period
from stream_app.store.bulk import StoredRow
from stream_app.store.gauges import Gauges, Sums

Order = Literal["posts", "distinct", "negative", "newest"]

_LEAST_NEW = 3  # posts; most events are one post that nothing ever joins
_SPARKS = 24
_ALL = 2**31 - 1
_RANKS: dict[Order, Callable[[int, Sums], int]] = {
    "distinct": lambda _, sums: sums.posts - sums.copies,
    "negative": lambda _, sums: sums.negative,
    "newest": lambda root, sums: root * (sums.posts >= _LEAST_NEW),
}


class EventRow(View):
    id: str
    title: str
    keywords: list[str]
    first_seen: datetime
    last_seen: datetime
    stage: Stage
    retired: bool
    """Whether it has been idle for so long that it takes no more posts."""
    alert: Severity | None
    """The gravest of its open alerts."""
    counts: Counts
    """Of the period."""
    voices: Voices
    trend: list[int]
    """The posts in each of up to 24 equal parts of the period."""


def ranked(scope: Scope, period: Period, most: int, order: Order = "posts") -> list[int]:
    gauges, hours = Gauges(scope.connection), (period.start - 1, period.end - 1)
    if order == "posts":
        return [*gauges.top_events(scope.watch_id, *hours, most)]
    sums = gauges.top_events(scope.watch_id, *hours, _ALL)
    ranks = {root: _RANKS[order](root, own) for root, own in sums.items()}
    return sorted(filter(ranks.get, ranks), key=lambda root: -ranks[root])[:most]


def event_rows(scope: Scope, roots: Sequence[int], period: Period) -> list[EventRow]:
    titles, stored = scope.titles(roots), scope.overview.events(roots)
    hours, stages = scope.overview.event_hours(roots, period), _stages(scope, [*stored.values()])
    part = -((period.start - period.end) // (_SPARKS * HOUR)) * HOUR
    rows, alerted = [], _alerted(scope)
    for root in roots:
        parts = [0] * -((period.start - period.end) // part)
        for hour, count, *_ in hours[root]:
            parts[(hour - period.start) // part] += count
        sums = total(hours[root])
        rows.append(
            EventRow(
                id=event_name(scope.watch, root),
                title=titles[root].title or scope.t("events.untitled"),
                keywords=[*titles[root].keywords],
                first_seen=scope.time(stored[root].first_seen),
                last_seen=scope.time(stored[root].last_seen),
                stage=stages[root],
                retired=stored[root].ended is not None,
                alert=alerted.get(root),
                counts=Counts.of(sums),
                voices=Voices.of(sums),
                trend=parts,
            )
        )
    return rows


def _alerted(scope: Scope) -> dict[int, Severity]:
    alerts = [stored.alert for stored in open_alerts(scope)]
    alerts.sort(key=lambda alert: SEVERITIES.index(alert.latest.severity))
    grades = {number: alert.latest.severity for alert in alerts for number in alert.events}
    found = [(e.root, grades[e.id]) for e in scope.overview.events(grades).values()]
    return dict(sorted(found, key=lambda pair: SEVERITIES.index(pair[1])))


def _stages(scope: Scope, stored: Sequence[StoredRow]) -> dict[int, Stage]:
    """A stage rests on an event's whole life, so it is kept until that, or the hour, changes."""

    def judged(event: StoredRow) -> Stage:
        posts = Counter[int]()
        for hour, count, *_ in scope.overview.event_hours([event.id])[event.id]:
            posts[hour] += count
        return stage(posts, max(scope.now, event.last_seen) + 1)

    hour = scope.now // HOUR
    return {e.id: scope.memo(("stage", e.id), partial(judged, e), (*e, hour)) for e in stored}
