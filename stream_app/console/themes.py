"""Topics and foci over a period: their counts column by column, their curves and their words."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from models.text.speech import word_class
from stream_app.console.scope import Scope
from stream_app.console.shapes import Counts, View
from stream_app.console.trend import total, trend
from stream_app.console.ui import stamp
from stream_app.jobs.briefing import term
from stream_app.names import focus_name, topic_name
from stream_app.pipeline.windows import DAY, HOUR, Period
from stream_app.store.bulk import StoredRow
from stream_app.store.findings import TopicRow
from stream_app.store.overview import HourRow
from stream_app.store.search_filter import PostFilter
from stream_app.store.subjects import Subjects
from stream_app.studies.topic_spans import TopicSpan

_WINDOWED = range(36 * HOUR, 4 * DAY + 1)  # lengths whose foci go by window, though hours would fit
_SAMPLE, _WORDS = 1500, 60
_LONGEST_STORY = 14 * DAY
_LEAST_TOLD = 5  # sampled posts of one event, before a focus takes its title


class Theme(View):
    """A topic or a focus."""

    id: str
    title: str
    counts: Counts
    series: list[int]
    """Its posts in each column."""


class Fit(View):
    """One refit's beta distribution, from `start` to `end`."""

    start: datetime
    end: datetime
    alpha: float
    beta: float
    expected: dict[int, float]
    """The distinct posts that it expects in the columns that it is drawn over, by their place."""


class TimedTopic(Theme):
    """A DMMOT topic. As refits leave out copies, so does its `series`."""

    fits: list[Fit]


class Word(View):
    word: str
    posts: int
    """Those of the sample that hold it."""
    negative: int
    positive: int


class Cloud(View):
    sample: int
    """The distinct posts that were read, spread evenly over the period."""
    words: list[Word]


class Themes:
    """`span` is the period, without the time before and after the watch's posts."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._subjects = scope, Subjects(scope.connection, scope.watch_id)
        self._findings, self.span = scope.queries.findings(scope.watch_id), lived(scope)
        self._spans: dict[str, TopicSpan] = {}

    @cached_property
    def columns(self) -> list[int]:
        """The edges of the curves' columns."""
        buckets = trend(self._scope, (), self.span).buckets
        return [*(stamp(bucket.start) for bucket in buckets), self.span.end]

    @cached_property
    def windows(self) -> list[int]:
        """The edges of the foci's columns."""
        if self.span.end - self.span.start not in _WINDOWED:
            return self.columns
        _, *later = self._scope.calendar.periods("window", self.span)
        return [self.span.start, *(window.start for window in later), self.span.end]

    @cached_property
    def sample(self) -> list[StoredRow]:
        return sample(self._scope, PostFilter(period=self.span))

    def fitted(self, model: str) -> TopicSpan:
        """A window's posts are labelled by the fit at its end."""
        if model not in self._spans:
            period = Period(self.span.start, self._scope.calendar.window(self.span.end - 1).end)
            self._spans[model] = TopicSpan(self._findings, model, period)
        return self._spans[model]

    def foci(self, most: int) -> list[Theme]:
        hours = self._subjects.hours("focus", self.span)
        return [
            self._theme(focus_name(self._scope.watch, n), self.focus_title(n), hours[str(n)])
            for n in _leading(hours)[:most]
        ]

    def focus_title(self, focus: int) -> str:
        """As in a summary, a focus that is mostly one event goes by that event's title."""
        root = self._stories.get(focus)
        told = self._scope.titles([root])[root].title if root else ""
        return told or self.fitted("ktf-btm").focus_title(focus)

    @cached_property
    def _stories(self) -> dict[int, int]:
        """Give each event to one focus at most. One post's words misname an event of months."""
        sizes, stories = Counter(post.focus for post in self.sample), dict[int, int]()
        pairs = Counter((post.focus, post.root) for post in self.sample if post.focus and post.root)
        for (focus, root), posts in pairs.most_common():
            if posts >= _LEAST_TOLD and 2 * posts > sizes[focus] and root not in stories.values():
                stories[focus] = root
        events = self._scope.overview.events([*stories.values()])
        lives = {root: event.last_seen - event.first_seen for root, event in events.items()}
        return {focus: root for focus, root in stories.items() if lives[root] <= _LONGEST_STORY}

    def named(self) -> list[Theme]:
        """Give the sensitive foci and the user's own, with or without posts."""
        hours = self._subjects.hours("named", self.span)
        return [
            self._theme(name, term(name, self._scope.language), hours[name])
            for name in dict.fromkeys([*focus_names(self._scope), *hours])
        ]

    def timed(self, first: int, most: int) -> list[TimedTopic]:
        hours = self._subjects.hours("dmmot", self.span)
        return [self.timed_topic(n, hours[str(n)]) for n in _leading(hours)[first : first + most]]

    def timed_topic(self, topic: int, hours: Sequence[HourRow]) -> TimedTopic:
        from stream_app.studies.curves import expected  # SciPy is slow to load

        scope, fitted = self._scope, self.fitted("dmmot")

        def count(period: Period) -> int:
            whole = Period(scope.calendar.hour(period.start), period.end)
            return sum(
                row.posts - row.copies for row in self._findings.counts("dmmot", topic, whole)
            )

        rows: list[TopicRow] = [row for row in fitted.rows if row.id == topic]
        fits = [
            Fit(
                start=scope.time(round(curve.start)),
                end=scope.time(round(curve.end)),
                alpha=curve.alpha,
                beta=curve.beta,
                expected={at: round(posts, 2) for at, posts in own.items()},
            )
            for curve, own in expected(rows, self.columns, count)
        ]
        return TimedTopic(
            id=topic_name(scope.watch, topic, "dmmot"),
            title=fitted.title(topic),
            counts=Counts.of(total(hours)),
            series=_binned(
                [(hour, posts - copies) for hour, posts, copies, *_ in hours], self.columns
            ),
            fits=fits,
        )

    def _theme(self, name: str, title: str, hours: Sequence[HourRow]) -> Theme:
        series = _binned(hours, self.windows)
        return Theme(id=name, title=title, counts=Counts.of(total(hours)), series=series)


