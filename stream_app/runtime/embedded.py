"""The shell with no broker.

One thread reads, a pool enriches, the caller's thread tracks, and another runs window jobs.
"""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, Queue
from threading import Lock, Thread
from typing import NamedTuple

from producers.lines import Record
from stream_app.alerts.ticks import Ticker
from stream_app.errors import PassingError, StaleOwnerError
from stream_app.jobs.runner import JobRunner
from stream_app.monitoring.pulse import Pulse
from stream_app.pipeline.enrich import BATCH, Enricher
from stream_app.pipeline.records import Counts, EnrichedBatch, Reject
from stream_app.pipeline.track import Tracker
from stream_app.retention import Retention
from stream_app.runtime.background import Background
from stream_app.runtime.keys import author_key
from stream_app.runtime.patience import patiently
from stream_app.settings import Settings
from stream_app.store.database import Store

_COMMIT_SECONDS = 0.5
_JOBS_A_REPORT = 10
_BATCH_BYTES = 1 << 18
_BATCHES_AHEAD = 128  # enough that the pool works on while track loads its kernel
_QUIET_SECONDS = 0.1  # after which a slow input's part batch goes on


class _Enriched(NamedTuple):
    """`arrived` is when the first of its records was read."""

    batches: list[EnrichedBatch]
    arrived: float = 0.0


class EmbeddedRun:
    """One pass over an input. Its attributes describe what has been committed so far."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._enricher = Enricher(settings, author_key(settings, store))
        self._tracker = Tracker(store, settings)
        self._jobs, self._ticker = JobRunner(store, settings), Ticker(store, settings)
        self._retention = Retention(store, settings)
        self._passing: tuple[type[Exception], ...] = (PassingError,)
        self._threads = settings.thread_count()
        self.counts, self.pulse = Counts(), Pulse()
        self.first_reject: Reject | None = None
        self.periods: dict[str, tuple[int, int]] = {}
        """Each watch's earliest and latest post."""

    def run(self, records: Iterable[Record], endless: bool = False) -> Generator[Counts]:
        """Give the counts after each commit. If reading fails, what was read is stored first.

        An `endless` input may pause for long, so the wall clock closes its windows too. It
        cannot be read again, so it takes turns with another run where a file would give way.
        """
        self._passing += (StaleOwnerError,) * endless
        with Background(self._jobs, self._ticker if endless else None, self.pulse, self._retention):
            yield from self._ingest(records)

    def finish(self) -> Iterator[int]:
        """Draft the open windows and do every job, giving the number left. Then drop old text."""
        patiently(lambda: self._jobs.settle(self._jobs.sequences()), self._passing)
        while waiting := self._jobs.waiting():
            yield waiting
            for _ in range(min(waiting, _JOBS_A_REPORT)):
                with self.pulse.working("jobs", 1):
                    patiently(self._jobs.step, self._passing)
        while patiently(self._retention.step, self._passing):
            pass

    def _ingest(self, records: Iterable[Record]) -> Iterator[Counts]:
        pool = ThreadPoolExecutor(self._threads, "enrich")
        feed = _Feed(self._enrich, pool, _BATCHES_AHEAD)
        Thread(target=feed.read, args=[records], name="read", daemon=True).start()
        pending: list[EnrichedBatch] = []
        committed = oldest = time.monotonic()
        try:
            for batches, arrived in feed.results():
                oldest = oldest if pending else arrived
                pending += batches
                if pending and (not batches or time.monotonic() - committed > _COMMIT_SECONDS):
                    self._commit(pending, oldest)
                    pending, committed = [], time.monotonic()
                    yield self.counts
        finally:
            pool.shutdown(cancel_futures=True)

    def _enrich(self, records: list[Record], arrived: float) -> _Enriched:
        with self.pulse.working("enrich", len(records)):
            return _Enriched(self._enricher.enrich(records), arrived)

    def _commit(self, batches: list[EnrichedBatch], oldest: float) -> None:
        def track() -> Counts:
            with self.pulse.working("track", sum(len(batch.entries) for batch in batches)):
                return self._tracker.track(batches)

        counts = patiently(track, self._passing)
        self.counts += counts
        self.pulse.committed(counts, time.monotonic() - oldest)
        for batch in batches:
            self.first_reject = self.first_reject or next(iter(batch.rejects), None)
            if times := [entry.post.created_at for entry in batch.entries]:
                times += self.periods.get(batch.watch, ())
                self.periods[batch.watch] = min(times), max(times)


class _Feed:
    """Batches the input for the pool, and gives the results in order. Memory stays bounded."""

    def __init__(
        self,
        enrich: Callable[[list[Record], float], _Enriched],
        pool: ThreadPoolExecutor,
        depth: int,
    ) -> None:
        self._enrich, self._pool = enrich, pool
        self._futures: Queue[Future[_Enriched] | None] = Queue(depth)
        self._lock = Lock()
        self._batch: list[Record] = []
        self._bytes, self._arrived = 0, 0.0
        self._failure: Exception | None = None

    def read(self, records: Iterable[Record]) -> None:
        try:
            for record in records:
                with self._lock:
                    if not self._batch:
                        self._arrived = time.monotonic()
                    self._batch.append(record)
                    self._bytes += len(record.raw or b"")
                    if len(self._batch) >= BATCH or self._bytes > _BATCH_BYTES:
                        self._submit()
        except Exception as error:  # noqa: BLE001 - `results` raises it
            self._failure = error
        with self._lock, suppress(RuntimeError):  # the pool is closed if the run has failed
            self._submit()
        self._futures.put(None)

    def results(self) -> Iterator[_Enriched]:
        """Give each batch's output, and an empty one whenever the input pauses or ends."""
        while True:
            try:
                future = self._futures.get(timeout=_QUIET_SECONDS)
            except Empty:
                self._hurry()
                yield _Enriched([])
                continue
            if future is None:
                break
            yield future.result()
        yield _Enriched([])
        if self._failure:
            raise self._failure

    def _hurry(self) -> None:
        # The reader may hold the lock while it waits for room that only this thread can make.
        if self._lock.acquire(blocking=False):
            try:
                if not self._futures.full():
                    self._submit()
            finally:
                self._lock.release()

    def _submit(self) -> None:
        if self._batch:
            self._futures.put(self._pool.submit(self._enrich, self._batch, self._arrived))
            self._batch, self._bytes = [], 0
