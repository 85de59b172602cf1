"""A Faust app that is set up for one role, and what Faust's own settings cannot reach."""

import asyncio
from typing import Any

import faust
from aiokafka.errors import KafkaError
from faust.transport.drivers import aiokafka as driver
from mode.threads import WorkerThread

from stream_app.settings import KafkaSettings

_FETCH_WAIT_MS = 100
_ANSWER_SECONDS = 5


def faust_app(kafka: KafkaSettings, role: str, folder: str, most: int) -> Any:
    """It holds at most four times `most` messages; the rest wait on the broker."""
    app = faust.App(
        f"{kafka.group}-{role}",
        broker=[f"kafka://{address}" for address in kafka.broker.split(",")],
        broker_credentials=_credentials(kafka),
        datadir=f"{folder}/{role}",
        # Under any other serializer, one message that does not parse stalls the worker.
        key_serializer="raw",
        value_serializer="raw",
        web_enabled=False,  # it would listen on every address, with no authentication
        topic_allow_declare=False,
        topic_disable_leader=True,
        table_standby_replicas=0,  # there are no tables: state lives in SQL
        stream_recovery_delay=0,
        stream_buffer_maxsize=2 * most,
        broker_max_poll_records=most,
        broker_commit_interval=1.0,
        broker_session_timeout=kafka.session_seconds,
        broker_rebalance_timeout=kafka.session_seconds,
        broker_request_timeout=kafka.session_seconds + 30,
        broker_heartbeat_interval=min(3.0, kafka.session_seconds / 6),
        consumer_auto_offset_reset="earliest",
        consumer_max_fetch_size=1 << 18,  # of a partition, so that none runs far ahead in a backlog
        producer_acks=-1,
        producer_request_timeout=kafka.session_seconds + 30,
    )
    app.transport = _Transport(app.conf.broker_consumer, app)
    return app


async def backlog(app: Any) -> int | None:
    """Count the messages of the app's partitions that are unread or unacknowledged.

    None means that the broker does not answer, or that the app is not in its group.
    """
    thread = app.consumer._thread
    if app.rebalancing or not app.consumer_generation_id:
        return None
    unread = asyncio.run_coroutine_threadsafe(thread.unread(), thread.thread_loop)
    try:
        count = await asyncio.wait_for(asyncio.wrap_future(unread), _ANSWER_SECONDS)
    except KafkaError, TimeoutError:
        return None
    return int(count) + len(app.consumer.unacked)


def _credentials(kafka: KafkaSettings) -> Any:
    context = kafka.ssl_context()
    if kafka.password is None:
        return context
    return faust.SASLCredentials(
        username=kafka.username,
        password=kafka.password.get_secret_value(),
        mechanism=kafka.mechanism,
        ssl_context=context,
    )


class _Thread(WorkerThread):  # type: ignore[misc]
    """One that cannot keep the process alive, when its app has crashed or its broker is away."""

    def start(self) -> None:
        self.daemon = True
        super().start()

    def stop(self) -> None:
        self.join(_ANSWER_SECONDS)


class _ConsumerThread(driver.AIOKafkaConsumerThread):  # type: ignore[misc]
    Worker = _Thread

    def _create_worker_consumer(self, transport: Any) -> Any:
        consumer = super()._create_worker_consumer(transport)
        # Faust fixes this at 1.5 s, for which a fetch of idle partitions holds up the busy ones.
        consumer._fetch_max_wait_ms = _FETCH_WAIT_MS
        return consumer

    async def unread(self) -> int:
        consumer = self._ensure_consumer()
        ends = await consumer.end_offsets([*consumer.assignment()])
        return sum([max(end - await consumer.position(own), 0) for own, end in ends.items()])


class _Consumer(driver.Consumer):  # type: ignore[misc]
    def _new_consumer_thread(self) -> Any:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)


class _Transport(driver.Transport):  # type: ignore[misc]
    Consumer = _Consumer
