"""The way into an embedded run, for its input and for posts that wait to be confirmed."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from queue import Empty, Queue
from threading import Event, Lock, Thread
from typing import NamedTuple

from producers.feeds.sink import EndingError, Receipt
from producers.lines import Record
from stream_app.pipeline.enrich import BATCH
from stream_app.pipeline.records import EnrichedBatch

_BATCH_BYTES = 1 << 18
_BATCHES_AHEAD = 128  # enough that the pool works on while track loads its kernel
_QUIET_SECONDS = 0.1  # after which a slow input's part batch goes on


@dataclass(eq=False)
class Ticket:
    """One delivery. Whoever commits its batches fills in the receipt, and sets `done`."""

    receipt: Receipt = field(default_factory=Receipt)
    done: Event = field(default_factory=Event)


class Part(NamedTuple):
    """`arrived` is when its first record was read. One with no batches marks a pause or an end."""

    batches: list[EnrichedBatch]
    arrived: float = 0.0
    ticket: Ticket | None = None


class _Queued(NamedTuple):
    work: Future[list[EnrichedBatch]] | None
    arrived: float = 0.0
    ticket: Ticket | None = None


@dataclass
class _Batch:
    records: list[Record] = field(default_factory=list)
    size: int = 0
    arrived: float = 0.0

    def is_full_with(self, record: Record) -> bool:
        if not self.records:
            self.arrived = time.monotonic()
        self.records.append(record)
        self.size += len(record.raw or b"")
        return len(self.records) >= BATCH or self.size > _BATCH_BYTES


class Inlet:
    """Batches records for a pool, and gives the results in order. Memory stays bounded."""

    def __init__(self, enrich: Callable[[list[Record]], list[EnrichedBatch]], threads: int) -> None:
        self._enrich, self._pool = enrich, ThreadPoolExecutor(threads, "enrich")
        self._queue: Queue[_Queued | None] = Queue(_BATCHES_AHEAD)
        self._lock, self._batch = Lock(), _Batch()
        self._failure: Exception | None = None
        self._closed = self._abandoned = False
        self.stopping = False
        """Set it, even from a signal handler, to take no more and end after what was taken."""

    def deliver(self, records: Iterable[Record]) -> Receipt:
        """Return once they are committed. See `Sink`."""
        ticket, batch = Ticket(), _Batch()
        for record in records:
            if batch.is_full_with(record):
                with self._lock:
                    self._refuse_if(self._closed or self.stopping)
                    self._submit(batch, ticket)
        with self._lock:
            self._refuse_if(self._closed or self.stopping)
            self._submit(batch, ticket)
            self._queue.put(_Queued(None, ticket=ticket))
        while not ticket.done.wait(_QUIET_SECONDS):
            self._refuse_if(self._abandoned and not ticket.done.is_set())
        return ticket.receipt

    def parts(self, records: Iterable[Record], last: bool) -> Iterator[Part]:
        """Read on a thread, and give the results until the records end.

        After the `last` input, nothing more is taken. If reading fails, the parts before the
        failure are given first.
        """
        Thread(target=self._read, args=[records, last], name="read", daemon=True).start()
        closer = Thread(target=self._end, args=[True], name="close", daemon=True)
        while True:
            if self.stopping and closer.ident is None:  # the reader may be blocked for ever
                closer.start()
            try:
                queued = self._queue.get(timeout=_QUIET_SECONDS)
            except Empty:
                self._hurry()
                yield Part([])
                continue
            if queued is None:
                break
            yield Part(queued.work.result() if queued.work else [], queued.arrived, queued.ticket)
        yield Part([])
        if self._failure:
            raise self._failure

    def abandon(self) -> None:
        """Drop what is not committed, and tell those who wait for it."""
        self._closed = self._abandoned = True
        self._pool.shutdown(cancel_futures=True)

    def _read(self, records: Iterable[Record], last: bool) -> None:
        try:
            for record in records:
                with self._lock:
                    if self._closed:
                        return
                    if self._batch.is_full_with(record):
                        self._submit(self._batch)
        except Exception as error:  # noqa: BLE001 - `parts` raises it
            self._failure, last = error, True
        self._end(last)

    def _end(self, last: bool) -> None:
        with self._lock:
            if not self._closed:
                self._submit(self._batch)
                self._closed = last
                self._queue.put(None)

    def _hurry(self) -> None:
        # The reader may hold the lock while it waits for room that only this thread can make.
        if self._lock.acquire(blocking=False):
            try:
                if not self._queue.full():
                    self._submit(self._batch)
            finally:
                self._lock.release()

    def _submit(self, batch: _Batch, ticket: Ticket | None = None) -> None:
        records, batch.records, batch.size = batch.records, [], 0
        if records:
            try:
                work = self._pool.submit(self._enrich, records)
            except RuntimeError:  # the run has just been abandoned
                return
            self._queue.put(_Queued(work, batch.arrived, ticket))

    def _refuse_if(self, gone: bool) -> None:
        if gone:
            raise EndingError
