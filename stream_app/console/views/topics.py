"""Topics and foci."""

import re
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Path

from stream_app.console.cards import PostView, post_view
from stream_app.console.problems import Problem
from stream_app.console.routing import view
from stream_app.console.scope import Scope
from stream_app.console.shapes import Counts, Limit, Offset, Paged, View, paged
from stream_app.console.themes import Cloud, Theme, Themes, TimedTopic, cloud, focus_names, sample
from stream_app.console.trend import Trend, total, trend
from stream_app.jobs.briefing import term
from stream_app.names import topic_name
from stream_app.store.search import PostFilter, Search

router = APIRouter(tags=["topics"])

Kind = Literal["ktf-btm", "dmmot", "focus", "named"]

_KINDS: dict[str, Kind] = {"t": "ktf-btm", "d": "dmmot", "f": "focus"}
_FOCI, _POSTS = 12, 6


class TopicsView(View):
    windows: list[datetime]
    """The edges of the columns of `foci` and `sensitive`: hours, windows or days."""
    foci: list[Theme]
    """The leading 12, by distinct posts."""
    sensitive: list[Theme]
    """The built-in sensitive foci, and those of the settings."""
    columns: list[datetime]
    """The edges of the columns of `topics`."""
    topics: Paged[TimedTopic]
    cloud: Cloud


class Part(View):
    id: str
    title: str


class TopicView(View):
    id: str
    kind: Kind
    title: str
    counts: Counts
    trend: Trend
    curve: TimedTopic | None
    """For a DMMOT topic. Its columns are the buckets of `trend`."""
    topics: list[Part]
    """Those that a focus has held in the period."""
    merged_into: str | None
    cloud: Cloud
    most_shared: list[PostView]

    @property
    def filters(self) -> dict[str, str]:
        return {"topic" if self.kind in ("ktf-btm", "dmmot") else "focus": self.id}


@view(router, "/topics", "topics.html", period="7d", hourly=True)
def topics(scope: Scope, cursor: Offset = 0, limit: Limit = 9) -> TopicsView:
    """A period's foci, its sensitive foci, DMMOT's topics with their curves, and its words."""
    themes = Themes(scope)
    return TopicsView(
        windows=[*map(scope.time, themes.windows)],
        foci=themes.foci(_FOCI),
        sensitive=themes.named(),
        columns=[*map(scope.time, themes.columns)],
        topics=paged(themes.timed(cursor, limit + 1), cursor, limit),
        cloud=cloud(themes.sample),
    )


@view(router, "/topics/{topic_id}", "topic.html", period="7d", hourly=True)
def topic(scope: Scope, topic_id: Annotated[str, Path(max_length=128)]) -> TopicView:
    """One topic or focus, by its id or, for a named focus, its name.

    A post counts under the topic that it was given, whatever that has merged into since.
    """
    themes, findings = Themes(scope), scope.queries.findings(scope.watch_id)
    found = re.fullmatch(rf"{re.escape(scope.watch)}-([tdf])([0-9]{{1,18}})", topic_id)
    kind, number = (_KINDS[found[1]], int(found[2])) if found else ("named", 0)
    model = "dmmot" if kind == "dmmot" else "ktf-btm"
    hours = [*map(tuple, findings.counts(kind, number or topic_id, themes.span))]
    life = findings.topic_life(model, number)
    if not (hours or life or topic_id in focus_names(scope)):
        raise Problem(404, "topics.unknown", id=topic_id)

    fitted, title, members, into = themes.fitted(model), term(topic_id, scope.language), [], None
    if kind == "focus":
        title = themes.focus_title(number)
        members = [*dict.fromkeys(row.id for row in fitted.rows if row.focus == number)]
    elif kind != "named":
        title, into = fitted.title(number), life[-1].merged_into if life else None
    wanted = PostFilter(
        period=scope.period,
        topics=(number,) * (kind == "ktf-btm"),
        dmmot_topics=(number,) * (kind == "dmmot"),
        focus=None if kind == model else number or topic_id,
        copies=False,
        sort="shared",
    )
    shared = Search(scope.connection, scope.watch_id).page(wanted, _POSTS).rows
    return TopicView(
        id=topic_id,
        kind=kind,
        title=title,
        counts=Counts.of(total(hours)),
        trend=trend(scope, hours, themes.span),
        curve=themes.timed_topic(number, hours) if kind == "dmmot" else None,
        topics=[Part(id=topic_name(scope.watch, n), title=fitted.title(n)) for n in members],
        merged_into=topic_name(scope.watch, into, model) if into else None,
        cloud=cloud(sample(scope, wanted)),
        most_shared=[post_view(scope, row) for row in shared],
    )
