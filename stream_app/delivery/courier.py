"""Serve one channel: take its turn, send one parcel, and record what came of it."""

import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from threading import Event

from stream_app.delivery.channel import Channel
from stream_app.delivery.message import Detail, Parcel
from stream_app.delivery.planning import Backlog
from stream_app.delivery.sending import send, service_for
from stream_app.delivery.services.contract import Outcome
from stream_app.errors import PassingError
from stream_app.store.database import Store
from stream_app.store.outbox import Entry, Outbox, Turn

log = logging.getLogger("windvane")


@dataclass(frozen=True)
class Pace:
    """In seconds. A lease outlasts a request, so that only a dead owner loses it."""

    request: float = 10
    lease: float = 15
    first_retry: float = 1
    longest_retry: float = 60
    refresh: float = 60
    give_up: float = 3 * 86_400
    clock: Callable[[], float] = time.time


@dataclass(frozen=True)
class _Errand:
    """With no entries, it reminds the service of the alerts that are still firing."""

    parcel: Parcel
    entries: Sequence[Entry] = ()


class Courier:
    """Any number may serve one channel, in any processes: the store gives them turns."""

    def __init__(
        self, store: Store, channel: Channel, zone: tzinfo, pace: Pace | None = None
    ) -> None:
        self.name, self.abandon = channel.name, Event()
        self._store, self._channel, self._zone, self._pace = store, channel, zone, pace or Pace()
        self._service = service_for(channel)
        self._address = hashlib.sha256(self._service.url.encode()).hexdigest()[:8]

    def step(self, hurried: bool = False) -> bool:
        """Do the next thing, and say whether there was one. An idle step writes nothing."""
        with self._store.read() as connection:
            outbox = Outbox(connection, self.name)
            turn = outbox.turn()
            if turn.free_at > self._now():
                return False
            backlog = self._backlog(outbox, hurried)
            stopped = turn.gone == self._address
            reminder = None if stopped else self._reminder(outbox, turn)
        if stopped:
            return bool(backlog.entries) and self._give_up_all()
        if needless := backlog.needless():
            with self._store.write() as connection:
                Outbox(connection, self.name).finish(needless, "dropped", self._now())
            return True
        errand = reminder or (_Errand(*chosen) if (chosen := backlog.next()) else None)
        return errand is not None and self._run(errand, turn)

    def is_busy(self, seconds: float) -> bool:
        """Say whether waiting that long could see a message off."""
        with self._store.read() as connection:
            outbox = Outbox(connection, self.name)
            turn = outbox.turn()
            soon = turn.leased or turn.free_at <= self._now(seconds)
            return soon and outbox.has_waiting(only_critical=self._is_quiet())

    def _backlog(self, outbox: Outbox, hurried: bool) -> Backlog:
        quiet = self._is_quiet()
        entries = outbox.waiting() if outbox.has_waiting(only_critical=quiet) else []
        return Backlog(entries, outbox.history(entries), self._service, self._now(), quiet, hurried)

    def _reminder(self, outbox: Outbox, turn: Turn) -> _Errand | None:
        if not self._service.forgets or turn.refresh_at > self._now():
            return None
        if not (firing := outbox.standing()):
            return None
        detail = min(entry.detail for entry in firing)
        return _Errand(Parcel("refresh", tuple(entry.message for entry in firing), detail))

    def _run(self, errand: _Errand, seen: Turn) -> bool:
        if (turn := self._claim(errand, seen)) is None:
            return False
        outcome = send(self._service, errand.parcel, self._pace.request, self.abandon)
        if not outcome.delivered:
            log.warning("The channel `%s` did not take a message: %s.", self.name, outcome.error)
        while True:  # to forget a delivery would be to repeat it
            try:
                self._record(errand, turn, outcome)
            except PassingError:
                if self.abandon.wait(self._pace.first_retry):
                    raise
            else:
                return True

    def _claim(self, errand: _Errand, seen: Turn) -> Turn | None:
        """Lease the channel, unless another courier or a mute came after the plan was made."""
        with self._store.write() as connection:
            outbox = Outbox(connection, self.name)
            if not outbox.still_waiting(errand.entries):
                return None
            turn = outbox.pass_turn(replace(seen, leased=True, free_at=self._now(self._pace.lease)))
            if turn:
                outbox.seal(errand.entries, errand.parcel.id)
            return turn

    def _record(self, errand: _Errand, turn: Turn, outcome: Outcome) -> None:
        with self._store.write() as connection:
            outbox = Outbox(connection, self.name)
            owned = outbox.pass_turn(self._after(turn, errand, outcome)) is not None
            if outcome.delivered:
                if self._service.forgets:
                    outbox.stand(errand.entries)
                outbox.finish(errand.entries, "delivered", self._now())
            elif owned:
                self._record_failure(outbox, errand, outcome)

    def _record_failure(self, outbox: Outbox, errand: _Errand, outcome: Outcome) -> None:
        parcel, now, lost = errand.parcel, self._now(), 0
        outbox.note_error(errand.entries, outcome.error or "", now)
        if outcome.verdict == "refused" and parcel.detail == Detail.NONE:
            lost = outbox.finish(errand.entries, "given-up", now)
        elif outcome.verdict == "refused":
            outbox.reduce(errand.entries, Detail(parcel.detail - 1))
        elif outcome.verdict == "failed" and not parcel.is_digest:
            outbox.unseal(errand.entries)  # it did not arrive, so it may yet join a digest
        expired = outbox.waiting(queued_before=self._now(-self._pace.give_up))
        self._mourn(lost + outbox.finish(expired, "given-up", now))

    def _after(self, turn: Turn, errand: _Errand, outcome: Outcome) -> Turn:
        pace, reminded = self._pace, not errand.entries
        answered = outcome.delivered or (outcome.verdict == "refused" and not reminded)
        failures = 0 if answered or outcome.verdict == "gone" else turn.failures + 1
        retry = min(pace.first_retry * 2 ** min(failures - 1, 30), pace.longest_retry)
        pause = max(self._service.gap, outcome.wait, retry if failures else 0)
        refresh_at = turn.refresh_at or self._now(pace.refresh)
        if reminded:  # after a failure it comes just behind any news, which it must not starve
            refresh_at = self._now(pace.refresh if outcome.delivered else pause + pace.first_retry)
        gone = self._address if outcome.verdict == "gone" else None
        return Turn(turn.number, False, self._now(pause), refresh_at, failures, gone)

    def _give_up_all(self) -> bool:
        with self._store.write() as connection:
            outbox = Outbox(connection, self.name)
            self._mourn(outbox.finish(outbox.waiting(), "given-up", self._now()))
        return True

    def _mourn(self, count: int) -> None:
        if count:
            log.error("The channel `%s` has given up on %d of its messages.", self.name, count)

    def _is_quiet(self) -> bool:
        return self._channel.is_quiet(datetime.fromtimestamp(self._pace.clock(), self._zone))

    def _now(self, later: float = 0) -> int:
        return round((self._pace.clock() + later) * 1000)
