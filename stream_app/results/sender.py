"""Send messages to Kafka, and wait for every in-sync replica.

This uses aiokafka, which builds and checksums a batch in C. kafka-python does so in Python.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from zlib import crc32

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError, RecordListTooLargeError

from producers.broker import Broker
from stream_app.pipeline.windows import wall_time
from stream_app.results.messages import Message, stub

log = logging.getLogger("windvane")

_LARGEST_MESSAGE = 950_000  # under Kafka's default limit
_BATCH_BYTES = 1 << 19
_REQUEST_MS = 5000
_CLOSE_SECONDS = 0.3


class Sender:
    """For one thread. It connects at its first use, and again after `close`."""

    def __init__(self, broker: Broker) -> None:
        self._options = broker.client_options()
        del self._options["api_version"]  # aiokafka asks the broker
        self._runner = asyncio.Runner()
        self._producer: Any = None

    def send(
        self, topics: Mapping[str, Sequence[Message]], patient: Callable[[], bool]
    ) -> dict[str, str]:
        """Wait for as long as `patient` says. Give the cause for each topic that was not confirmed.

        Some of such a topic's messages may have arrived, but none ahead of an earlier one.
        """
        causes = self._runner.run(self._send(topics, patient)) if topics else {}
        if causes:
            self.close()  # or the client would go on trying, after the lease has gone
        return causes

    def close(self) -> None:
        if self._producer:
            self._runner.run(self._disconnect())
        self._runner.close()
        self._runner, self._producer = asyncio.Runner(), None

    async def _send(
        self, topics: Mapping[str, Sequence[Message]], patient: Callable[[], bool]
    ) -> dict[str, str]:
        connected = asyncio.create_task(self._connect())
        tasks = {
            topic: asyncio.create_task(self._to_topic(connected, topic, messages))
            for topic, messages in topics.items()
        }
        while patient() and not all(task.done() for task in tasks.values()):
            await asyncio.wait(tasks.values(), timeout=0.1)
        causes = {}
        for topic, task in tasks.items():
            if task.cancel():
                causes[topic] = "no answer"
            elif isinstance(error := task.exception(), KafkaError | OSError):
                causes[topic] = str(error) or type(error).__name__
            elif error:
                raise error
        return causes

    async def _connect(self) -> None:
        if self._producer is None:
            self._producer = AIOKafkaProducer(
                **self._options,
                acks="all",
                max_batch_size=_BATCH_BYTES,
                request_timeout_ms=_REQUEST_MS,
            )
            await self._producer.start()

    async def _disconnect(self) -> None:
        self._runner.get_loop().set_exception_handler(lambda *_: None)  # failures nobody awaits
        for step in (self._producer.stop, self._producer.client.close):
            with suppress(KafkaError, OSError):
                await asyncio.wait_for(step(), _CLOSE_SECONDS)

    async def _to_topic(
        self, connected: asyncio.Task[None], topic: str, messages: Sequence[Message]
    ) -> None:
        await connected
        count, shares = len(await self._producer.partitions_for(topic)), defaultdict(list)
        for one in messages:
            fits = len(one.key) + len(one.value) <= _LARGEST_MESSAGE
            shares[crc32(one.key) % count].append(one if fits else _shortened(one))
        await asyncio.gather(*(self._to_partition(topic, *share) for share in shares.items()))

    async def _to_partition(self, topic: str, partition: int, messages: list[Message]) -> None:
        """Send one batch at a time, so that a failure cannot reorder them."""
        most, now = len(messages), wall_time()
        while messages:
            batch = self._producer.create_batch()
            for one in messages[:most]:
                if batch.append(timestamp=now, key=one.key, value=one.value) is None:
                    break
            count = batch.record_count()
            try:
                await (await self._producer.send_batch(batch, topic, partition=partition))
            except MessageSizeTooLargeError, RecordListTooLargeError:  # the topic's own limit
                if count > 1:
                    most = count // 2
                elif stub(messages[0]) != messages[0]:
                    messages[0] = _shortened(messages[0])
                else:
                    raise
            else:
                del messages[:count]


def _shortened(whole: Message) -> Message:
    log.warning("A result of %d bytes is too large for Kafka; a stub goes.", len(whole.value))
    return stub(whole)
