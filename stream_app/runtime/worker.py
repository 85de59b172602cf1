"""The shell on Kafka: a Faust app for each role, in one process."""

import asyncio
import logging
import signal
import time
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import Any

from aiokafka.errors import KafkaError

from producers.topics import BrokerAwayError, ensure_topics
from stream_app.alerts.ticks import Ticker
from stream_app.delivery.dispatcher import Dispatcher
from stream_app.errors import PassingError, ServiceError
from stream_app.jobs.runner import JobRunner
from stream_app.monitoring.pulse import Pulse, Stage
from stream_app.monitoring.server import serving
from stream_app.pipeline.enrich import BATCH, Enricher
from stream_app.pipeline.records import Counts
from stream_app.pipeline.track import Tracker
from stream_app.results.options import publishing
from stream_app.results.publisher import ResultPublisher
from stream_app.runtime import agents
from stream_app.runtime.background import Background
from stream_app.runtime.faust_app import backlog, faust_app
from stream_app.runtime.keys import author_key
from stream_app.runtime.patience import patiently
from stream_app.runtime.retention import Retention
from stream_app.runtime.stopping import interrupt, stopping_gently
from stream_app.runtime.upkeep import Upkeep
from stream_app.settings import Settings
from stream_app.store.database import Store

log = logging.getLogger("windvane")

_TRACKED_AT_ONCE = 32  # batches in one transaction
_ENRICH_WAIT, _TRACK_WAIT = 0.05, 0.25  # seconds for which to gather; a transaction is costly
_STOP_SECONDS = 20
_LOG_SECONDS = 30
_LAG_SECONDS = 2


class Worker:
    """Runs until SIGINT or SIGTERM, or until an error that no retry can mend.

    Each role has a consumer group of its own, so a backlog of posts never holds track up.
    """

    def __init__(self, settings: Settings, roles: Collection[str]) -> None:
        self._settings, self._roles = publishing(settings), roles
        self._stopping = asyncio.Event()
        self._failure: BaseException | None = None
        self._next_log = 0.0
        self.counts, self._pulse = Counts(), Pulse()

    def run(self) -> None:
        try:
            with stopping_gently(interrupt):
                patiently(self._reach_services, (BrokerAwayError, PassingError))
        except KeyboardInterrupt:
            return
        # Not `asyncio.run`: it ends by awaiting every task, and a crashed app's never end.
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        try:
            loop.run_until_complete(self._run())
        finally:
            loop.set_exception_handler(lambda *_: None)

    def _reach_services(self) -> None:
        if "track" in self._roles:
            with Store(self._settings.db.get_secret_value()):
                pass
        else:
            author_key(self._settings, None)  # a missing key is not worth a wait
        ensure_topics(self._settings.kafka, self._topics())

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()
        with ExitStack() as stack:
            apps = self._apps(stack)
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(self._stopping.set))
            tasks = [asyncio.create_task(self._serve(role, app)) for role, app in apps.items()]
            await self._stopping.wait()
            if self._failure is None:  # after a failure, only what was acknowledged counts
                tasks.append(asyncio.create_task(self._stop(apps.values())))
                await asyncio.wait(tasks[-1:], timeout=_STOP_SECONDS)
            for task in tasks:
                task.cancel()
        if isinstance(self._failure, KafkaError):
            raise ServiceError(f"Kafka refused the worker ({self._failure}); check the broker.")
        if self._failure:
            raise self._failure

    def _topics(self) -> list[str]:
        kafka = self._settings.kafka
        inputs = kafka.inputs if "enrich" in self._roles else []
        results = self._settings.results.topics().values() if "track" in self._roles else []
        return [*inputs, kafka.enriched_topic, *results]

    def _apps(self, stack: ExitStack) -> dict[Stage, Any]:
        settings, store = self._settings, None
        apps: dict[Stage, Any] = {}
        folder = stack.enter_context(TemporaryDirectory(prefix="windvane-"))
        if "track" in self._roles:
            location, patience = settings.db.get_secret_value(), settings.kafka.session_seconds
            store = stack.enter_context(Store(location, patience=patience))
        if url := stack.enter_context(serving(settings, self._pulse, store)):
            log.info("Serving at %s/", url)
        if "enrich" in self._roles:
            apps["enrich"] = self._enrich_app(stack, folder, store)
        if store:
            apps["track"] = self._track_app(stack, folder, store)
        return apps

    def _enrich_app(self, stack: ExitStack, folder: str, store: Store | None) -> Any:
        settings, threads = self._settings, self._settings.thread_count()
        enricher, most = Enricher(settings, author_key(settings, store)), 4 * threads * BATCH
        pool = stack.enter_context(ThreadPoolExecutor(threads, "enrich"))
        app = faust_app(settings.kafka, "enrich", folder, most)
        handle = agents.enrich_handler(enricher, pool, app.producer, settings.kafka, self._pulse)
        consume = agents.agent(handle, most, _ENRICH_WAIT, self._fail)
        app.agent(app.topic(*settings.kafka.inputs), name="enrich")(consume)
        return app

    def _track_app(self, stack: ExitStack, folder: str, store: Store) -> Any:
        settings, pulse = self._settings, self._pulse
        stack.enter_context(ResultPublisher(store, settings, pulse))
        stack.enter_context(Dispatcher(store, settings))
        jobs, ticker = JobRunner(store, settings), Ticker(store, settings)
        retention, upkeep = Retention(store, settings), Upkeep(store, settings)
        stack.enter_context(Background(jobs, ticker, pulse, retention, upkeep))
        thread = stack.enter_context(ThreadPoolExecutor(1, "track"))
        tracker, watch = Tracker(store, settings), settings.watch_names()[0]
        thread.submit(tracker.warm_up)
        app = faust_app(settings.kafka, "track", folder, _TRACKED_AT_ONCE)
        handle = agents.track_handler(tracker, thread, watch, pulse, self._count)
        consume = agents.agent(handle, _TRACKED_AT_ONCE, _TRACK_WAIT, self._fail)
        app.agent(app.topic(settings.kafka.enriched_topic), name="track")(consume)

        async def hand_over(*_: object, **__: object) -> None:
            thread.submit(tracker.forget)

        app.on_partitions_revoked.connect(hand_over)
        return app

    async def _serve(self, role: Stage, app: Any) -> None:
        watching = asyncio.create_task(self._watch_lag(role, app))
        try:
            await app.start()
            log.info("Consuming as %s.", app.conf.id)
            await app.wait_until_stopped()
        except Exception as error:  # noqa: BLE001 - `run` raises it
            self._fail(error)
        else:
            self._fail(app.crash_reason or ServiceError("Faust stopped; start the worker again."))
        finally:
            watching.cancel()

    async def _watch_lag(self, role: Stage, app: Any) -> None:
        while True:
            self._pulse.behind(role, await backlog(app))
            await asyncio.sleep(_LAG_SECONDS)

    async def _stop(self, apps: Iterable[Any]) -> None:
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
