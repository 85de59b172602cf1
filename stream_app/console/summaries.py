"""A stored summary, as pages and the API show it."""

from datetime import datetime
from typing import Literal

from msgspec import json

from stream_app.console.cards import Quote
from stream_app.console.scope import Scope
from stream_app.console.shapes import Counts, View
from stream_app.delivery.channel import Severity
from stream_app.jobs.briefing import briefing, news
from stream_app.jobs.summary import THIN, AlertState, Subject, Summary
from stream_app.pipeline.windows import Period
from stream_app.store.subjects import Subjects

Kind = Literal["window", "day"]

_LISTS = ("foci", "events", "new", "rising", "fading", "sensitive")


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
    news: list[str]
    """What is new in an event, the figures that stand, and the claims against them."""


class Standing(Entry):
    """An alert that was open in the period."""

    severity: Severity
    state: AlertState


class Listed(View):
    """Something that was listed as needing a look."""

    id: str
    quotes: list[Quote]


class SummaryView(View):
    kind: Kind
    start: datetime
    end: datetime
    partial: bool
    """Whether its period was still open."""
    revised: bool
    volume: Counts
    before: Counts | None
    alerts: list[Standing] | None
    """None in a summary of release 0.2, which told none."""
    foci: list[Entry]
    events: list[Entry]
    new: list[Entry]
    rising: list[Entry]
    fading: list[Entry]
    sensitive: list[Entry]
    review: list[Listed]
    quotes: list[Quote]
    """The posts themselves, where there are too few to summarise."""
    thin: bool
    text: str
    """The whole summary, as channels get it."""


def summary_views(
    scope: Scope, kind: Kind, period: Period, limit: int, skip: int = 0
) -> list[SummaryView]:
    """Give those that overlap a period, the latest first."""
    bodies = Subjects(scope.connection, scope.watch_id).summaries(kind, period, limit, skip)
    return [_view(json.decode(body, type=Summary), scope.language) for body in bodies]


def _view(summary: Summary, language: str) -> SummaryView:
    def told(subject: Subject) -> dict[str, object]:
        title = subject.notice.get(language, subject.title)
        return {"title": title, "news": news(summary, subject, language)}

    return SummaryView.of_record(
        summary,
        **{key: [Entry.of_record(s, **told(s)) for s in getattr(summary, key)] for key in _LISTS},
        alerts=summary.alerts and [Standing.of_record(s, **told(s)) for s in summary.alerts],
        thin=summary.volume.spoken < THIN,
        text=briefing(summary, language),
    )
