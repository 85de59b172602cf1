"""A summary, as stored and exported. A field may be added, with a default, but not changed."""

from collections.abc import Callable
from datetime import datetime
from operator import add
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple, replace

from models.events.stages import Stage
from models.figures.figure import Kind
from stream_app.delivery.channel import Severity
from stream_app.reading.records import Claim, Development, Quote, Toll
from stream_app.review.items import Item

THIN = 10
"""Under this many distinct posts, a period is quoted and not summarised."""

Trend = Literal["new", "rising", "steady", "fading"]
AlertState = Literal["new", "continuing", "resolved"]


class Volume(Struct, frozen=True):
    """A period's posts. `copies` are among them."""

    posts: int = 0
    copies: int = 0
    negative: int = 0
    neutral: int = 0
    positive: int = 0
    own: int = 0
    news: int = 0
    promotion: int = 0
    copied: int = 0
    """The copies that are no promotion."""
    own_negative: int = 0
    own_neutral: int = 0
    own_positive: int = 0

    def __add__(self, other: Volume) -> Volume:
        return Volume(*map(add, astuple(self), astuple(other), strict=True))

    @property
    def distinct(self) -> int:
        return self.posts - self.copies

    @property
    def has_voices(self) -> bool:
        """False if some of the posts were stored without one."""
        return self.own + self.news + self.promotion + self.copied == self.posts

    @property
    def spoken(self) -> int:
        """The posts that are neither copies nor promotion."""
        return self.own + self.news if self.has_voices else self.distinct

    @property
    def opinion(self) -> Volume:
        """The posts in their writers' own words, or all of them where that is not known."""
        moods = self.own_negative, self.own_neutral, self.own_positive
        return Volume(self.own, 0, *moods) if self.has_voices else self

    @property
    def scored(self) -> int:
        return self.negative + self.neutral + self.positive

    @property
    def negative_share(self) -> float | None:
        return round(self.negative / self.scored, 4) if self.scored else None


class StaleTag(Struct, frozen=True):
    """A hashtag that gives a superseded figure."""

    hashtag: str
    kind: Kind
    count: int


class Subject(Struct, frozen=True, kw_only=True):
    """An event, topic, focus or alert in one period. `before` is None after a blank period."""

    id: str
    title: str
    keywords: tuple[str, ...] = ()
    posts: int
    copies: int
    share: float
    before: int | None
    trend: Trend | None
    negative_share: float | None
    quotes: tuple[Quote, ...] = ()
    topics: tuple[Subject, ...] = ()
    """A focus's topics."""
    event_id: str | None = None
    """The event that makes up most of a focus."""
    first_seen: datetime | None = None
    stage: Stage | None = None
    own_negative_share: float | None = None
    """Among its posts in their writers' own words, if they are enough."""
    developments: tuple[Development, ...] = ()
    figures: tuple[Toll, ...] = ()
    stale_tag: StaleTag | None = None
    severity: Severity | None = None
    """An alert's gravest in the period."""
    state: AlertState | None = None
    notice: dict[str, str] = {}
    """The title and reason of an alert that has no event, by language."""

    def quoting(self, keep: Callable[[Quote], bool]) -> Subject:
        figures = tuple(
            replace(
                toll,
                latest=_quoting(toll.latest, keep),
                earlier=tuple(_quoting(claim, keep) for claim in toll.earlier),
                conflicts=tuple(_quoting(claim, keep) for claim in toll.conflicts),
            )
            for toll in self.figures
        )
        developments = tuple(_quoting(entry, keep) for entry in self.developments)
        quotes = tuple(filter(keep, self.quotes))
        return replace(self, quotes=quotes, developments=developments, figures=figures)


class Summary(Struct, frozen=True, kw_only=True):
    """One window or day of one watch."""

    watch: str
    kind: str
    start: datetime
    end: datetime
    partial: bool
    revised: bool
    latest: datetime | None
    """The time of its last post."""
    volume: Volume
    before: Volume | None
    foci: tuple[Subject, ...]
    events: tuple[Subject, ...]
    new: tuple[Subject, ...]
    rising: tuple[Subject, ...]
    fading: tuple[Subject, ...]
    sensitive: tuple[Subject, ...]
    quotes: tuple[Quote, ...]
    """The posts themselves, where there are too few to summarise."""
    untimed: int = 0
    """The posts that have a date but no time of day."""

    alerts: tuple[Subject, ...] | None = None
    """Those that were open above info. None in a summary that was written without them."""
    folded: tuple[Subject, ...] = ()
    """The largest runs of promotion."""
    review: tuple[Item, ...] = ()
    """What was newly listed as needing a look."""

    def quoting(self, keep: Callable[[Quote], bool]) -> Summary:
        """Give the same summary with only some of its quotes."""
        lists = {
            name: tuple(subject.quoting(keep) for subject in subjects)
            for name in (
                "alerts",
                "foci",
                "events",
                "new",
                "rising",
                "fading",
                "sensitive",
                "folded",
            )
            if (subjects := getattr(self, name))
        }
        review = tuple(item.quoting(keep) for item in self.review)
        return replace(self, quotes=(*filter(keep, self.quotes),), review=review, **lists)


def _quoting[Quoted: (Claim, Development)](record: Quoted, keep: Callable[[Quote], bool]) -> Quoted:
    return record if record.quote is None or keep(record.quote) else replace(record, quote=None)
