"""Publish records to Kafka, with kafka-python."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import tzinfo
from threading import Lock
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaError

from producers.broker import Broker
from producers.errors import InputError, RejectError
from producers.feeds.sink import Receipt, UnconfirmedError
from producers.lines import Mode, Record
from producers.post import decode_record, parse_post
from producers.topics import WAIT_MS, ensure_topics

PLACE_HEADER = "windvane-place"
REPLAY_HEADER = "windvane-replay"
_MARKS = {Mode.REPLAY: b"1", Mode.NOTIFY: b"notify"}
_FLUSH_BYTES = 4 << 20


class Publisher:
    """Sends each record as it stands, with history marked. Any thread may use it.

    The worker parses the records, so bad ones become the same rejects as in an embedded run. One
    key keeps them in order on one partition, unless they are `spread` over all.
    """

    def __init__(self, producer: Any, topic: str, zone: tzinfo, spread: bool) -> None:
        self._producer, self._topic, self._zone = producer, topic, zone
        self._key, self._lock = None if spread else b"replay", Lock()
        self.confirmed = 0
        """The records that the broker has confirmed so far."""

    def publish(self, records: Iterable[Record]) -> None:
        """Return once the broker has confirmed them all, or raise KafkaError."""
        futures: list[Any] = []
        size = 0
        try:
            for record in records:
                headers = [(PLACE_HEADER, record.place.encode(errors="replace"))]
                headers += [(REPLAY_HEADER, _MARKS[record.mode])] if record.mode in _MARKS else []
                futures.append(self._producer.send(self._topic, record.raw, self._key, headers))
                size += len(record.raw or b"") + 1000
                if size > _FLUSH_BYTES:
                    self._confirm(futures)
                    size = 0
        except InputError, KeyboardInterrupt:  # what was read before it is still sent
            self._confirm(futures)
            raise
        self._confirm(futures)

    def deliver(self, records: Iterable[Record]) -> Receipt:
        """Publish, and foretell the rejects that need no model. See `Sink`."""
        receipt = Receipt(Counter(published=0, rejected=0))
        try:
            self.publish(self._judged(records, receipt))
        except KafkaError as error:
            raise UnconfirmedError(f"Kafka did not confirm ({type(error).__name__})") from None
        return receipt

    def _judged(self, records: Iterable[Record], receipt: Receipt) -> Iterator[Record]:
        for record in records:
            try:
                parse_post(decode_record(record.raw), self._zone)
                receipt.counts["published"] += 1
            except RejectError as error:
                receipt.counts["rejected"] += 1
                receipt.refuse(record.place, error.cause, str(error))
            yield record

    def _confirm(self, futures: list[Any]) -> None:
        count = len([future.get() for future in futures])
        futures.clear()
        with self._lock:
            self.confirmed += count


def mode_of(headers: Mapping[str, bytes | None]) -> Mode:
    """Unmarked input is live. A mark with any unknown value is history."""
    if REPLAY_HEADER not in headers:
        return Mode.LIVE
    return Mode.NOTIFY if headers[REPLAY_HEADER] == _MARKS[Mode.NOTIFY] else Mode.REPLAY


@contextmanager
def publishing(
    broker: Broker, topic: str, zone: tzinfo, spread: bool = False
) -> Iterator[Publisher]:
    """Raises InputError if the broker cannot be reached, or fails to confirm a `publish`."""
    ensure_topics(broker, [topic])
    try:
        producer = KafkaProducer(
            **broker.client_options(),
            acks="all",
            compression_type="gzip",
            linger_ms=20,
            batch_size=1 << 18,
            max_in_flight_requests_per_connection=1,  # so that a retry cannot reorder
            bootstrap_timeout_ms=WAIT_MS,
        )
        try:
            yield Publisher(producer, topic, zone, spread)
        finally:
            producer.close(timeout=WAIT_MS / 1000)
    except KafkaError as error:
        raise InputError(
            f"Kafka did not take every post ({error}); run this again, as repeats are dropped."
        ) from None
