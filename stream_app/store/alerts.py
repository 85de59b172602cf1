"""Alerts, what users have said of them, and the state of the rules."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, get_args

from msgspec import json, msgpack
from sqlalchemy import Connection, and_, bindparam, delete, select, update

from models.bursts.voices import Chorus
from stream_app.alerts.record import Alert
from stream_app.alerts.state import Vigil
from stream_app.delivery.channel import Rule
from stream_app.pipeline.windows import Period
from stream_app.store.as_of import CITED, CitedPost
from stream_app.store.bulk import VALUES, matching, parameter, upsert
from stream_app.store.schema import HAS_TEXT, alerts, choruses, memberships, posts, vigils

_RAISED = ("watch", "id", "rule", "subject", "fired_at", "resolved_at", "body")
_decode_chorus = msgpack.Decoder(Chorus).decode


class StoredAlert(NamedTuple):
    """The last two are times on the wall clock, which only users set."""

    alert: Alert
    acknowledged_at: int | None = None
    muted_until: int | None = None


class Alerts:
    """One watch's, through one open transaction."""

    def __init__(self, connection: Connection, watch: int) -> None:
        self._connection, self._watch = connection, watch

    def get(self, alert: str, lock: bool = False) -> StoredAlert | None:
        query = _ALERT.with_for_update() if lock else _ALERT
        row = self._connection.execute(query, {"w": self._watch, "id": alert}).first()
        return _stored(*row) if row else None

    def open(self, rule: str) -> dict[str, Alert]:
        """Give a rule's unresolved alerts, by subject."""
        rows = self._connection.execute(_OPEN, {"w": self._watch, "rule": rule})
        return {stored.alert.subject: stored.alert for stored in (_stored(*row) for row in rows)}

    def all(self) -> Iterator[StoredAlert]:
        query = _ALERTS.order_by(alerts.c.fired_at, alerts.c.id)
        rows = self._connection.execute(query.execution_options(yield_per=200), {"w": self._watch})
        return (_stored(*row) for row in rows)

    def open_during(self, period: Period) -> list[Alert]:
        """Give those that had fired by a period's end, and had not resolved for good before it."""
        rows = self._connection.execute(_DURING, {"w": self._watch, **period._asdict()})
        return [_stored(*row).alert for row in rows]

    def save(self, alert: Alert) -> None:
        times = alert.fired_at, alert.resolved_at
        row = self._watch, alert.id, alert.rule, alert.subject, *times, json.encode(alert).decode()
        upsert(self._connection, alerts, [row], "replace", _RAISED)

    def mark(self, alert: str, **times: int | None) -> None:
        """Set `acknowledged_at` or `muted_until`."""
        change = update(alerts).where(alerts.c.watch == self._watch, alerts.c.id == alert)
        self._connection.execute(change.values(times))

    def vigil(self) -> Vigil:
        state = self._connection.scalar(_VIGIL, {"w": self._watch})
        return msgpack.decode(state, type=Vigil) if state else Vigil()

    def save_vigil(self, vigil: Vigil) -> None:
        upsert(self._connection, vigils, [(self._watch, msgpack.encode(vigil))], "replace")

    def choruses(self, events: Collection[int]) -> dict[int, Chorus]:
        rows = matching(self._connection, _CHORUSES, [*events], {"w": self._watch})
        return {event: _decode_chorus(state) for event, state in rows}

    def save_choruses(self, live: Mapping[int, Chorus], ended: Collection[int]) -> None:
        rows = [(self._watch, event, msgpack.encode(chorus)) for event, chorus in live.items()]
        upsert(self._connection, choruses, rows, "replace")
        if ended:
            self._connection.execute(_ENDED, [{"w": self._watch, "gone": e} for e in ended])

    def posts(self, numbers: Sequence[int]) -> list[CitedPost]:
        """Give the watch's posts with these numbers that still have text, in time order."""
        rows = matching(self._connection, _POSTS, [*numbers], {"w": self._watch})
        return sorted(map(CitedPost._make, rows), key=lambda post: post.key)


def watch_of(connection: Connection, alert: str) -> int | None:
    watch: int | None = connection.scalar(select(alerts.c.watch).where(alerts.c.id == alert))
    return watch


def _stored(body: str, *times: int | None) -> StoredAlert:
    return StoredAlert(json.decode(body, type=Alert), *times)


_W = parameter("w")
_ALERTS = select(*alerts.c["body", "acknowledged_at", "muted_until"]).where(alerts.c.watch == _W)
_ALERT = _ALERTS.where(alerts.c.id == bindparam("id"))
_OPEN = _ALERTS.where(alerts.c.rule == bindparam("rule"), alerts.c.resolved_at.is_(None))
_DURING = _ALERTS.where(
    alerts.c.rule.in_(get_args(Rule)),  # which lets the index pass over older ones
    alerts.c.resolved_at.is_(None) | (alerts.c.resolved_at > bindparam("start")),
    alerts.c.fired_at <= bindparam("end"),
).order_by(alerts.c.fired_at, alerts.c.id)
_VIGIL = select(vigils.c.state).where(vigils.c.watch == _W)
_CHORUSES = select(*choruses.c["event", "state"]).where(
    choruses.c.watch == _W, choruses.c.event.in_(VALUES)
)
_ENDED = delete(choruses).where(choruses.c.watch == _W, choruses.c.event == bindparam("gone"))
_POSTS = (
    select(*CITED)
    .join_from(memberships, posts, posts.c.key == memberships.c.post)
    .where(and_(memberships.c.watch == _W, memberships.c.sequence.in_(VALUES), HAS_TEXT))
)
