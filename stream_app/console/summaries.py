"""A stored summary, as pages and the API show it."""

from datetime import datetime
from typing import Literal

from msgspec import json

from stream_app.briefing import briefing
from stream_app.console.cards import Quote
from stream_app.console.scope import Scope
from stream_app.console.shapes import Counts, View
from stream_app.jobs.summary import THIN, Summary
from stream_app.pipeline.windows import Period
from stream_app.store.subjects import Subjects

Kind = Literal["window", "day"]


class Entry(View):
    """An event, a topic or a focus in one summary."""

    id: str
    title: str
    keywords: list[str]
    posts: int
    share: float
    before: int | None
    """Its posts in the period before, unless that was blank."""
    trend: str | None
    negative_share: float | None
    quotes: list[Quote]
    event_id: str | None
    """The event that makes up most of a focus."""
    first_seen: datetime | None
    """Only an event has one."""


class SummaryView(View):
    kind: Kind
    start: datetime
    end: datetime
    partial: bool
    """Whether its period was still open."""
    revised: bool
    volume: Counts
    before: Counts | None
    foci: list[Entry]
    events: list[Entry]
    new: list[Entry]
    rising: list[Entry]
    fading: list[Entry]
    sensitive: list[Entry]
    quotes: list[Quote]
    """The posts themselves, where there are too few to summarise."""
    text: str = ""
    """The whole summary, as channels get it."""

    @property
    def thin(self) -> bool:
        return self.volume.posts - self.volume.copies < THIN


def summary_views(
    scope: Scope, kind: Kind, period: Period, limit: int, skip: int = 0
) -> list[SummaryView]:
    """Give those that overlap a period, the latest first."""
    bodies = Subjects(scope.connection, scope.watch_id).summaries(kind, period, limit, skip)
    return [
        SummaryView.model_validate(summary, from_attributes=True).model_copy(
            update={"text": briefing(summary, scope.language)}
        )
        for summary in (json.decode(body, type=Summary) for body in bodies)
    ]
