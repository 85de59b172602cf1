"""Messages on their way to channels, and whose turn it is to send them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec
from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from stream_app.delivery.message import Detail, Message
from stream_app.pipeline.windows import milliseconds
from stream_app.store.bulk import VALUES, matching, parameter, upsert
from stream_app.store.schema import channels, outbox, standing_alerts

Transaction = Connection
"""For callers outside the store, which only pass it on."""

State = Literal["waiting", "delivered", "given-up", "dropped"]

_WAITING = outbox.c.state == "waiting"
_NUMBERS_A_QUERY = 2000
_decode = msgspec.json.Decoder(Message).decode


@dataclass(frozen=True)
class Entry:
    """`parcel` names the request in which it may have arrived already."""

    number: int
    queued_at: int
    attempts: int
    parcel: str | None
    detail: Detail
    message: Message

    @property
    def subject(self) -> str:
        return self.message.subject

    @property
    def critical(self) -> bool:
        return self.message.severity == "critical"


@dataclass(frozen=True)
class History:
    """The alerts that a channel was told of, and the severities that were ever tried on it."""

    told: set[str]
    severities: dict[str, set[str]]


@dataclass(frozen=True)
class Turn:
    """Nobody sends before `free_at`: it is the lease, the rate limit and the back-off in one."""

    number: int = 0
    leased: bool = False
    free_at: int = 0
    refresh_at: int = 0
    failures: int = 0
    gone: str | None = None
    """A short hash of the URL that answered 410."""


@dataclass(frozen=True)
class ChannelState:
    """`failures` counts those since the last success; `last_error` outlives them."""

    waiting: int = 0
    oldest_waiting: datetime | None = None
    delivered: int = 0
    given_up: int = 0
    failures: int = 0
    stopped: bool = False
    last_error: str | None = None
    last_error_at: datetime | None = None


@dataclass(frozen=True)
class Delivery:
    """What became of one message on one channel."""

    id: str
    status: str
    state: State
    attempts: int
    error: str | None
    finished_at: datetime | None


class Outbox:
    """One channel's part of the outbox, through one open transaction."""

    def __init__(self, connection: Connection, channel: str) -> None:
        self._connection, self._channel = connection, channel
        self._ours = outbox.c.channel == channel
        self._our_row = channels.c.name == channel

    def add(self, message: Message, now: int) -> None:
        row = {
            "channel": self._channel,
            "id": message.id,
            "subject": message.subject,
            "status": message.status,
            "severity": message.severity,
            "state": "waiting",
            "at": milliseconds(message.at),
            "queued_at": now,
            "attempts": 0,
            "detail": int(Detail.FULL),
            "message": msgspec.json.encode(message).decode(),
        }
        upsert(self._connection, outbox, [tuple(row.values())], columns=tuple(row))

    def first_news(self, alert: str) -> int | None:
        """Give the event time of an alert's first message that went, or may yet go, here."""
        about = select(outbox.c.at, outbox.c.state).where(self._ours, outbox.c.subject == alert)
        rows = self._connection.execute(about)
        return min((at for at, state in rows if state in ("waiting", "delivered")), default=None)

    def has_waiting(self, only_critical: bool) -> bool:
        query = select(outbox.c.number).where(self._ours, _WAITING).limit(1)
        if only_critical:
            query = query.where(outbox.c.severity == "critical")
        return self._connection.scalar(query) is not None

    def waiting(self, queued_before: int | None = None) -> list[Entry]:
        older = [] if queued_before is None else [outbox.c.queued_at < queued_before]
        return self._entries(self._ours, _WAITING, *older)

    def still_waiting(self, entries: Sequence[Entry]) -> bool:
        return len(self._waiting_among(entries)) == len(entries)

    def history(self, entries: Sequence[Entry]) -> History:
        history, subjects = History(set(), {}), list({entry.subject for entry in entries})
        for row in matching(self._connection, _TRIED.where(self._ours), subjects):
            history.severities.setdefault(row.subject, set()).add(row.severity)
            if row.state == "delivered":
                history.told.add(row.subject)
        return history

    def turn(self) -> Turn:
        row = self._connection.execute(_TURN.where(self._our_row)).first()
        return Turn(*row) if row else Turn()

    def pass_turn(self, turn: Turn) -> Turn | None:
        """Store `turn` under the next number. None means that another process got there first."""
        self._ensure_row()
        following = replace(turn, number=turn.number + 1)
        change = update(channels).where(self._our_row, channels.c.number == turn.number)
        return following if self._connection.execute(change, asdict(following)).rowcount else None

    def seal(self, entries: Sequence[Entry], parcel: str) -> None:
        self._change(entries, parcel=parcel, attempts=outbox.c.attempts + 1)

    def unseal(self, entries: Sequence[Entry]) -> None:
        self._change(entries, parcel=None)

    def reduce(self, entries: Sequence[Entry], detail: Detail) -> None:
        self._change(entries, detail=int(detail))

    def note_error(self, entries: Sequence[Entry], error: str, now: int) -> None:
        self._change(entries, error=error)
        self._change_channel(last_error=error, last_error_at=now)

    def finish(self, entries: Sequence[Entry], state: State, now: int) -> int:
        """End entries and count them. One that was muted on its way has still been delivered."""
        if not entries:
            return 0
        self._ensure_row()
        unfinished = outbox.c.state != state if state == "delivered" else _WAITING
        count = self._change(entries, unfinished, state=state, finished_at=now)
        if state != "dropped":
            tally = channels.c[state.replace("-", "_")]
            self._change_channel(**{tally.name: tally + count})
        for entry in entries:
            if entry.message.status == "resolved":
                self._connection.execute(_END, {"c": self._channel, "s": entry.subject})
        return count

    def stand(self, entries: Sequence[Entry]) -> None:
        """Keep each alert's latest entry to be sent again, until it is resolved or muted."""
        unmuted = self._waiting_among(entries)
        latest = {
            entry.subject: entry.number
            for entry in sorted(entries, key=lambda entry: entry.number)
            if entry.message.kind == "alert" and entry.number in unmuted
        }
        rows = [(self._channel, subject, number) for subject, number in latest.items()]
        upsert(self._connection, standing_alerts, rows, "replace")

    def standing(self) -> list[Entry]:
        numbers = select(standing_alerts.c.entry).where(standing_alerts.c.channel == self._channel)
        return self._entries(outbox.c.number.in_(numbers))

    def _entries(self, *conditions: ColumnElement[bool]) -> list[Entry]:
        return [
            Entry(number, queued_at, attempts, parcel, Detail(detail), _decode(message))
            for number, queued_at, attempts, parcel, detail, message in self._connection.execute(
                _ENTRIES.where(*conditions)
            )
        ]

    def _waiting_among(self, entries: Sequence[Entry]) -> set[int]:
        rows = matching(self._connection, _STATES, [entry.number for entry in entries])
        return {row.number for row in rows if row.state == "waiting"}

    def _change(self, entries: Sequence[Entry], *only: ColumnElement[bool], **values: Any) -> int:
        change = update(outbox).where(outbox.c.number.in_(VALUES), *only).values(values)
        numbers, step = sorted(entry.number for entry in entries), _NUMBERS_A_QUERY
        return sum(
            self._connection.execute(change, {"values": numbers[start : start + step]}).rowcount
            for start in range(0, len(numbers), step)
        )

    def _change_channel(self, **values: Any) -> None:
        self._connection.execute(update(channels).where(self._our_row).values(values))

    def _ensure_row(self) -> None:
        row = {"name": self._channel, "delivered": 0, "given_up": 0} | asdict(Turn())
        upsert(self._connection, channels, [tuple(row.values())], columns=tuple(row))


