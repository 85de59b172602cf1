"""Alerts, as pages and the API show them: the export's fields, typed."""

import time
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from stream_app.alerts.public import FOR_EVER
from stream_app.console.cards import Quote
from stream_app.console.scope import Scope
from stream_app.console.shapes import View
from stream_app.console.ui import stamp
from stream_app.delivery.channel import SEVERITIES, Rule, Severity
from stream_app.exports.alerts import ALERTS, alert_values
from stream_app.exports.request import Request
from stream_app.pipeline.windows import DAY, Period
from stream_app.store.alerts import StoredAlert

_LATELY = 7 * DAY


class Evidence(Quote):
    role: str


class Step(View):
    at: datetime
    status: str
    severity: Severity
    title: str | None
    reason: str
    developments: list[str]
    is_news: bool
    """Whether it was sent for new developments alone."""


class Sending(View):
    """What became of one message on one channel."""

    channel: str
    state: str
    attempts: int
    error: str | None


class AlertView(View):
    id: str
    rule: Rule
    subject: str | None
    severity: Severity
    status: str
    fired_at: datetime
    resolved_at: datetime | None
    event_ids: list[str]
    title: str
    keywords: list[str]
    reason: str
    evidence: list[Evidence]
    history: list[Step]
    deliveries: list[Sending]
    acknowledged_at: datetime | None
    """By the wall clock, as is `muted_until`."""
    muted_until: datetime | None

    @property
    def gravest(self) -> Severity:
        return max((step.severity for step in self.history), key=SEVERITIES.index)

    @property
    def muted(self) -> bool:
        return self.muted_until is not None and self.muted_until.timestamp() > time.time()

    @property
    def muted_for_good(self) -> bool:
        return self.muted_until is not None and stamp(self.muted_until) >= FOR_EVER


class Firing(View):
    """When an alert first fired, for a chart."""

    id: str
    title: str
    severity: Severity
    fired_at: datetime


def alert_view(scope: Scope, stored: StoredAlert) -> AlertView:
    request = Request(scope.queries, scope.watch, scope.calendar, scope.language)
    values = alert_values(request, scope.watch, scope.watch_id, stored)
    record: dict[str, Any] = dict(zip(ALERTS.columns, values, strict=True))
    for step, update in zip(record["history"], stored.alert.history, strict=True):
        step["is_news"] = update.is_news
    return AlertView.model_validate(record)


def stored_alerts(scope: Scope, ids: Iterable[str]) -> list[StoredAlert]:
    return [*filter(None, map(scope.queries.alerts(scope.watch_id).get, ids))]


def open_alerts(scope: Scope) -> list[StoredAlert]:
    """Give those that nobody has seen first, then the gravest, then the latest."""

    def urgency(stored: StoredAlert) -> tuple[bool, int, int]:
        latest = stored.alert.latest
        return stored.acknowledged_at is None, SEVERITIES.index(latest.severity), latest.at

    return sorted(stored_alerts(scope, scope.overview.open_alerts()), key=urgency, reverse=True)


def firings(scope: Scope, period: Period, most: int) -> list[Firing]:
    """Give those of a period. Past `most`, whole severities are left out, the mildest first."""
    ids = [row.id for row in scope.overview.alerts_in(period) if row.fired_at >= period.start]
    fired = [stored.alert for stored in stored_alerts(scope, ids)]
    for severity in SEVERITIES:
        fired = [alert for alert in fired if len(fired) <= most or alert.gravest != severity]
    return [
        Firing(
            id=alert.id,
            title=alert.account.title[scope.language],
            severity=alert.gravest,
            fired_at=scope.time(alert.fired_at),
        )
        for alert in fired
    ]


def lately_resolved(scope: Scope, most: int) -> list[StoredAlert]:
    rows = scope.overview.alerts_in(Period(scope.now - _LATELY, scope.now + 1))
    ended = sorted((row for row in rows if row.resolved_at), key=lambda row: -row.resolved_at)
    return stored_alerts(scope, [row.id for row in ended[:most]])
