"""A summary, as stored and exported. A field may be added, with a default, but not changed."""

from collections.abc import Callable
from datetime import datetime
from operator import add
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple, replace

from models.events.stages import Stage

THIN = 10
"""Under this many distinct posts, a period is quoted and not summarised."""

Trend = Literal["new", "rising", "steady", "fading"]


class Quote(Struct, frozen=True):
    """`text` is an unbroken piece of the post as written."""

    text: str
    post_id: str
    source: str
    created_at: datetime
    url: str | None


class Volume(Struct, frozen=True):
    """A period's posts. `copies` are among them."""

    posts: int = 0
    copies: int = 0
    negative: int = 0
    neutral: int = 0
    positive: int = 0

    def __add__(self, other: "Volume") -> "Volume":
        return Volume(*map(add, astuple(self), astuple(other)))

    @property
    def distinct(self) -> int:
        return self.posts - self.copies

    @property
    def scored(self) -> int:
        return self.negative + self.neutral + self.positive

    @property
    def negative_share(self) -> float | None:
        return round(self.negative / self.scored, 4) if self.scored else None


class Subject(Struct, frozen=True, kw_only=True):
    """An event, a topic or a focus, in one period. `before` is None if the one before is blank."""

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
    topics: "tuple[Subject, ...]" = ()
    """A focus's topics."""
    event_id: str | None = None
    """The event that makes up most of a focus."""
    first_seen: datetime | None = None
    stage: Stage | None = None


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

    def quoting(self, keep: Callable[[Quote], bool]) -> "Summary":
        """Give the same summary with only some of its quotes."""
        lists = {
            name: tuple(replace(s, quotes=(*filter(keep, s.quotes),)) for s in getattr(self, name))
            for name in ("foci", "events", "new", "rising", "fading", "sensitive")
        }
        return replace(self, quotes=(*filter(keep, self.quotes),), **lists)