def lived(scope: Scope) -> Period:
    """Give the whole hours of the period that lie between the watch's first post and its last."""
    first, last = scope.queries.span(scope.watch_id) or scope.period
    start = max(scope.period.start, scope.calendar.hour(first))
    end = min(scope.period.end, scope.calendar.hour(last - 1) + HOUR)
    return Period(start, end) if start < end else scope.period


def focus_names(scope: Scope) -> list[str]:
    from models.concerns.sensitive import SENSITIVE_FOCI  # it loads numba

    return [*SENSITIVE_FOCI, *(focus.name for focus in scope.settings.foci)]


def sample(scope: Scope, wanted: PostFilter) -> list[StoredRow]:
    return Subjects(scope.connection, scope.watch_id).sample(wanted, _SAMPLE)


def cloud(posts: Sequence[StoredRow]) -> Cloud:
    """Count each word once a post, leaving out numbers, lone characters and the like."""
    held: dict[str, Counter[str]] = defaultdict(Counter)
    for words, sentiment, *_ in posts:
        held[sentiment].update(set(words.split()))
    every = sum(held.values(), Counter[str]())
    common = sorted((w for w, n in every.items() if n > 1 and w[1:]), key=lambda w: (-every[w], w))
    telling = [word for word in common[: 3 * _WORDS] if word_class(word) != "other"]
    negative, positive = held["negative"], held["positive"]
    return Cloud(
        sample=len(posts),
        words=[
            Word(word=word, posts=every[word], negative=negative[word], positive=positive[word])
            for word in telling[:_WORDS]
        ],
    )


def _leading(hours: dict[str, list[HourRow]]) -> list[int]:
    """Rank by distinct posts, so that one text pasted many times leads nothing."""
    sizes = {int(name): sum(row[1] - row[2] for row in rows) for name, rows in hours.items()}
    return sorted(filter(sizes.get, sizes), key=lambda number: (-sizes[number], number))


def _binned(hours: Sequence[HourRow], edges: Sequence[int]) -> list[int]:
    sums = [0] * (len(edges) - 1)
    for hour, posts, *_ in hours:
        sums[bisect(edges, hour) - 1] += posts
    return sums
