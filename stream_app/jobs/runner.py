"""Run each watch's jobs in order, and record those that no post will."""

import time
from collections import defaultdict
from collections.abc import Iterable

from stream_app.jobs.fitting import load_kernels
from stream_app.jobs.forecasting import forecast
from stream_app.jobs.labelling import Labeller
from stream_app.jobs.naming import NamedFoci
from stream_app.jobs.summarising import Summariser
from stream_app.pipeline.windows import DAY, HOUR, Job
from stream_app.settings import Settings
from stream_app.store.as_of import AsOf
from stream_app.store.database import Store
from stream_app.store.findings import Findings
from stream_app.store.ledger import Ledger, WatchRow
from stream_app.store.queue import JobQueue

_GRACE = 300_000  # milliseconds for which the wall clock waits for a window's last posts


class JobRunner:
    """Any number may work on one store: each job's results are committed once."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._calendar = store, settings.calendar()
        self._named = NamedFoci(settings)
        self._live: dict[int, tuple[int, bool]] = {}
        self._labellers = defaultdict[int, Labeller](lambda: Labeller(settings, self._named))

    def step(self) -> bool:
        """Do each watch's next job, and say whether there was any. A failed job stays queued."""
        with self._store.read() as connection:
            heads = JobQueue(connection).heads()
        for name, watch, job in heads:
            self._run(name, watch, job)
        return bool(heads)

    def waiting(self) -> int:
        with self._store.read() as connection:
            return JobQueue(connection).waiting()

    def sequences(self) -> dict[str, int]:
        with self._store.read() as connection:
            return JobQueue(connection).sequences()

    def settle(self, watches: Iterable[str], wall_clock: bool = False) -> None:
        """Record the jobs for watches whose input has paused or ended: revisions, and drafts.

        With `wall_clock`, a watch that has kept up with the present also closes the windows that
        have ended without a later post to say so.
        """
        for name in sorted(watches):
            with self._store.write() as connection:
                ledger = Ledger(connection)
                watch, now = ledger.lock_watch(name), round(time.time() * 1000) - _GRACE
                windows = ledger.windows(watch.id)
                windows.keep_to(self._calendar, name)
                ticks = wall_clock and self._is_live(watch, windows.latest, now)
                until = max(watch.watermark, now if ticks else 0)
                jobs = windows.close(self._calendar, until, watch.sequence) if until else []
                if jobs := jobs + windows.draft(self._calendar, watch.sequence):
                    ledger.save_windows(watch.id, windows, jobs)

    def _is_live(self, watch: WatchRow, latest: int, now: int) -> bool:
        """Say whether the watch's last post was new when it came. A paused replay's was not."""
        if self._live.get(watch.id, (None, False))[0] != watch.sequence:
            fresh = now - latest < HOUR and now - (watch.watermark or now) < 7 * DAY
            self._live[watch.id] = watch.sequence, fresh
        return self._live[watch.id][1]

    def _run(self, name: str, watch: int, job: Job) -> None:
        if job.kind == "topics":
            load_kernels()
            self._withdraw_drafts(watch, job)
        with self._store.read() as connection:
            if not JobQueue(connection).holds(watch, job):
                return
            posts, findings = AsOf(connection, watch, job.cutoff), Findings(connection, watch)
            if job.kind == "topics":
                commit = self._labellers[watch].work(job, posts, findings)
            elif job.kind == "forecast":
                commit = forecast(job, findings, self._calendar)
            else:
                commit = Summariser(name, job, posts, findings, self._calendar, self._named).work()
        with self._store.write() as connection:
            if JobQueue(connection).finish(watch, job):
                commit(Findings(connection, watch))

    def _withdraw_drafts(self, watch: int, job: Job) -> None:
        with self._store.read() as connection:
            if JobQueue(connection).stale_drafts(watch, job) is None:
                return
        with self._store.write() as connection:
            JobQueue(connection).withdraw_drafts(watch, job)
