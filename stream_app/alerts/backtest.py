"""Replay stored posts through other settings, in a store that is then thrown away."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from stream_app.alerts.record import Alert
from stream_app.delivery.channel import SEVERITIES
from stream_app.jobs.runner import JobRunner
from stream_app.pipeline.records import EnrichedBatch, Entry
from stream_app.pipeline.track import Tracker
from stream_app.pipeline.watches import Matcher
from stream_app.pipeline.windows import ALWAYS, DAY
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.queries import Queries

Change = Literal["added", "lost", "earlier", "later", "graver", "milder", "same"]

_SHARED_KEYWORDS = 4
_WARM_UP = DAY  # after dropped text, in which the replay has too little past to be compared


@dataclass(frozen=True)
class Difference:
    """One alert, as it is stored and as it would have been."""

    watch: str
    old: Alert | None
    new: Alert | None

    @property
    def alert(self) -> Alert:
        return next(alert for alert in (self.new, self.old) if alert)

    @property
    def change(self) -> Change:
        """Go by the time of firing, then by the severity, then by the time of turning critical."""
        old, new = self.old, self.new
        if not (old and new):
            return "added" if new else "lost"
        if new.fired_at != old.fired_at:
            return "earlier" if new.fired_at < old.fired_at else "later"
        if step := SEVERITIES.index(new.gravest) - SEVERITIES.index(old.gravest):
            return "graver" if step > 0 else "milder"
        delay = (new.critical_at or 0) - (old.critical_at or 0)
        return "earlier" if delay < 0 else "later" if delay else "same"


def backtest(
    queries: Queries, settings: Settings, only: str | None, report: Callable[[int], None]
) -> Iterator[Difference]:
    """`report` takes the posts done. Silences are left out, since they follow the wall clock."""
    settings, done = settings.model_copy(update={"channels": ()}), 0
    since = compared_since(queries)
    for name, watch in queries.watches(only).items():
        with TemporaryDirectory(prefix="windvane-") as folder:
            with Store(str(Path(folder, "backtest.db")), durable=False) as scratch:
                tracker = Tracker(scratch, settings)
                for batch in stored_batches(queries, name, watch, settings):
                    tracker.track([batch])
                    report(done := done + len(batch.entries))
                new = _finish(scratch, settings)
            old = [s.alert for s in queries.alerts(watch).all() if s.alert.rule != "silence"]
            for found in _paired(name, old, new):
                if all(alert.fired_at >= since for alert in (found.old, found.new) if alert):
                    yield found


def compared_since(queries: Queries) -> int:
    """Give the time from which alerts can be compared: 0, unless retention has dropped text."""
    until = queries.dropped_until()
    return 0 if until is None else until + _WARM_UP


def stored_batches(
    queries: Queries, name: str, watch: int, settings: Settings
) -> Iterator[EnrichedBatch]:
    """Give a watch's posts as they arrived, less the dropped and any that its query now refuses."""
    matcher = Matcher({name: next((w.query for w in settings.watches if w.name == name), None)})
    dimensions = queries.dimensions()
    for chunk in queries.arrivals(watch):
        for model, posts in groupby((p for p in chunk if p.id), lambda post: post.model):
            entries = tuple(Entry(post, 0, True) for post in posts if matcher.matches(post.text))
            yield EnrichedBatch(name, model, dimensions[model] or 1, "", entries)


def _finish(scratch: Store, settings: Settings) -> list[Alert]:
    runner = JobRunner(scratch, settings, only_alerts=True)
    while runner.step():
        pass
    with scratch.read() as connection:
        queries = Queries(connection)
        return [
            s.alert for watch in queries.watches().values() for s in queries.alerts(watch).all()
        ]


def _paired(watch: str, old: Sequence[Alert], new: Sequence[Alert]) -> list[Difference]:
    """Pair the alerts of one story, the closest in time first."""
    candidates = sorted(
        (abs(one.fired_at - other.fired_at), one.id != other.id, i, j)
        for i, one in enumerate(old)
        for j, other in enumerate(new)
        if _is_one_story(one, other)
    )
    olds, news, found = dict(enumerate(old)), dict(enumerate(new)), []
    for _, _, i, j in candidates:
        if i in olds and j in news:
            found.append(Difference(watch, olds.pop(i), news.pop(j)))
    found += [Difference(watch, alert, None) for alert in olds.values()]
    found += [Difference(watch, None, alert) for alert in news.values()]
    return sorted(found, key=lambda difference: difference.alert.fired_at)


def _is_one_story(one: Alert, other: Alert) -> bool:
    if (one.rule, one.subject) != (other.rule, other.subject):
        return False
    if any(a.fired_at > (b.resolved_at or ALWAYS.end) for a, b in ((one, other), (other, one))):
        return False
    shared = {*one.account.keywords} & {*other.account.keywords}
    return (
        one.rule != "burst"
        or bool({*one.events} & {*other.events})
        or len(shared) >= _SHARED_KEYWORDS
    )
