"""What window jobs have found: fits, topics, labels, hourly sums, summaries and forecasts."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Connection,
    Select,
    and_,
    bindparam,
    delete,
    func,
    literal_column,
    select,
)

from stream_app.pipeline.windows import Job, Period
from stream_app.store.bulk import VALUES, StoredRow, matching, parameter, summed, upsert
from stream_app.store.schema import (
    MEASURES,
    fits,
    forecasts,
    labels,
    subject_hours,
    summaries,
    topics,
)
from stream_app.store.trends import ForecastRow


class FitRow(NamedTuple):
    """A row of `fits`, without its state."""

    end: int
    start: int
    cutoff: int
    posts: int


class TopicRow(NamedTuple):
    """A row of `topics`."""

    fitted: int
    model: str
    id: int
    change: str
    words: str = ""
    posts: int = 0
    before: int = 0
    focus: int | None = None
    merged_into: int | None = None
    curve: str | None = None


class Label(NamedTuple):
    """A row of `labels`."""

    post: bytes
    topic: int | None
    dmmot_topic: int | None
    focus: int | None
    named: str
    sampled: bool


class Findings:
    """One watch's, through one open transaction."""

    def __init__(self, connection: Connection, watch: int) -> None:
        self._connection, self._watch = connection, watch

    def fit_for(self, window: Period) -> FitRow | None:
        """Give the latest fit whose posts began before the window's end."""
        row = self._execute(_FIT, end=window.end).first()
        return row and FitRow(*row)

    def fit_state(self, fit: FitRow) -> bytes:
        state: bytes = self._execute(_FIT_STATE, end=fit.end).scalar_one()
        return state

    def save_fit(self, fit: FitRow, state: bytes, replacing: FitRow | None) -> None:
        if replacing:
            self._execute(_DROP_FIT, end=replacing.end)
        upsert(self._connection, fits, [(self._watch, *fit, state)], "replace")

    def topic_ids(self, least: int) -> set[int]:
        return set(self._execute(_TOPIC_IDS, least=least).scalars())

    def add_topics(self, rows: Sequence[TopicRow]) -> None:
        upsert(self._connection, topics, [(self._watch, *row) for row in rows], "replace")

    def topics(self, model: str, period: Period) -> list[TopicRow]:
        """Give, in time order, the refits whose topics could have labelled a period's posts."""
        rows = self._execute(_TOPICS, model=model, **period._asdict())
        return [TopicRow(*row) for row in rows]

    def topic_life(self, model: str, topic: int) -> list[TopicRow]:
        """Give one topic's rows, in time order."""
        own = _EARLIER.c.watch == _W, _EARLIER.c.id == topic  # the index by id alone answers this
        refits = topics.c.fitted.in_(select(_EARLIER.c.fitted).where(*own))
        query = _TOPIC_ROWS.where(refits, topics.c.model == model, topics.c.id == topic)
        return sorted(TopicRow(*row) for row in self._execute(query))

    def topic_history(self) -> Iterator[TopicRow]:
        """Give every row, topic by topic."""
        query = _TOPIC_ROWS.order_by(topics.c.model.desc(), topics.c.id, topics.c.fitted)
        return (TopicRow(*row) for row in self._execute(query.execution_options(yield_per=1000)))

    def topic_words(self, model: str) -> dict[int, list[str]]:
        """Give each topic's words at its last fit."""
        rows = (row for row in self.topic_history() if row.model == model and row.words)
        return {row.id: row.words.split() for row in rows}

    def add_labels(self, rows: Sequence[Label]) -> None:
        upsert(self._connection, labels, [(self._watch, *row) for row in rows])

    def replace_hours(self, period: Period, rows: Sequence[tuple[Any, ...]]) -> None:
        self._execute(_DROP_HOURS, **period._asdict())
        upsert(self._connection, subject_hours, [(self._watch, *row) for row in rows])

    def totals(self, period: Period) -> Sequence[StoredRow]:
        """Give each subject's `kind`, `subject`, `first`, `last` and measures over a period."""
        return list(self._execute(_TOTALS, **period._asdict()))

    def history(self, events: Collection[int], end: int) -> Counter[int]:
        """Count the posts of these events together, in each hour before `end`."""
        hours = Counter[int]()
        for hour, posts in self._of_events(_HISTORY, events, end):
            hours[hour] += posts
        return hours

    def first_seen(self, events: Collection[int], end: int) -> int | None:
        """Give the time of these events' first post, if they have any before `end`."""
        firsts = (first for (first,) in self._of_events(_FIRST, events, end))
        return min((first for first in firsts if first is not None), default=None)

    def _of_events(
        self, query: Select[*tuple[Any, ...]], events: Collection[int], end: int
    ) -> Iterator[StoredRow]:
        values = {"w": self._watch, "end": end}
        return matching(self._connection, query, [*map(str, events)], values)

    def counts(self, kind: str, subject: object, period: Period) -> list[StoredRow]:
        """Give one subject's hours in order, each with the `MEASURES` that count posts."""
        return list(self._execute(_COUNTS, kind=kind, subject=str(subject), **period._asdict()))

    def posts_by_subject(self, kind: str, period: Period) -> dict[str, int]:
        return dict(map(tuple, self._execute(_POSTS, kind=kind, **period._asdict())))

    def add_forecasts(self, rows: Sequence[ForecastRow]) -> None:
        upsert(self._connection, forecasts, [(self._watch, *row) for row in rows])

    def is_summarised(self, job: Job) -> bool:
        """Say whether the job's period has a summary that is no draft."""
        found = self._execute(_IS_FINAL, kind=job.kind, **job.period._asdict())
        return found.first() is not None

    def save_summary(self, job: Job, body: str) -> None:
        # A draft has other bounds if the window's length has been changed since.
        self._execute(_DROP_DRAFTS, kind=job.kind, **job.period._asdict())
        row = self._watch, job.kind, *job.period, job.cutoff, job.partial, body
        upsert(self._connection, summaries, [row], "replace")

    def summaries(self, kind: str, period: Period) -> Iterator[str]:
        """Give the bodies of those that overlap a period, in time order."""
        yield from self._execute(_SUMMARIES, kind=kind, **period._asdict()).scalars()

    def _execute(self, statement: Any, **values: object) -> Any:
        return self._connection.execute(statement, {"w": self._watch} | values)


