"""The two Faust agents.

Faust acknowledges a message even when its agent raises, and skips messages when it restarts one.
So these agents acknowledge by hand, after the work is safe, and let no exception out.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from hashlib import blake2b
from typing import Any

from aiokafka.errors import KafkaError, KafkaTimeoutError
from faust.exceptions import ProducerSendError

from producers.lines import Record
from producers.publisher import PLACE_HEADER, mode_of
from stream_app.errors import PassingError, StaleOwnerError
from stream_app.monitoring.pulse import Pulse
from stream_app.pipeline.enrich import BATCH, Enricher
from stream_app.pipeline.records import Counts, EnrichedBatch, Reject, pack, unpack
from stream_app.pipeline.track import Tracker
from stream_app.runtime.patience import Patience
from stream_app.settings import KafkaSettings

Handler = Callable[[Sequence[Any]], Awaitable[None]]
"""May start on a list of Kafka messages at once. Awaiting it makes them safe, or raises."""

_ARRIVAL_HEADER = "windvane-arrived"
_LANES_A_TOPIC = 100_000


def agent(
    handle: Handler, most: int, within: float, fail: Callable[[Exception], None]
) -> Callable[[Any], Awaitable[None]]:
    """Give an agent that gathers up to `most` messages `within` so many seconds, and handles them.

    It reads on while up to `most` are unfinished, and finishes them in order. A failure ends the
    worker, and nothing after it is acknowledged.
    """

    async def finish(stream: Any, events: Sequence[Any], before: Awaitable[None] | None) -> None:
        try:
            work = handle([event.message for event in events])
            if before:
                await before
            await work
            for event in events:
                await stream.ack(event)
        except Exception as error:  # noqa: BLE001 - the worker ends, and reports it
            fail(error)
            await asyncio.Future()

    async def consume(stream: Any) -> None:
        unfinished = deque[tuple[asyncio.Task[None], int]]()
        try:
            async for events in stream.noack_take(most, within=within):
                before = unfinished[-1][0] if unfinished else None
                unfinished.append(
                    (asyncio.create_task(finish(stream, events, before)), len(events))
                )
                while unfinished and (
                    unfinished[0][0].done() or sum(count for _, count in unfinished) > most
                ):
                    await asyncio.shield(unfinished.popleft()[0])
        except Exception as error:  # noqa: BLE001 - as above
            fail(error)
            await asyncio.Future()

    return consume


def enrich_handler(
    enricher: Enricher, pool: Executor, producer: Any, kafka: KafkaSettings, pulse: Pulse
) -> Handler:
    """Enrich on the pool, and publish the batches in order, keyed by watch."""
    lanes = {topic: place * _LANES_A_TOPIC for place, topic in enumerate(kafka.inputs)}

    async def publish(watch: str, message: bytes, arrived: float) -> None:
        headers = [(_ARRIVAL_HEADER, b"%d" % (arrived * 1000))]
        try:
            await producer.send_and_wait(
                kafka.enriched_topic, watch.encode(), message, None, None, headers
            )
        except ProducerSendError as error:  # Faust's wrapper hides whether it is a passing one
            raise error.__cause__ or error from None

    async def send(parts: Sequence[Awaitable[list[EnrichedBatch]]], posts: int, at: float) -> None:
        with pulse.working("enrich", posts):
            for part in parts:
                for batch in await part:
                    for message in pack(batch):
                        await _patiently(partial(publish, batch.watch, message, at))

    def handle(messages: Sequence[Any]) -> Awaitable[None]:
        records = [_record(message, lanes[message.topic]) for message in messages]
        loop, arrived = asyncio.get_running_loop(), min(m.timestamp or 0 for m in messages)
        parts = [
            loop.run_in_executor(pool, enricher.enrich, records[start : start + BATCH])
            for start in range(0, len(records), BATCH)
        ]
        return send(parts, len(records), arrived)

    return handle


def track_handler(
    tracker: Tracker,
    thread: Executor,
    watch: str,
    pulse: Pulse,
    committed: Callable[[Counts], None],
) -> Handler:
    """Store the batches in one transaction. What is no batch is a reject, counted under `watch`."""

    def track(batches: Sequence[EnrichedBatch]) -> Counts:
        with pulse.working("track", sum(len(batch.entries) for batch in batches)):
            return tracker.track(batches)

    async def handle(messages: Sequence[Any]) -> None:
        batches, loop = [_batch(message, watch) for message in messages], asyncio.get_running_loop()
        counts = await _patiently(lambda: loop.run_in_executor(thread, track, batches))
        pulse.committed(counts, _delay(messages[0]))
        committed(counts)

    return handle


async def _patiently[Result](attempt: Callable[[], Awaitable[Result]]) -> Result:
    """Retry in place for as long as the error is a passing one."""
    patience = Patience()
    while True:
        try:
            return await attempt()
        # A stale owner rereads the watch, and then drops what the other one stored as repeats.
        except (PassingError, StaleOwnerError, KafkaError) as error:
            if isinstance(error, KafkaError) and not is_passing(error):
                raise
            await asyncio.sleep(patience.after(error))


def is_passing(error: KafkaError) -> bool:
    return bool(error.retriable) or isinstance(error, KafkaTimeoutError)


def _delay(message: Any) -> float | None:
    stamp = dict(message.headers or ()).get(_ARRIVAL_HEADER) or b""
    return time.time() - int(stamp) / 1000 if stamp.isdigit() and len(stamp) == 13 else None


def _record(message: Any, first_lane: int) -> Record:
    headers = dict(message.headers or ())
    place = (headers.get(PLACE_HEADER) or b"")[:1000].decode(errors="replace").replace("\0", "")
    lane = first_lane + message.partition
    return Record(place or _place(message), message.value, lane, mode_of(headers))


def _batch(message: Any, watch: str) -> EnrichedBatch:
    try:
        return unpack(message.value or b"")
    except ValueError as error:
        key = blake2b(_place(message).encode(), digest_size=12).digest()
        reject = Reject(key, _place(message), "bad_batch", str(error), None, None)
        return EnrichedBatch(watch, model="", dimensions=0, key_fingerprint="", rejects=(reject,))


def _place(message: Any) -> str:
    return f"{message.topic}:{message.partition}:{message.offset}"
