"""An item of the list, as it is shown and as summaries store it."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from stream_app.reading.records import Quote

Kind = Literal["complaint", "grievance", "reach"]


class Item(Struct, frozen=True, kw_only=True):
    """Once retention has dropped its posts' text, it has no keywords or quotes."""

    id: str
    watch: str
    kind: Kind
    listed_at: datetime
    """The end of the window in which it was listed."""
    first_seen: datetime
    last_seen: datetime
    posts: int
    days: int
    """The days on which it has a post."""
    reach: int
    """Its posts' likes, reposts and comments."""
    keywords: tuple[str, ...]
    """What a grievance's posts share, or the words for which a complaint was listed."""
    quotes: tuple[Quote, ...]
    provisional: bool = False
    """Its window is still open, so a stronger item may yet take its place."""
    dismissed_at: datetime | None = None

    def quoting(self, keep: Callable[[Quote], bool]) -> Item:
        quotes = tuple(filter(keep, self.quotes))
        return replace(self, quotes=quotes, keywords=self.keywords if quotes else ())
