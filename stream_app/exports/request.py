"""What an export is asked for, and what it gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import isnan

from stream_app.pipeline.windows import Calendar, Step
from stream_app.store.queries import Queries

Values = tuple[object, ...]


@dataclass(frozen=True)
class Request:
    """`of` chooses the kind of subject that series follow, or one subject by its id or name."""

    queries: Queries
    watch: str | None
    calendar: Calendar
    language: str = "en"
    step: Step = "window"
    of: str = "all"
    note: Callable[[str], None] = lambda _: None
    """Takes what the user should know that is no row."""
    link: str | None = None
    """The template of an alert's link."""

    def watches(self) -> list[tuple[str, int]]:
        return list(self.queries.watches(self.watch).items())

    def time(self, milliseconds: float) -> str:
        return self.calendar.local(round(milliseconds)).isoformat()


@dataclass(frozen=True)
class Export:
    """Column names, and the function that gives rows in their order."""

    columns: tuple[str, ...]
    rows: Callable[[Request], Iterator[Values]]


def figure(value: float) -> float | None:
    """Write a missing value as null, and a whole one without a point."""
    return None if isnan(value) else int(value) if value == int(value) else round(value, 4)
