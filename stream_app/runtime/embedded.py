"""The shell with no broker.

One thread reads, a pool enriches, the caller's thread tracks, and another runs window jobs.
"""

import time
from collections.abc import Generator, Iterable, Iterator
from dataclasses import asdict

from producers.lines import Record
from stream_app.alerts.ticks import Ticker
from stream_app.errors import PassingError, StaleOwnerError
from stream_app.jobs.runner import JobRunner
from stream_app.monitoring.pulse import Pulse
from stream_app.pipeline.enrich import Enricher
from stream_app.pipeline.records import Counts, EnrichedBatch, Reject
from stream_app.pipeline.track import Tracker
from stream_app.runtime.background import Background
from stream_app.runtime.inlet import Inlet, Part, Ticket
from stream_app.runtime.keys import author_key
from stream_app.runtime.patience import patiently
from stream_app.runtime.retention import Retention
from stream_app.runtime.upkeep import Upkeep
from stream_app.settings import Settings
from stream_app.store.database import Store

_COMMIT_SECONDS = 0.5
_JOBS_A_REPORT = 10


class EmbeddedRun:
    """One pass over its inputs. Its attributes describe what has been committed so far.

    While it runs, other threads may deliver posts to its `inlet`.
    """

    def __init__(self, store: Store, settings: Settings) -> None:
        self._enricher = Enricher(settings, author_key(settings, store))
        self._tracker = Tracker(store, settings)
        self._jobs, self._ticker = JobRunner(store, settings), Ticker(store, settings)
        self._retention, self._upkeep = Retention(store, settings), Upkeep(store, settings)
        self._passing: tuple[type[Exception], ...] = (PassingError,)
        self.inlet = Inlet(self._enrich, settings.thread_count())
        self.counts, self.pulse = Counts(), Pulse()
        self.first_reject: Reject | None = None
        self.periods: dict[str, tuple[int, int]] = {}
        """Each watch's earliest and latest post."""

    def run(
        self, records: Iterable[Record], endless: bool = False, last: bool = True
    ) -> Generator[Counts]:
        """Give the counts after each commit. If reading fails, what was read is stored first.

        An `endless` input may pause for long, so the wall clock closes its windows too. It
        cannot be read again, so it takes turns with another run where a file would give way.
        Unless it is the `last`, another call follows, for which deliveries wait.
        """
        self._passing += (StaleOwnerError,) * endless
        ticker = self._ticker if endless else None
        with Background(self._jobs, ticker, self.pulse, self._retention, self._upkeep):
            try:
                yield from self._ingest(self.inlet.parts(records, last))
            except BaseException:
                last = True
                raise
            finally:
                if last or self.inlet.stopping:
                    self.inlet.abandon()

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
        patiently(self._upkeep.finish, self._passing)

    def _ingest(self, parts: Iterable[Part]) -> Iterator[Counts]:
        """A delivery shares no transaction with other posts, so that its counts are its own."""
        pending: list[Part] = []
        committed = time.monotonic()
        for part in parts:
            overdue = time.monotonic() - committed > _COMMIT_SECONDS
            if pending and (overdue or not part.batches or part.ticket is not pending[0].ticket):
                batches = [batch for each in pending for batch in each.batches]
                self._commit(batches, pending[0].arrived, pending[0].ticket)
                pending, committed = [], time.monotonic()
                yield self.counts
            if part.batches:
                pending.append(part)
            elif part.ticket:
                part.ticket.done.set()

    def _enrich(self, records: list[Record]) -> list[EnrichedBatch]:
        with self.pulse.working("enrich", len(records)):
            return self._enricher.enrich(records)

    def _commit(self, batches: list[EnrichedBatch], oldest: float, ticket: Ticket | None) -> None:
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
        if ticket:
            ticket.receipt.counts.update(asdict(counts))
            for reject in (reject for batch in batches for reject in batch.rejects):
                ticket.receipt.refuse(reject.place, reject.cause, reject.detail)
