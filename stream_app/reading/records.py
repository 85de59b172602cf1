"""Developments and figures, as summaries, exports and pages give them.

Summaries and alerts store these. A field may be added, with a default, but not changed.
"""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from models.figures.figure import Bound, Kind

LIVES = (Kind.DEAD, Kind.MISSING)

DevelopmentKind = Literal["figure", "change", "confirmation", "stake", "angle"]


class Quote(Struct, frozen=True):
    """`text` is an unbroken piece of the post as written."""

    text: str
    post_id: str
    source: str
    created_at: datetime
    url: str | None
    voice: str | None = None


class Count(Struct, frozen=True):
    """So many people, of a `group` or in all, where `before` stood until then."""

    kind: Kind
    group: str
    count: int
    before: int | None = None
    bound: Bound = Bound.EXACT

    @property
    def changes(self) -> bool:
        return self.before not in (None, self.count)


class Finding(Struct, frozen=True, kw_only=True):
    """What is new in an event."""

    kind: DevelopmentKind
    figures: tuple[Count, ...] = ()
    words: tuple[str, ...] = ()
    """Those that mark an angle."""
    stake: str | None = None
    harmed: bool = False
    """Whether the stake is said to have come to harm."""
    cited: str | None = None
    """Whom the first post cites."""
    official: bool = False

    @property
    def changes(self) -> bool:
        """Whether any of its figures replaces another."""
        return any(count.changes for count in self.figures)


class Development(Finding, frozen=True, kw_only=True):
    """An entry of an event's timeline. It has no `quote` once retention has dropped the text."""

    id: str
    event_id: str
    first_seen: datetime
    posts: int
    """Those that carry it, copies included."""
    quote: Quote | None
    before: int | None = None
    """In a summary, which counts its own period's `posts`: those of the period before."""
    repeats: str | None = None
    """The earlier entry that says the same, if this one came with an event that merged in."""


class Claim(Struct, frozen=True, kw_only=True):
    """One value of a figure, and the posts that give it."""

    count: int
    bound: Bound
    first_seen: datetime
    """In any post, whether or not it cites anybody."""
    since: datetime
    """The time of the quoted post: for a value that has stood, the one that made it stand."""
    cited: str | None
    official: bool
    posts: int
    most_likes: int | None
    quote: Quote | None


class Toll(Struct, frozen=True, kw_only=True):
    """What an event's posts say of its dead, injured, missing or evacuated, or of one group's."""

    kind: Kind
    group: str
    stake: str | None = None
    latest: Claim
    earlier: tuple[Claim, ...] = ()
    """The values that it replaced, oldest first."""
    conflicts: tuple[Claim, ...] = ()
    """The other values that posts give, the most repeated first."""
