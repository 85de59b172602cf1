"""Set two groups of stored posts against each other. Copies count towards volume only."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from models.trends.contrast import Change, Estimate, Marker, difference, markers, share
from stream_app.errors import ServiceError
from stream_app.jobs.fitting import KTF_BTM
from stream_app.names import event_name, topic_name
from stream_app.pipeline.windows import HOUR, Calendar, Period
from stream_app.store.bulk import StoredRow
from stream_app.store.queries import Queries
from stream_app.studies.topic_spans import TopicSpan

_LEAST_POSTS = 3
_SHOWN = 6


@dataclass(frozen=True)
class Side:
    """`words` mark it, and come from the distinct posts that are not `dropped`."""

    name: str
    posts: int
    distinct: int
    scored: int
    negative_share: Estimate | None
    positive_share: Estimate | None
    words: list[Marker]
    dropped: int = 0
    """The distinct posts that count, but whose text retention has taken."""


@dataclass(frozen=True)
class Shift:
    """A subject's distinct posts and share on each side. `change` is the second less the first.

    An event or a topic belongs to one watch, so against another watch the rest is None.
    """

    id: str
    title: str
    posts: tuple[int | None, int | None]
    shares: tuple[float | None, float | None]
    change: Change | None
    merged: tuple[str, ...] = ()
    """The topics whose posts count under this one."""


@dataclass(frozen=True)
class Comparison:
    """Each change is the second side less the first. Lists start with the largest change."""

    start: str
    end: str
    at: str | None
    sides: tuple[Side, Side]
    negative_change: Change | None
    positive_change: Change | None
    events: list[Shift]
    topics: list[Shift]
    sensitive_foci: list[Shift]


class _Named(NamedTuple):
    id: str
    title: str
    merged: tuple[str, ...] = ()


_Describe = Callable[["_Group", Any], _Named]
"""Names one of a group's subjects."""


@dataclass
class _Group:
    name: str
    watch: str
    number: int
    posts: int = 0
    distinct: int = 0
    worded: int = 0
    counts: defaultdict[str, Counter[Any]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, post: StoredRow) -> None:
        self.posts += 1
        if post.copy:
            return
        words, named = post.words, post.named
        self.distinct += 1
        kinds = "sentiment", "event", "topic"
        for kind, subject in zip(kinds, (post.sentiment, post.root, post.topic), strict=True):
            if subject:
                self.counts[kind][subject] += 1
        if named:
            self.counts["named"].update(named.split(","))
        if words is not None:
            self.worded += 1
            self.counts["word"].update(set(words.split()))

    def feeling(self, label: str) -> tuple[int, int]:
        """Give the posts with that sentiment, and those with any."""
        found = self.counts["sentiment"]
        return found[label], found["negative"] + found["neutral"] + found["positive"]

    def side(self, other: _Group) -> Side:
        negative, positive = self.feeling("negative"), self.feeling("positive")
        marks, dropped = [], self.distinct - self.worded
        if self.worded and other.worded:
            marks = markers(self.counts["word"], self.worded, other.counts["word"], other.worded)
        shares = share(*negative), share(*positive)
        return Side(self.name, self.posts, self.distinct, negative[1], *shares, marks, dropped)


