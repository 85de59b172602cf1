"""What the agents do when a batch cannot be made safe."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from aiokafka.errors import KafkaConnectionError
from faust.exceptions import ProducerSendError

from stream_app.monitoring.pulse import Pulse
from stream_app.pipeline.records import unpack
from stream_app.runtime.agents import agent, enrich_handler
from stream_app.settings import KafkaSettings

MESSAGE = SimpleNamespace(
    topic="posts", partition=0, offset=7, timestamp=1.0, headers=None, value=b"{oops"
)


def test_a_passing_broker_error_is_retried_in_place(enrich):
    attempts = []

    async def send_and_wait(topic, key, value, *_):
        attempts.append(value)
        if len(attempts) == 1:
            raise ProducerSendError from KafkaConnectionError()

    enricher = SimpleNamespace(enrich=lambda records: enrich([record.raw for record in records]))

    async def handled(handle):
        await handle([MESSAGE])

    producer = SimpleNamespace(send_and_wait=send_and_wait)
    with ThreadPoolExecutor(1) as pool:
        handle = enrich_handler(
            enricher, pool, producer, KafkaSettings(posts_topic="posts"), Pulse()
        )
        asyncio.run(handled(handle))
    assert [unpack(value).rejects[0].cause for value in attempts] == ["bad_json", "bad_json"]


def test_after_a_failure_nothing_more_is_acknowledged_and_no_exception_reaches_faust():
    acknowledged, failures = [], []

    class Stream:
        async def noack_take(self, most, within):
            for number in range(3):
                yield [SimpleNamespace(message=number)]

        async def ack(self, event):
            acknowledged.append(event.message)

    async def handle(messages):
        if messages == [1]:
            raise RuntimeError("broken")

    async def run():
        task = asyncio.create_task(agent(handle, 1, 0.1, failures.append)(Stream()))
        await asyncio.wait([task], timeout=0.05)
        return task.done()

    assert not asyncio.run(run())
    assert (acknowledged, [str(error) for error in failures]) == ([0], ["broken"])
