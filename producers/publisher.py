"""Publish records to Kafka, with kafka-python."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaError

from producers.broker import Broker
from producers.errors import InputError
from producers.lines import Mode, Record
from producers.topics import WAIT_MS, ensure_topics

PLACE_HEADER = "windvane-place"
REPLAY_HEADER = "windvane-replay"
_MARKS = {Mode.REPLAY: b"1", Mode.NOTIFY: b"notify"}
_FLUSH_BYTES = 4 << 20


def publish(
    records: Iterable[Record], broker: Broker, topic: str, spread: bool = False
) -> Iterator[int]:
    """Send each line as it stands, with history marked, giving the count that the broker confirmed.

    The worker parses the lines, so bad ones become the same rejects as in an embedded run. One key
    keeps them in order on one partition, unless they are `spread` over all.
    """
    ensure_topics(broker, [topic])
    with _producer(broker) as producer:
        futures: list[Any] = []
        confirmed = size = 0
        for record in records:
            headers = [(PLACE_HEADER, record.place.encode())]
            headers += [(REPLAY_HEADER, _MARKS[record.mode])] if record.mode in _MARKS else []
            futures.append(producer.send(topic, record.raw, None if spread else b"replay", headers))
            size += len(record.raw or b"") + 1000
            if size > _FLUSH_BYTES:
                confirmed, size = confirmed + _confirm(producer, futures), 0
                yield confirmed
        yield confirmed + _confirm(producer, futures)


def mode_of(headers: Mapping[str, bytes | None]) -> Mode:
    """Unmarked input is live. A mark with any unknown value is history."""
    if REPLAY_HEADER not in headers:
        return Mode.LIVE
    return Mode.NOTIFY if headers[REPLAY_HEADER] == _MARKS[Mode.NOTIFY] else Mode.REPLAY


def _confirm(producer: Any, futures: list[Any]) -> int:
    producer.flush()
    count = len([future.get() for future in futures])
    futures.clear()
    return count


@contextmanager
def _producer(broker: Broker) -> Iterator[Any]:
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
            yield producer
        finally:
            producer.close(timeout=WAIT_MS / 1000)
    except KafkaError as error:
        raise InputError(
            f"Kafka did not take every post ({error}); run this again, as repeats are dropped."
        ) from None
