"""Alerts, with what became of their messages."""

from collections.abc import Iterator

from msgspec.structs import replace

from stream_app.alerts.public import FIELDS, public
from stream_app.exports.request import Export, Request, Values


def _alerts(request: Request) -> Iterator[Values]:
    queries = request.queries
    for watch, number in request.watches():
        for stored in queries.alerts(number).all():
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
            yield *record.values(), deliveries


ALERTS = Export((*FIELDS, "deliveries"), _alerts)
