"""The shell on Kafka: a Faust app for each role, in one process."""

import asyncio
import logging
import signal
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from tempfile import TemporaryDirectory
from typing import Any

import faust
from aiokafka.errors import KafkaError

from producers.publisher import check_topics
from stream_app.alerts.ticks import Ticker
from stream_app.delivery.dispatcher import Dispatcher
from stream_app.errors import ServiceError
from stream_app.jobs.runner import JobRunner
from stream_app.monitoring.pulse import Pulse
from stream_app.pipeline.enrich import BATCH, Enricher
from stream_app.pipeline.records import Counts
from stream_app.pipeline.track import Tracker
from stream_app.runtime import agents
from stream_app.runtime.background import Background
from stream_app.runtime.keys import author_key
from stream_app.settings import Settings
from stream_app.store.database import Store

log = logging.getLogger("windvane")

_TRACKED_AT_ONCE = 16  # batches in one transaction
_STOP_SECONDS = 20
_LOG_SECONDS = 30


class Worker:
    """Runs until SIGINT or SIGTERM, or until an error that no retry can mend.

    Each role has a consumer group of its own, so a backlog of posts never holds track up.
    """

    def __init__(self, settings: Settings, roles: Collection[str]) -> None:
        self._settings, self._roles = settings, roles
        self._stopping = asyncio.Event()
        self._failure: BaseException | None = None
        self._next_log = 0.0
        self.counts, self._pulse = Counts(), Pulse()

    async def run(self) -> None:
        kafka, loop = self._settings.kafka, asyncio.get_running_loop()
        needed = [kafka.posts_topic] * ("enrich" in self._roles) + [kafka.enriched_topic]
        check_topics(kafka.broker, needed)
        async with AsyncExitStack() as stack:
            apps = self._apps(stack)
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(self._stopping.set))
            tasks = [asyncio.create_task(self._serve(app)) for app in apps]
            await self._stopping.wait()
            if self._failure is None:  # after a failure, only what was acknowledged counts
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stop(apps), _STOP_SECONDS)
            for task in tasks:
                task.cancel()
        if isinstance(self._failure, KafkaError):
            raise ServiceError(f"Kafka refused the worker ({self._failure}); check the broker.")
        if self._failure:
            raise self._failure

    def _apps(self, stack: AsyncExitStack) -> list[Any]:
        settings, kafka, apps, store = self._settings, self._settings.kafka, [], None
        folder = stack.enter_context(TemporaryDirectory(prefix="windvane-"))
        if "track" in self._roles:
            store = stack.enter_context(Store(settings.db.get_secret_value()))
        if "enrich" in self._roles:
            enricher, threads = (
                Enricher(settings, author_key(settings, store)),
                settings.thread_count(),
            )
            pool = stack.enter_context(ThreadPoolExecutor(threads, "enrich"))
            most = 4 * threads * BATCH
            app = self._app("enrich", folder, most)
            handle = agents.enrich_handler(enricher, pool, app.producer, kafka.enriched_topic)
            app.agent(app.topic(kafka.posts_topic), name="enrich")(
                agents.agent(handle, most, self._fail)
            )
            apps.append(app)
        if store:
            stack.enter_context(Dispatcher(store, settings))
            stack.enter_context(
                Background(JobRunner(store, settings), Ticker(store, settings), self._pulse)
            )
            thread = stack.enter_context(ThreadPoolExecutor(1, "track"))
            app = self._app("track", folder, _TRACKED_AT_ONCE)
            first_watch = settings.watch_names()[0]
            handle = agents.track_handler(
                Tracker(store, settings), thread, first_watch, self._count
            )
            consume = agents.agent(handle, _TRACKED_AT_ONCE, self._fail)
            app.agent(app.topic(kafka.enriched_topic), name="track")(consume)
            apps.append(app)
        return apps

    def _app(self, role: str, folder: str, most: int) -> Any:
        kafka = self._settings.kafka
        return faust.App(
            f"{kafka.group}-{role}",
            broker=[f"kafka://{address}" for address in kafka.broker.split(",")],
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
            producer_acks=-1,
        )

    async def _serve(self, app: Any) -> None:
        try:
            await app.start()
            log.info("Consuming as %s.", app.conf.id)
            await app.wait_until_stopped()
        except Exception as error:  # noqa: BLE001 - `run` raises it
            self._fail(error)
        else:
            self._fail(app.crash_reason or ServiceError("Faust stopped; start the worker again."))

    async def _stop(self, apps: list[Any]) -> None:
        for app in apps:
            await app.stop()

    def _fail(self, error: BaseException) -> None:
        if not self._stopping.is_set():
            self._failure = error
            self._stopping.set()

    def _count(self, counts: Counts) -> None:
        self.counts += counts
        if time.monotonic() > self._next_log:
            self._next_log = time.monotonic() + _LOG_SECONDS
            log.info("So far: %s", self.counts)
