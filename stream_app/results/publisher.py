"""The thread that moves queued results to Kafka, at least once."""

import logging
import time
from collections import defaultdict
from contextlib import suppress
from math import inf
from threading import Event, Thread
from typing import Self

from msgspec import msgpack

from stream_app.errors import ServiceError
from stream_app.monitoring.pulse import Pulse
from stream_app.results.events import EventRounds
from stream_app.results.lease import Lease
from stream_app.results.messages import Message
from stream_app.results.options import KINDS, Kind
from stream_app.results.sender import Sender
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.results import ROWS_AT_ONCE, ResultQueue

log = logging.getLogger("windvane")

_POLL_SECONDS = 0.4
_BYTES_AT_ONCE = 2 << 20
_LONGEST_REST = 10.0
_DRAIN_SECONDS = 2.0
_STOP_SECONDS = 4.0

_decode = msgpack.Decoder(list[Message]).decode


class _RefusedError(ServiceError):
    """Kafka did not confirm some results."""


class ResultPublisher:
    """Any number may run on one store. What fails is logged and tried again, and holds up no post.

    On leaving, it sends what it can in two seconds. The rest stays queued.
    """

    def __init__(self, store: Store, settings: Settings, pulse: Pulse) -> None:
        self._store, self._topics, self._pulse = store, settings.results.topics(), pulse
        self._lease, self._sender = Lease(store), Sender(settings.kafka)
        self._rounds = EventRounds(settings)
        self._rests: dict[Kind, tuple[float, float]] = {}
        """For each kind that Kafka last refused, its pause and when that ends."""
        self._stopping, self._deadline = Event(), inf
        self._thread = Thread(target=self._run, name="results", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._deadline = time.monotonic() + _DRAIN_SECONDS
        self._stopping.set()
        self._thread.join(_STOP_SECONDS)  # it may be waiting for the database

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._stopping.wait(self._attempt())
        while time.monotonic() < self._deadline and not self._attempt():
            pass
        with suppress(ServiceError):
            self._lease.release()
        self._sender.close()

    def _attempt(self) -> float:
        """Give the seconds to wait before the next."""
        try:
            return 0.0 if self._step() else _POLL_SECONDS
        except ServiceError as error:
            log.warning("Results will be sent again: %s", error)
            pause = _POLL_SECONDS if isinstance(error, _RefusedError) else 2.0
        except Exception:
            log.exception("Results could not be sent, and will be tried again.")
            pause = _LONGEST_REST
        self._rounds.abandon()
        with suppress(ServiceError):
            self._lease.release()  # another worker may have better luck
        return pause

    def _step(self) -> bool:
        """Send the oldest results, and say whether more are ready."""
        now = time.monotonic()
        kinds = [kind for kind in KINDS if self._rests.get(kind, (0, 0))[1] <= now]
        with self._store.read() as connection:
            queue = ResultQueue(connection)
            mark = queue.lease() if queue.waiting(kinds) else None
        if mark is None:
            self._lease.idle()
        if mark is None or not self._lease.hold(mark):
            self._rounds.abandon()
            if len(kinds) == len(KINDS):
                self._pulse.idle("results")
            return False
        messages, numbers, more = self._gather(kinds)
        self._send(messages, numbers)
        if numbers["events"]:  # before the next round can read them again
            self._lease.renew()
        return more

    def _gather(
        self, kinds: list[Kind]
    ) -> tuple[dict[Kind, list[Message]], dict[Kind, list[int]], bool]:
        """Give messages, the rows that they settle, and whether more are ready."""
        messages: dict[Kind, list[Message]] = defaultdict(list)
        numbers: dict[Kind, list[int]] = defaultdict(list)
        in_rounds = "events" in kinds and "events" in self._topics
        whole = [kind for kind in kinds if kind != "events" or not in_rounds]
        with self._store.read() as connection:
            rows = ResultQueue(connection).oldest(whole, self._lease.confirmed, _BYTES_AT_ONCE)
            if in_rounds and (self._rounds.due or self._stopping.is_set()):
                messages["events"], numbers["events"] = self._rounds.next_slice(connection)
        for number, kind, body in rows:
            numbers[kind].append(number)
            if kind in self._topics:  # else it has been turned off since, and the row just goes
                messages[kind] += _decode(body)
        full = len(rows) >= ROWS_AT_ONCE or sum(len(row.body) for row in rows) >= _BYTES_AT_ONCE
        return messages, numbers, full or self._rounds.under_way

    def _send(self, messages: dict[Kind, list[Message]], numbers: dict[Kind, list[int]]) -> None:
        topics: dict[str, list[Message]] = defaultdict(list)
        for kind, own in messages.items():
            if own:
                topics[self._topics[kind]] += own
        if not topics:
            self._settle(messages, numbers, {})
            return
        with self._pulse.working("results", sum(map(len, topics.values()))):
            causes = self._sender.send(topics, self._patient)
            self._settle(messages, numbers, causes)
            if causes:
                topic = min(causes)
                raise _RefusedError(f"Kafka did not take those for {topic} ({causes[topic]}).")

    def _settle(
        self,
        messages: dict[Kind, list[Message]],
        numbers: dict[Kind, list[int]],
        causes: dict[str, str],
    ) -> None:
        """Rest each kind that was refused, so that one bad topic does not stop the others."""
        for kind in messages.keys() | numbers.keys():
            if self._topics.get(kind) in causes:
                pause = min(2 * self._rests.get(kind, (_POLL_SECONDS, 0))[0], _LONGEST_REST)
                self._rests[kind] = pause, time.monotonic() + pause
            else:
                self._rests.pop(kind, None)
                self._lease.confirmed.update(numbers[kind])

    def _patient(self) -> bool:
        return self._lease.seconds_left() > 1 and time.monotonic() < self._deadline