# Built once, since they run for every window.
_W, _START, _END, _KIND = map(parameter, ("w", "start", "end", "kind"))
_FIT = (
    select(*fits.c[FitRow._fields])
    .where(fits.c.watch == _W, fits.c.start < _END)
    .order_by(fits.c.end.desc())
    .limit(1)
)
_FIT_STATE = select(fits.c.state).where(fits.c.watch == _W, fits.c.end == _END)
_DROP_FIT = delete(fits).where(fits.c.watch == _W, fits.c.end == _END)

_TOPIC_ROWS = select(*topics.c[TopicRow._fields]).where(topics.c.watch == _W)
_TOPIC_IDS = select(topics.c.id).where(topics.c.watch == _W, topics.c.id >= bindparam("least"))
_EARLIER = topics.alias()
_IN_FORCE = select(func.coalesce(func.max(_EARLIER.c.fitted), _START)).where(
    _EARLIER.c.watch == _W, _EARLIER.c.fitted <= _START
)
_TOPICS = _TOPIC_ROWS.where(
    topics.c.model == bindparam("model"), topics.c.fitted.between(_IN_FORCE.scalar_subquery(), _END)
).order_by(topics.c.fitted, topics.c.id)

_IN_PERIOD = and_(
    subject_hours.c.watch == _W, subject_hours.c.hour >= _START, subject_hours.c.hour < _END
)
_DROP_HOURS = delete(subject_hours).where(_IN_PERIOD)
_PERIOD_ROWS = select(subject_hours).where(_IN_PERIOD).cte().prefix_with("MATERIALIZED")
_TOTALS = (
    select(*_PERIOD_ROWS.c["kind", "subject"])
    .add_columns(func.min(_PERIOD_ROWS.c.first).label("first"))
    .add_columns(func.max(_PERIOD_ROWS.c.last).label("last"))
    .add_columns(*(func.sum(_PERIOD_ROWS.c[m]).cast(BigInteger).label(m) for m in MEASURES))
    .group_by(*_PERIOD_ROWS.c["kind", "subject"])
)
_HOURS = select(subject_hours).where(
    subject_hours.c.watch == _W,
    subject_hours.c.kind == _KIND,
    subject_hours.c.subject == parameter("subject"),
    subject_hours.c.hour.between(_START, _END - 1),
)
_COUNTS = _HOURS.with_only_columns(*subject_hours.c["hour", *MEASURES[:5]]).order_by("hour")
_OF_EVENTS = (
    subject_hours.c.watch == _W,
    subject_hours.c.kind == "event",
    subject_hours.c.subject.in_(VALUES),
    subject_hours.c.hour + 0 < _END,  # the sum keeps the planner off the index of hours
)
_HOUR = (subject_hours.c.hour + literal_column("0")).label("at")
_HISTORY = select(_HOUR, summed(subject_hours.c.posts)).where(*_OF_EVENTS).group_by(_HOUR)
_FIRST = select(func.min(subject_hours.c.first)).where(*_OF_EVENTS)
_POSTS = (
    select(_PERIOD_ROWS.c.subject, func.sum(_PERIOD_ROWS.c.posts).cast(BigInteger))
    .where(_PERIOD_ROWS.c.kind == _KIND)
    .group_by(_PERIOD_ROWS.c.subject)
)

_OF_KIND = and_(summaries.c.watch == _W, summaries.c.kind == _KIND)
_IS_FINAL = select(summaries.c.cutoff).where(
    _OF_KIND, summaries.c.start == _START, summaries.c.end == _END, ~summaries.c.partial
)
_OVERLAPS = and_(_OF_KIND, summaries.c.start < _END, summaries.c.end > _START)
_DROP_DRAFTS = delete(summaries).where(
    _OVERLAPS, summaries.c.partial, summaries.c.start > _START - 2 * 86_400_000
)
_SUMMARIES = (
    select(summaries.c.body)
    .where(_OVERLAPS)
    .order_by(summaries.c.start)
    .execution_options(yield_per=100)
)
