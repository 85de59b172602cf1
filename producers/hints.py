"""What a user says about an input where the input itself cannot. Every command imports this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]

FIELDS = (
    *("text", "title", "created_at", "id", "source", "author", "url", "parent_id", "region"),
    *("lat", "lon", "likes", "reposts", "comments", "crawled_at", "label", "event"),
)
"""What a column can be mapped to. A `title` is put before the text."""


@dataclass(frozen=True, slots=True)
class Hints:
    columns: Mapping[str, str] = field(default_factory=dict)
    """Field to heading, `dotted.path` or `#3`. `A+B` joins two columns, and "" maps none."""
    year: int | None = None
    date_order: DateOrder | None = None
    crawled_at: str | None = None
    """When times such as `5分钟前` were seen, if no column says."""
    source: str | None = None
    """The platform of posts that name none."""
    sheet: str | None = None
    encoding: str | None = None
