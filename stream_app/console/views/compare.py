"""Before against after, or one group of posts against another."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from producers.regions import region_name
from stream_app.console.asking import Blankable
from stream_app.console.problems import Problem
from stream_app.console.routing import view
from stream_app.console.scope import Scope
from stream_app.console.shapes import View
from stream_app.console.themes import lived
from stream_app.console.trend import Trend, total, trend
from stream_app.console.ui import stamp
from stream_app.pipeline.windows import HOUR
from stream_app.store.subjects import Subjects
from stream_app.studies.comparison import Comparer, Comparison

router = APIRouter(tags=["compare"])

By = Literal["time", "region", "watch"]
_Regions = Annotated[list[Annotated[str, Field(max_length=64)]] | None, Query(max_length=100)]

MOST_COMPARED = 250_000
"""Posts. Each is read, and a page should not hold the store for minutes."""

_OFFERED = 60


class Group(View):
    """A side, as the parameters of `/api/posts` that give its posts."""

    watch: str
    start: datetime
    end: datetime
    region: list[str] = Field(default_factory=list)
    not_region: list[str] = Field(default_factory=list)


class CompareView(View):
    by: By
    groups: tuple[Group, Group] | None = None
    comparison: Comparison | None = None
    """As `windvane compare --json` gives it."""
    note: str | None = None
    """Why there is no comparison."""
    trend: Trend | None = None
    """The whole period, when it is cut in two."""
    regions: list[str] = Field(default_factory=list)
    """The largest that have posts in the period."""


@view(router, "/compare", "compare.html", period="7d", hourly=True)
def compare(
    scope: Scope,
    by: By = "time",
    at: Annotated[datetime | None, Blankable, Query(description="Default: halfway.")] = None,
    region: _Regions = None,
    against: _Regions = None,
    other: Annotated[str, Query(max_length=64, description="The other watch.")] = "",
) -> CompareView:
    """Two groups of a period's posts: their sentiment, events, topics, foci and words.

    `by=time` cuts the period at `at`. `by=region` sets `region` (default: the largest) against
    `against` (default: every other region). `by=watch` sets this watch against `other`.
    """
    if total(scope.overview.hours(scope.period))[0] > MOST_COMPARED:
        return CompareView(by=by, note=scope.t("compare.too_many", n=MOST_COMPARED))
    if by == "time":
        return _by_time(scope, at)
    return (
        _by_region(scope, region or [], against or [])
        if by == "region"
        else _by_watch(scope, other)
    )


def _by_time(scope: Scope, at: datetime | None) -> CompareView:
    span, hours = lived(scope), scope.overview.hours(scope.period)
    if not (posted := scope.queries.span(scope.watch_id)) or not hours:
        return CompareView(by="time", note=scope.t("compare.no_posts"))
    start, end = max(scope.period.start, posted.start), min(scope.period.end, posted.end)
    middle = (start + end) // 2
    moment = scope.calendar.hour(middle) if end - start > 4 * HOUR else middle // 60_000 * 60_000
    if at:
        moment = stamp(at.replace(tzinfo=at.tzinfo or scope.settings.timezone))
    whole = trend(scope, hours, span)
    if not start < moment < end:
        return CompareView(by="time", note=scope.t("compare.outside"), trend=whole)
    return CompareView(
        by="time",
        groups=(_group(scope, span.start, moment), _group(scope, moment, span.end)),
        comparison=_comparer(scope).around(scope.watch, moment, (end - start) / HOUR),
        trend=whole,
    )


def _by_region(scope: Scope, written: list[str], against: list[str]) -> CompareView:
    seen = [*filter(None, Subjects(scope.connection, scope.watch_id).regions(scope.period))]
    chosen = _regions(written) or seen[:1]
    others = [name for name in _regions(against) if name not in chosen]
    offered = [*dict.fromkeys([*seen[:_OFFERED], *chosen, *others])]
    if missing := [name for name in (*chosen, *others) if name not in seen]:
        note = scope.t("compare.no_region", name=missing[0])
        return CompareView(by="region", note=note, regions=offered)
    if len(seen) < 2:
        return CompareView(by="region", note=scope.t("compare.few_regions"))
    whole, rest = _group(scope, *scope.period), [] if others else [*chosen, "none"]
    return CompareView(
        by="region",
        groups=(
            whole.model_copy(update={"region": others, "not_region": rest}),
            whole.model_copy(update={"region": chosen}),
        ),
        comparison=_comparer(scope).regions(scope.watch, chosen, others),
        regions=offered,
    )


def _by_watch(scope: Scope, other: str) -> CompareView:
    others = [name for name in scope.queries.watches() if name != scope.watch]
    if other and other not in others:
        raise Problem(404, "shell.no_watch", name=other, names=", ".join(others))
    if not others:
        return CompareView(by="watch", note=scope.t("compare.one_watch"))
    if not scope.overview.hours(scope.period):
        return CompareView(by="watch", note=scope.t("compare.no_posts"))
    own, other = _group(scope, *scope.period), other or others[0]
    return CompareView(
        by="watch",
        groups=(own, own.model_copy(update={"watch": other})),
        comparison=_comparer(scope).watches([scope.watch, other]),
    )


def _comparer(scope: Scope) -> Comparer:
    return Comparer(scope.queries, scope.calendar, scope.period)


def _group(scope: Scope, start: int, end: int) -> Group:
    return Group(watch=scope.watch, start=scope.time(start), end=scope.time(end))


def _regions(written: list[str]) -> list[str]:
    return [*dict.fromkeys(region_name(name) or name for name in written if name)]
