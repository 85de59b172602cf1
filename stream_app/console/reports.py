"""A briefing on a period or an event, made of the console's own views."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from stream_app.console.alarms import AlertView, alert_view, stored_alerts
from stream_app.console.cards import PostView
from stream_app.console.chronicles import Story, story
from stream_app.console.figures import percent
from stream_app.console.places import Region
from stream_app.console.ranking import EventRow, event_rows, ranked
from stream_app.console.samples import samples
from stream_app.console.scope import Scope
from stream_app.console.shapes import Counts, View, Voices
from stream_app.console.summaries import SummaryView, summary_views
from stream_app.console.themes import Cloud, Theme, Themes, cloud, lived
from stream_app.console.trend import Trend, total, trend
from stream_app.console.ui import Ui, stamp
from stream_app.console.views.events import EventDetail, event
from stream_app.console.views.map import regions
from stream_app.delivery.channel import SEVERITIES, Severity
from stream_app.jobs.summary import THIN
from stream_app.pipeline.windows import DAY, HOUR, Period
from stream_app.store.alerts import StoredAlert
from stream_app.store.search import PostFilter

_ALERTS, _EVENTS, _TOLD, _FOCI = 6, 10, 3, 8
_WEEK = 7 * DAY
_WEIGHED = 500  # the latest alerts, among which the gravest are chosen


class Account(View):
    """The largest event, or a large one that raised an alert, told at more length."""

    event: EventRow
    story: Story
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
    """The six gravest, in time order."""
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


def gravest(alert: AlertView) -> Severity:
    return max((step.severity for step in alert.history), key=SEVERITIES.index)


def _on_period(scope: Scope) -> Report:
    scope = replace(scope, period=(period := lived(scope)), preset=None)
    hours, fired = scope.overview.hours(period), scope.overview.alerts_in(period)
    alerts = _chosen(scope, stored_alerts(scope, [row.id for row in fired[:_WEIGHED]]))
    return Report(
        watch=scope.watch,
        title=scope.t("report.title", watch=scope.watch),
        start=scope.time(period.start),
        end=scope.time(period.end),
        data_time=scope.time(scope.now),
        counts=Counts.of(total(hours)),
        voices=Voices.of(total(hours)),
        trend=trend(scope, hours, period, ahead=True),
        alert_count=len(fired),
        alerts=alerts,
        cloud=cloud(scope, PostFilter(period=period)),
        survey=_survey(scope, alerts),
    )


def _survey(scope: Scope, alerts: Sequence[AlertView]) -> Survey:
    alarming = {name for one in alerts if gravest(one) != "info" for name in one.event_ids}
    period, themes = scope.period, Themes(scope)
    earlier, posted = (
        Period(2 * period.start - period.end, period.start),
        scope.queries.span(scope.watch_id),
    )
    begun = posted and posted.start < earlier.start + HOUR
    roots = ranked(scope, period, _EVENTS, "distinct")
    rows, accounts = event_rows(scope, roots, period), []
    for root, row in zip(roots, rows, strict=True):
        matters = root == roots[0] or row.id in alarming
        if matters and len(accounts) < _TOLD and row.counts.posts - row.counts.copies >= THIN:
            found = samples(scope, root, row.counts.posts)
            posts = [*found.typical[:1], *(found.most_shared or found.earliest)[:1]]
            accounts.append(Account(event=row, story=story(scope, root), posts=posts))
    summaries = summary_views(scope, "window", period, 6)
    return Survey(
        before=Counts.of(total(scope.overview.hours(earlier))) if begun else None,
        events=rows,
        accounts=accounts,
        windows=[*map(scope.time, themes.windows)],
        foci=themes.foci(_FOCI),
        sensitive=themes.named(),
        regions=regions(scope).regions,
        summary=next((one for one in summaries if one.foci or one.events), None),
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
        cloud=cloud(scope, wanted),
        event=found,
    )


def _chosen(scope: Scope, stored: list[StoredAlert]) -> list[AlertView]:
    """Of equally grave alerts, those that had most to report go first."""
    stored.sort(key=lambda one: (SEVERITIES.index(one.alert.gravest), len(one.alert.history)))
    chosen = sorted(stored[-_ALERTS:], key=lambda one: one.alert.fired_at)
    return [alert_view(scope, one) for one in chosen]


def _points(ui: Ui, made: Report) -> list[str]:
    counts, survey = made.counts, made.survey
    if not counts.posts:
        return [ui.t("trend.none")]
    before = survey.before if survey and survey.before and survey.before.scored >= THIN else None
    points = [ui.t("report.volume", n=counts.posts, distinct=counts.posts - counts.copies)]
    if counts.posts - counts.copies < THIN:
        points.append(ui.t("report.thin"))
    elif counts.scored >= THIN:
        shares = percent(counts.negative_share), percent(counts.positive / counts.scored)
        points[0] += ui.t("report.sentiment", negative=shares[0], positive=shares[1])
        if before:
            points.append(
                ui.t("report.before", n=before.posts, share=percent(before.negative_share))
            )
        peak = max(made.trend.buckets, key=lambda bucket: bucket.posts)
        points.append(ui.t("report.peak", span=ui.span(peak.start, peak.end), n=peak.posts))
    for account in survey.accounts[:1] if survey else ():
        own, title = account.event.counts, account.event.title
        points.append(
            ui.t("report.leader", title=title, n=own.posts, share=percent(own.negative_share))
        )
    if made.event:
        began, stage = ui.time(made.event.first_seen), ui.term(made.event.stage)
        points.append(
            ui.t("report.ended" if made.event.retired else "report.stage", time=began, stage=stage)
        )
    told = made.event or (survey.accounts[0] if survey and survey.accounts else None)
    if told and (tolls := [toll.latest.text for toll in told.story.figures if not toll.group]):
        points.append(ui.t("report.tolls", figures=ui.t("report.comma").join(tolls)))
    points.append(
        ui.t("report.alerts", n=made.alert_count) if made.alert_count else ui.t("report.calm")
    )
    return points
