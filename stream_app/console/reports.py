"""A briefing on a period or an event, made of the console's own views."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from stream_app.console.alarms import AlertView, alert_view, stored_alerts
from stream_app.console.cards import PostView, Quote
from stream_app.console.chronicles import Story, story
from stream_app.console.figures import percent
from stream_app.console.places import Region
from stream_app.console.ranking import EventRow, event_rows, ranked
from stream_app.console.samples import samples
from stream_app.console.scope import Scope
from stream_app.console.shapes import Counts, View, Voices
from stream_app.console.summaries import SummaryView, summary_views
from stream_app.console.themes import Cloud, Theme, Themes, cloud, lived, sample
from stream_app.console.trend import Trend, total, trend
from stream_app.console.ui import Ui, stamp
from stream_app.console.views.events import EventDetail, event
from stream_app.console.views.map import regions
from stream_app.delivery.channel import SEVERITIES
from stream_app.jobs.summary import THIN
from stream_app.pipeline.windows import DAY, HOUR, Period
from stream_app.store.alerts import StoredAlert
from stream_app.store.search import PostFilter

_ALERTS, _EVENTS, _TOLD, _DEVELOPMENTS, _FOCI = 6, 10, 3, 6, 8
_WEEK = 7 * DAY
_WEIGHED = 500  # the latest alerts, among which the gravest are chosen


class Account(View):
    """The largest event, or a large one that raised an alert, told at more length."""

    event: EventRow
    story: Story
    """With the six developments that most posts carry."""
    posts: list[PostView]


class Survey(View):
    """What a report on a period holds besides its trend."""

    before: Counts | None
    """Of the period of the same length before it, if the watch had begun by then."""
    events: list[EventRow]
    accounts: list[Account]
    windows: list[datetime]
    foci: list[Theme]
    sensitive: list[Theme]
    regions: list[Region]
    summary: SummaryView | None
    """The last that has anything to say."""


class Report(View):
    """It has either a `survey` or an `event`."""

    watch: str
    title: str
    start: datetime
    end: datetime
    data_time: datetime
    points: tuple[str, ...] = ()
    """What a reader with no time should know, a sentence each."""
    counts: Counts
    voices: Voices
    trend: Trend
    alert_count: int
    alerts: list[AlertView]
    """The six gravest, from the gravest."""
    cloud: Cloud
    survey: Survey | None = None
    event: EventDetail | None = None


def report(scope: Scope, event_id: str = "") -> Report:
    """Unless a period was chosen, take an event's whole life, or else the last week."""
    if not (event_id or scope.chosen):
        start, end = scope.period
        scope = replace(scope, period=Period(max(start, end - _WEEK), end))
    made = _on_event(scope, event_id) if event_id else _on_period(scope)
    return made.model_copy(update={"points": tuple(_points(Ui.of(scope), made))})


def narrowed(scope: Scope, made: Report) -> Scope:
    """Give the scope that a report's links should keep."""
    return replace(scope, period=Period(stamp(made.start), stamp(made.end)), preset=None)


def first_evidence(alert: AlertView) -> Sequence[Quote]:
    """Give the earliest post that an alert quotes, if it quotes any."""
    return sorted(alert.evidence, key=lambda cited: cited.created_at)[:1]


def _on_period(scope: Scope) -> Report:
    scope = replace(scope, period=(period := lived(scope)), preset=None)
    hours, fired = scope.overview.hours(period), scope.overview.alerts_in(period)
    alerts = _chosen(scope, stored_alerts(scope, [row.id for row in fired[:_WEIGHED]]))
    themes = Themes(scope)
    return Report(
        watch=scope.watch,
        title=scope.t(
            "report.title" if scope.watch == "all" else "report.watch_title", watch=scope.watch
        ),
        start=scope.time(period.start),
        end=scope.time(period.end),
        data_time=scope.time(scope.now),
        counts=Counts.of(total(hours)),
        voices=Voices.of(total(hours)),
        trend=trend(scope, hours, period, ahead=True),
        alert_count=len(fired),
        alerts=alerts,
        cloud=cloud(themes.sample),
        survey=_survey(scope, themes, alerts),
    )


def _survey(scope: Scope, themes: Themes, alerts: Sequence[AlertView]) -> Survey:
    period = scope.period
    earlier = Period(2 * period.start - period.end, period.start)
    posted = scope.queries.span(scope.watch_id)
    begun = posted and posted.start < earlier.start + HOUR
    rows = event_rows(scope, ranked(scope, period, _EVENTS, "distinct"), period)
    summaries = summary_views(scope, "window", period, 6)
    return Survey(
        before=Counts.of(total(scope.overview.hours(earlier))) if begun else None,
        events=rows,
        accounts=[_account(scope, row) for row in _worth_telling(rows, alerts)],
        windows=[*map(scope.time, themes.windows)],
        foci=themes.foci(_FOCI),
        sensitive=themes.named(),
        regions=regions(scope).regions,
        summary=next((one for one in summaries if one.foci or one.events), None),
    )