class Comparer:
    """Compares within `period`, through one view of the store."""

    def __init__(self, queries: Queries, calendar: Calendar, period: Period) -> None:
        self._queries, self._calendar, self._period = queries, calendar, period

    def around(self, watch: str | None, moment: int, hours: float | None) -> Comparison:
        """By default each side is as long as both can be."""
        chosen = self._queries.only_watch(watch)
        span = self._span([chosen])
        if not span.start < moment < span.end:
            first, last = (f"{self._calendar.local(time):%Y-%m-%d %H:%M}" for time in span)
            raise ServiceError(f"The posts run from {first} to {last}; give --at a time between.")
        reach = round(hours * HOUR) if hours else min(moment - span.start, span.end - moment)
        start, end = max(span.start, moment - reach), min(span.end, moment + reach)
        before = self._read("before", chosen, Period(start, moment))
        after = self._read("after", chosen, Period(moment, end))
        return self._compare(before, after, Period(start, end), moment)

    def regions(
        self, watch: str | None, regions: Collection[str], against: Collection[str] = ()
    ) -> Comparison:
        """Set regions against others or, by default, against every other post that has one."""
        chosen = self._queries.only_watch(watch)
        span, seen = self._span([chosen]), set()
        rest = _Group(",".join(against) or "elsewhere", *chosen)
        inside = _Group(",".join(regions), *chosen)
        for post in self._queries.features(chosen[1], self._period):
            if region := post.region:
                seen.add(region)
                if region in regions:
                    inside.add(post)
                elif not against or region in against:
                    rest.add(post)
        if missing := [region for region in (*regions, *against) if region not in seen]:
            raise ServiceError(f"No post is from {missing[0]}; `export regions` lists the regions.")
        return self._compare(rest, inside, span)

    def watches(self, names: Sequence[str]) -> Comparison:
        chosen = [self._queries.only_watch(name) for name in names]
        first, second = (self._read(watch[0], watch, self._period) for watch in chosen)
        return self._compare(first, second, self._span(chosen))

    def _span(self, watches: Iterable[tuple[str, int]]) -> Period:
        spans = [span for _, number in watches if (span := self._queries.span(number))]
        start = max(self._period.start, min((span.start for span in spans), default=0))
        end = min(self._period.end, max((span.end for span in spans), default=0))
        if start >= end:
            raise ServiceError("There are no posts in that period; check --from and --to.")
        return Period(start, end)

    def _read(self, name: str, watch: tuple[str, int], period: Period) -> _Group:
        group = _Group(name, *watch)
        for post in self._queries.features(watch[1], period):
            group.add(post)
        return group

    def _compare(
        self, first: _Group, second: _Group, period: Period, moment: int | None = None
    ) -> Comparison:
        def event(group: _Group, root: int) -> _Named:
            title = self._queries.event_title(group.number, root)
            return _Named(event_name(group.watch, root), title)

        shifts = partial(_shifts if first.watch == second.watch else _leaders, first, second)
        return Comparison(
            self._time(period.start),
            self._time(period.end),
            self._time(moment) if moment else None,
            (first.side(second), second.side(first)),
            difference(first.feeling("negative"), second.feeling("negative")),
            difference(first.feeling("positive"), second.feeling("positive")),
            shifts("event", event),
            shifts("topic", self._topics((first, second), period)),
            _shifts(first, second, "named", lambda _, name: _Named(name, name)),
        )

    def _topics(self, groups: Sequence[_Group], period: Period) -> _Describe:
        """Count merged topics under those they became, and give the way to describe them."""
        # A window's posts are labelled by the fit at its end.
        fitted = Period(period.start, self._calendar.window(period.end - 1).end)
        spans = {
            number: TopicSpan(self._queries.findings(number), KTF_BTM, fitted)
            for number in {group.number for group in groups}
        }
        for group in groups:
            group.counts["topic"] = spans[group.number].merge(group.counts["topic"])
        return lambda group, topic: _Named(
            topic_name(group.watch, topic),
            spans[group.number].title(topic),
            tuple(topic_name(group.watch, other) for other in spans[group.number].merged(topic)),
        )

    def _time(self, time: int) -> str:
        return self._calendar.local(time - time % 1000).isoformat()


def _shifts(first: _Group, second: _Group, kind: str, describe: _Describe) -> list[Shift]:
    """Give the largest changes, the clear ones first."""
    one, other = first.counts[kind], second.counts[kind]
    tried = [subject for subject, posts in (one + other).items() if posts >= _LEAST_POSTS]
    changes = {
        subject: change
        for subject in tried
        for sides in [((one[subject], first.distinct), (other[subject], second.distinct))]
        if (change := difference(*sides, len(tried)))
    }
    ranked = sorted(changes, key=lambda key: (not changes[key].clear, -abs(changes[key].value)))
    return [
        Shift(
            **describe(first, subject)._asdict(),
            posts=(one[subject], other[subject]),
            shares=(one[subject] / first.distinct, other[subject] / second.distinct),
            change=changes[subject],
        )
        for subject in ranked[:_SHOWN]
    ]


def _leaders(first: _Group, second: _Group, kind: str, describe: _Describe) -> list[Shift]:
    """Give each watch's largest. A story in both has two ids, so no change can be measured."""
    return [
        Shift(
            **describe(group, subject)._asdict(),
            posts=(posts, None) if group is first else (None, posts),
            shares=(part, None) if group is first else (None, part),
            change=None,
        )
        for group in (first, second)
        for subject, posts in group.counts[kind].most_common(_SHOWN // 2)
        if posts >= _LEAST_POSTS
        for part in [posts / group.distinct]
    ]
