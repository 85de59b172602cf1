"""Alerts, with what became of their messages."""

from collections.abc import Iterator

from msgspec.structs import replace

from stream_app.alerts.public import FIELDS, public
from stream_app.exports.request import Export, Request, Values
from stream_app.store.alerts import StoredAlert


def _alerts(request: Request) -> Iterator[Values]:
    for watch, number in request.watches():
        for stored in request.queries.alerts(number).all():
            yield alert_values(request, watch, number, stored)


def alert_values(request: Request, watch: str, number: int, stored: StoredAlert) -> Values:
    queries = request.queries
    roots = queries.roots(number, stored.alert.events)
    events = tuple(dict.fromkeys(roots[event] for event in stored.alert.events))
    stored = stored._replace(alert=replace(stored.alert, events=events))
    deliveries = [
        {"channel": channel, "id": sent.id, "state": sent.state}
        | {"attempts": sent.attempts, "error": sent.error}
        for channel, messages in queries.deliveries(stored.alert.id).items()
        for sent in messages
    ]
    record = public(stored, watch, request.calendar, request.language, request.link)
    return *record.values(), deliveries


ALERTS = Export((*FIELDS, "deliveries"), _alerts)
