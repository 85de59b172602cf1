"""Run each watch's jobs in order, and record those that no post will."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec import json

from producers.lines import Mode
from stream_app.alerts.announcer import Announcer
from stream_app.alerts.periodic import WindowRules
from stream_app.jobs.fitting import load_kernels
from stream_app.jobs.forecasting import forecast
from stream_app.jobs.labelling import Labeller
from stream_app.jobs.naming import NamedFoci
from stream_app.jobs.summarising import Summariser
from stream_app.pipeline.windows import DAY, HOUR, Job, wall_time
from stream_app.review.reviewer import Reviewer
from stream_app.settings import Settings
from stream_app.store.alerts import Alerts
from stream_app.store.as_of import AsOf
from stream_app.store.database import Store
from stream_app.store.findings import Findings
from stream_app.store.ledger import Ledger, WatchRow
from stream_app.store.outbox import Transaction
from stream_app.store.queue import JobQueue
from stream_app.store.review import Review

_GRACE = 300_000  # milliseconds for which the wall clock waits for a window's last posts

_Commit = Callable[[Findings, Announcer, Review], None]


class JobRunner:
    """Any number may work on one store: each job's results are committed once."""

    def __init__(self, store: Store, settings: Settings, only_alerts: bool = False) -> None:
        """With `only_alerts`, it writes no topics, summaries or items, which no rule reads."""
        self._store, self._settings, self._calendar = store, settings, settings.calendar()
        self._only_alerts = only_alerts
        self._named = NamedFoci(settings)
        self._live: dict[int, tuple[int, bool]] = {}
        self._labellers = defaultdict[int, Labeller](
            lambda: Labeller(settings, self._named, refits=not only_alerts)
        )
        self._reviewers = defaultdict[int, Reviewer](lambda: Reviewer(settings))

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
                watch, now = ledger.lock_watch(name), wall_time() - _GRACE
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
        if job.kind == "topics" and not self._only_alerts:
            load_kernels()
            self._withdraw_drafts(watch, job)
        with self._store.read() as connection:
            if not JobQueue(connection).holds(watch, job):
                return
            commit = self._work(connection, name, watch, job)
        with self._store.write() as connection:
            if JobQueue(connection).finish(watch, job):
                announcer = Announcer(connection, self._settings, name, watch)
                commit(Findings(connection, watch), announcer, Review(connection, watch))

    def _work(self, connection: Transaction, name: str, watch: int, job: Job) -> _Commit:
        posts, found = AsOf(connection, watch, job.cutoff), Findings(connection, watch)
        if job.kind == "topics":
            save = self._labellers[watch].work(job, posts, found)
            if self._only_alerts:
                return lambda findings, *_: save(findings)
            save_review = self._reviewers[watch].work(job, posts, Review(connection, watch))

            def commit_labels(findings: Findings, _: Announcer, review: Review) -> None:
                save(findings)
                save_review(review)

            return commit_labels
        if job.kind == "forecast":  # it runs once for each window, so it tests the rules too
            rows = forecast(job, found, self._calendar)
            rules = WindowRules(name, job, found, Alerts(connection, watch), self._settings)
            notices = [*rules.foci(posts, self._named), *rules.forecasts(rows)]

            def commit_forecast(findings: Findings, announcer: Announcer, _: Review) -> None:
                findings.add_forecasts(rows)
                for notice in notices:
                    announcer.announce(notice, Mode(job.mode))

            return commit_forecast
        # Without most of its text, a revision would be worse than the summary that stands.
        if self._only_alerts or (found.is_summarised(job) and posts.is_mostly_dropped(job.period)):
            return lambda *_: None
        summary = Summariser(name, watch, job, connection, self._settings, self._named).summary()

        def commit_summary(findings: Findings, announcer: Announcer, _: Review) -> None:
            findings.save_summary(job, json.encode(summary).decode())
            announcer.push(summary, Mode(job.mode))
            announcer.results.summarised(summary, job)

        return commit_summary

    def _withdraw_drafts(self, watch: int, job: Job) -> None:
        with self._store.read() as connection:
            if JobQueue(connection).stale_drafts(watch, job) is None:
                return
        with self._store.write() as connection:
            JobQueue(connection).withdraw_drafts(watch, job)