def _worth_telling(rows: Sequence[EventRow], alerts: Sequence[AlertView]) -> list[EventRow]:
    """Tell an alert by its largest event alone: the others may still carry superseded figures."""
    large = [row for row in rows if row.counts.posts - row.counts.copies >= THIN]
    told = large[:1]
    for alert in (one for one in alerts if one.gravest != "info"):
        if not any(row.id in alert.event_ids for row in told):
            told += [row for row in large if row.id in alert.event_ids][:1]
    return told[:_TOLD]


def _account(scope: Scope, row: EventRow) -> Account:
    root = scope.number(row.id)
    found, whole = samples(scope, root, row.counts.posts), story(scope, root)
    facts = [entry for entry in whole.developments if entry.kind != "angle"]
    carried = sorted(facts, key=lambda entry: -entry.posts)[:_DEVELOPMENTS]
    return Account(
        event=row,
        story=Story(developments=[one for one in facts if one in carried], figures=whole.figures),
        posts=[*found.typical[:1], *(found.most_shared or found.earliest)[:1]],
    )


def _on_event(scope: Scope, event_id: str) -> Report:
    found = event(scope, event_id)
    start, end = found.timeline.buckets[0].start, found.timeline.buckets[-1].end
    wanted = PostFilter(period=Period(stamp(start), stamp(end)), event=scope.number(found.id))
    return Report(
        watch=scope.watch,
        title=found.title,
        start=start,
        end=end,
        data_time=scope.time(scope.now),
        counts=found.counts,
        voices=found.voices,
        trend=found.timeline,
        alert_count=len(found.alerts),
        alerts=_chosen(scope, stored_alerts(scope, [alert.id for alert in found.alerts])),
        cloud=cloud(sample(scope, wanted)),
        event=found,
    )


def _chosen(scope: Scope, stored: list[StoredAlert]) -> list[AlertView]:
    """Of equally grave alerts, those that had most to report go first."""
    stored.sort(key=lambda one: (SEVERITIES.index(one.alert.gravest), len(one.alert.history)))
    return [alert_view(scope, one) for one in stored[::-1][:_ALERTS]]


def _points(ui: Ui, made: Report) -> Iterator[str]:
    if not made.counts.posts:
        yield ui.t("trend.none")
        return
    yield from _amounts(ui, made)
    if event := made.event:
        state = "report.ended" if event.retired else "report.stage"
        yield ui.t(state, time=ui.time(event.first_seen), stage=ui.term(event.stage))
        yield from _tolls(ui, event.story)
    for account in made.survey.accounts[:1] if made.survey else ():
        own, share = account.event.counts, percent(account.event.counts.negative_share)
        yield ui.t("report.leader", title=account.event.title, n=own.posts, share=share)
        yield from _tolls(ui, account.story)
    for alert in made.alerts[:1]:
        grade, fired = ui.t(f"alerts.{alert.gravest}").lower(), ui.time(alert.fired_at)
        form = "report.alerts" if made.alert_count > 1 else "report.alert"
        yield ui.t(form, n=made.alert_count, grade=grade, title=alert.title, time=fired)
    if not made.alerts:
        yield ui.t("report.calm")


def _amounts(ui: Ui, made: Report) -> Iterator[str]:
    counts, own, before = made.counts, made.voices.own, made.survey and made.survey.before
    volume = ui.t("report.volume", n=counts.posts, distinct=counts.posts - counts.copies)
    if min(counts.posts - counts.copies, counts.scored) < THIN:
        yield from (volume, ui.t("report.thin"))
        return
    negative, positive = percent(counts.negative_share), percent(counts.positive / counts.scored)
    yield volume + ui.t("report.sentiment", negative=negative, positive=positive)
    if own.scored >= THIN and own.posts < counts.posts:
        yield ui.t("report.own", n=own.posts, share=percent(own.negative_share))
    if before and before.scored >= THIN:
        yield ui.t("report.before", n=before.posts, share=percent(before.negative_share))
    peak = max(made.trend.buckets, key=lambda bucket: bucket.posts)
    yield ui.t("report.peak", span=ui.span(peak.start, peak.end), n=peak.posts)


def _tolls(ui: Ui, told: Story) -> Iterator[str]:
    if totals := [toll.latest for toll in told.figures if not toll.group]:
        figures = ui.t("report.comma").join(claim.text for claim in totals)
        yield ui.t("report.tolls", figures=figures, time=ui.time(max(c.since for c in totals)))