def cancel(connection: Connection, alert_id: str) -> None:
    """Drop a muted alert's undelivered news, and stop keeping it alive in Alertmanager.

    Its resolution still goes to the channels that were told of it.
    """
    news = outbox.c.subject == alert_id, _WAITING, outbox.c.status != "resolved"
    connection.execute(update(outbox).where(*news).values(state="dropped"))
    let_lapse(connection, alert_id)


def let_lapse(connection: Connection, alert_id: str) -> None:
    connection.execute(delete(standing_alerts).where(standing_alerts.c.subject == alert_id))


def channel_states(connection: Connection) -> dict[str, ChannelState]:
    """Give the state of each channel that has ever had a message. No finished row is read."""
    states = {
        row.name: ChannelState(
            delivered=row.delivered,
            given_up=row.given_up,
            failures=row.failures,
            stopped=row.gone is not None,
            last_error=row.last_error,
            last_error_at=_moment(row.last_error_at),
        )
        for row in connection.execute(select(channels))
    }
    for name, count, oldest in connection.execute(_BACKLOGS):
        known = states.get(name, ChannelState())
        states[name] = replace(known, waiting=count, oldest_waiting=_moment(oldest))
    return dict(sorted(states.items()))


def alert_deliveries(connection: Connection, alert_id: str) -> dict[str, list[Delivery]]:
    """Give an alert's messages by channel, oldest first."""
    found: dict[str, list[Delivery]] = {}
    for row in connection.execute(_DELIVERIES.where(outbox.c.subject == alert_id)):
        ended = _moment(row.finished_at)
        delivery = Delivery(row.id, row.status, row.state, row.attempts, row.error, ended)
        found.setdefault(row.channel, []).append(delivery)
    return found


def _moment(stamp: int | None) -> datetime | None:
    return None if stamp is None else datetime.fromtimestamp(stamp / 1000, UTC)


_TURN = select(*(channels.c[field.name] for field in fields(Turn)))
_ENTRIES = select(*(outbox.c[field.name] for field in fields(Entry))).order_by(outbox.c.number)
_STATES = select(outbox.c.number, outbox.c.state).where(outbox.c.number.in_(VALUES))
_TRIED = select(outbox.c.subject, outbox.c.severity, outbox.c.state).where(
    outbox.c.subject.in_(VALUES), outbox.c.attempts > 0
)
_END = delete(standing_alerts).where(
    standing_alerts.c.channel == parameter("c"), standing_alerts.c.subject == parameter("s")
)
_BACKLOGS = (
    select(outbox.c.channel, func.count(), func.min(outbox.c.queued_at))
    .where(_WAITING)
    .group_by(outbox.c.channel)
)
_DELIVERIES = select(
    *outbox.c["channel", "id", "status", "state", "attempts", "error", "finished_at"]
).order_by(outbox.c.number)
