"""Alerts, and what a reader can say of them."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path
from pydantic import Field

from stream_app.alerts import answers
from stream_app.console.alarms import AlertView, alert_view, open_alerts, stored_alerts
from stream_app.console.asking import Blankable
from stream_app.console.problems import Problem
from stream_app.console.ranking import EventRow, event_rows
from stream_app.console.routing import action, view
from stream_app.console.scope import Scope
from stream_app.console.shapes import Body, Limit, Offset, Paged, paged
from stream_app.console.trend import Trend, close_trend
from stream_app.console.ui import stamp
from stream_app.pipeline.windows import HOUR, Period
from stream_app.store.alerts import StoredAlert

router = APIRouter(tags=["alerts"])

AlertId = Annotated[str, Path(max_length=300, examples=["all-burst-3141"])]

_MOST_EVENTS = 10
_MARGIN = 2 * HOUR


class AlertDetail(AlertView):
    trend: Trend
    """The posts of its first event, or else of the watch, from some hours before it fired."""
    events: list[EventRow]
    """Its first events, counted over the same period."""


class Acknowledgement(Body):
    undo: bool = False


class Muting(Body):
    hours: Annotated[float | None, Field(ge=0.001, le=100_000), Blankable] = None
    """With none, the mute lasts for good."""
    undo: bool = False


@view(router, "/alerts", "alerts.html", period="30d")
def alerts(
    scope: Scope,
    state: Literal["all", "open", "resolved"] = "all",
    cursor: Offset = 0,
    limit: Limit = 25,
) -> Paged[AlertView]:
    """List the alerts that were open in the period.

    Those still open come first, by urgency. The rest follow from the latest.
    """
    rows = scope.overview.alerts_in(scope.period)
    standing = {row.id for row in rows if row.resolved_at is None and state != "resolved"}
    ids = [stored.alert.id for stored in open_alerts(scope) if stored.alert.id in standing]
    ids += [row.id for row in rows if row.resolved_at is not None and state != "open"]
    shown = stored_alerts(scope, ids[cursor : cursor + limit + 1])
    return paged([alert_view(scope, stored) for stored in shown], cursor, limit)


@view(router, "/alerts/{alert_id}", "alert.html")
def alert(scope: Scope, alert_id: AlertId) -> AlertDetail:
    """Give an alert, with its evidence, its history and its messages."""
    found = alert_view(scope, _stored(scope, alert_id))
    ended = min(stamp(found.resolved_at) + _MARGIN, scope.now) if found.resolved_at else scope.now
    first, last = stamp(found.fired_at) - _MARGIN, max(ended, stamp(found.history[-1].at))
    period = Period(scope.calendar.hour(first), scope.calendar.hour(last) + HOUR)
    roots = [scope.number(event) for event in found.event_ids[:_MOST_EVENTS]]
    root, overview = next(iter(roots), None), scope.overview
    hours = overview.event_hours([root], period)[root] if root else overview.hours(period)
    return AlertDetail(
        **dict(found),
        trend=close_trend(scope, hours, period, root),
        events=event_rows(scope, roots, period),
    )


@action(router, "/alerts/{alert_id}/acknowledge")
def acknowledge(scope: Scope, alert_id: AlertId, body: Acknowledgement) -> AlertView:
    """Acknowledge an alert.

    Mere growth is no longer sent; a graver turn and the end still are.
    """
    answers.acknowledge(scope.connection, _stored(scope, alert_id).alert.id, body.undo)
    return alert_view(scope, _stored(scope, alert_id))


@action(router, "/alerts/{alert_id}/mute")
def mute(scope: Scope, alert_id: AlertId, body: Muting) -> AlertView:
    """Mute an alert.

    Only a turn to critical and the end are still sent.
    """
    answers.mute(scope.connection, _stored(scope, alert_id).alert.id, body.hours, body.undo)
    return alert_view(scope, _stored(scope, alert_id))


def _stored(scope: Scope, alert_id: str) -> StoredAlert:
    if stored := scope.queries.alerts(scope.watch_id).get(alert_id):
        return stored
    raise Problem(404, "alerts.unknown", id=alert_id)
