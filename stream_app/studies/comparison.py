"""Set two groups of stored posts against each other. Copies count towards volume only."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from models.trends.contrast import Estimate, Marker, difference, markers, share
from stream_app.errors import ServiceError
from stream_app.jobs.fitting import KTF_BTM
from stream_app.names import event_name, topic_name
from stream_app.pipeline.windows import HOUR, Calendar, Period
from stream_app.store.bulk import StoredRow
from stream_app.store.queries import Queries

_LEAST_POSTS = 3
_SHOWN = 6
_MOST_WORDED = 20_000  # posts of a side after which words are counted in ever fewer of them


@dataclass(frozen=True)
class Side:
    """`words` are those that mark it."""

    name: str
    posts: int
    distinct: int
    scored: int
    negative_share: Estimate | None
    positive_share: Estimate | None
    words: list[Marker]


@dataclass(frozen=True)
class Shift:
    """A subject's distinct posts and share on each side. `change` is the second less the first."""

    id: str
    title: str
    posts: tuple[int, int]
    shares: tuple[float, float]
    change: Estimate


@dataclass(frozen=True)
class Comparison:
    """Each change is the second side less the first. Lists start with the largest change."""

    start: str
    end: str
    sides: tuple[Side, Side]
    negative_change: Estimate | None
    positive_change: Estimate | None
    events: list[Shift]
    topics: list[Shift]
    sensitive_foci: list[Shift]


@dataclass
class _Group:
    name: str
    watch: tuple[str, int]
    posts: int = 0
    worded: int = 0
    counts: Counter[tuple[str, object]] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)

    @property
    def distinct(self) -> int:
        return self.counts["all", None]

    def add(self, post: StoredRow) -> None:
        *_, sentiment, _, _, words, copy, root, topic, _, _, named = post
        self.posts += 1
        if copy:
            return
        keys = [("all", None), ("sentiment", sentiment), ("event", root), ("topic", topic)]
        self.counts.update(keys + [("named", name) for name in (named or "").split(",")])
        if self.distinct % (1 + self.distinct // _MOST_WORDED) == 0:
            self.worded += 1
            self.words.update(set(words.split()))

    def side(self, other: "_Group") -> Side:
        negative, neutral, positive = (
            self.counts["sentiment", label] for label in ("negative", "neutral", "positive")
        )
        scored = negative + neutral + positive
        marks = markers(self.words, self.worded, other.words, other.worded)
        shares = share(negative, scored), share(positive, scored)
        return Side(self.name, self.posts, self.distinct, scored, *shares, marks)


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
        return self._compare(
            before, self._read("after", chosen, Period(moment, end)), Period(start, end)
        )

    def regions(self, watch: str | None, regions: Collection[str]) -> Comparison:
        """Set regions against the rest, leaving out the posts that have no region."""
        chosen = self._queries.only_watch(watch)
        rest, inside, seen = _Group("elsewhere", chosen), _Group(",".join(regions), chosen), set()
        for post in self._queries.features(chosen[1], self._period):
            if region := post[0]:
                seen.add(region)
                (inside if region in regions else rest).add(post)
        if missing := [region for region in regions if region not in seen]:
            raise ServiceError(f"No post is from {missing[0]}; `export regions` lists the regions.")
        return self._compare(rest, inside, self._span([chosen]))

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
        group = _Group(name, watch)
        for post in self._queries.features(watch[1], period):
            group.add(post)
        return group

    def _compare(self, first: _Group, second: _Group, period: Period) -> Comparison:
        sides, groups = (first.side(second), second.side(first)), (first, second)
        words = {
            n: self._queries.findings(n).topic_words(KTF_BTM) for _, n in {g.watch for g in groups}
        }

        def event(watch: tuple[str, int], root: int) -> tuple[str, str]:
            return event_name(watch[0], root), self._queries.event_title(watch[1], root)

        def topic(watch: tuple[str, int], number: int) -> tuple[str, str]:
            return topic_name(watch[0], number), " ".join(words[watch[1]].get(number, [])[:5])

        return Comparison(
            self._calendar.local(period.start - period.start % 1000).isoformat(),
            self._calendar.local(period.end - period.end % 1000).isoformat(),
            sides,
            difference(sides[0].negative_share, sides[1].negative_share),
            difference(sides[0].positive_share, sides[1].positive_share),
            _shifts("event", first, second, event),
            _shifts("topic", first, second, topic),
            _shifts("named", first, second, lambda _, name: (name, name)),
        )


def _shifts(
    kind: str, first: _Group, second: _Group, describe: Callable[..., tuple[str, str]]
) -> list[Shift]:
    """Two watches have events and topics of their own, which count as zero in the other."""
    found: dict[tuple[object, object], list[int]] = {}
    owners: dict[tuple[object, object], tuple[str, int]] = {}
    for at, group in enumerate((first, second)):
        for (own_kind, subject), posts in group.counts.items():
            if own_kind == kind and subject:
                key = group.watch if kind != "named" else None, subject
                found.setdefault(key, [0, 0])[at], owners[key] = posts, group.watch
    changes = {
        key: change
        for key, posts in found.items()
        if max(posts) >= _LEAST_POSTS
        and (
            change := difference(share(posts[0], first.distinct), share(posts[1], second.distinct))
        )
    }
    ranked = sorted(changes, key=lambda key: (not changes[key].clear, -abs(changes[key].value)))
    return [
        Shift(
            *describe(owners[key], key[1]),
            posts=(found[key][0], found[key][1]),
            shares=(found[key][0] / first.distinct, found[key][1] / second.distinct),
            change=changes[key],
        )
        for key in islice(ranked, _SHOWN)
    ]
