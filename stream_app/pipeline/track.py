"""Track: drop repeats, assign events, count, test alert rules and close windows, at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import or_

import msgspec

from models.events.single_pass import Changes, SinglePass, load_kernel
from models.text.sketches import sketches
from models.voices.near_copies import REMEMBERED, NearCopies
from stream_app.alerts.guard import Guard
from stream_app.errors import StaleOwnerError
from stream_app.pipeline.clock import Clock, Lane
from stream_app.pipeline.records import Counts, EnrichedBatch, Entry
from stream_app.pipeline.windows import Job, Windows
from stream_app.reading.readers import Readers
from stream_app.results.reporter import Reporter
from stream_app.settings import Settings
from stream_app.store.corrections import merges_applied
from stream_app.store.database import Store
from stream_app.store.ledger import Ledger, WatchRow
from stream_app.store.readings import Readings


@dataclass(frozen=True)
class _WatchState:
    model: str
    model_since: int
    clock: Clock
    clusterer: SinglePass
    pasted: NearCopies
    merges: int
    """Users' merges so far. Each rewrites centroids, which must then be read again."""


class Tracker:
    """Owns the state of the watches whose batches it is given."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._parameters = store, settings.events.parameters()
        self._calendar, self._guard = settings.calendar(), Guard(settings)
        self._settings, self._readers = settings, Readers(settings)
        self._states: dict[str, _WatchState] = {}

    def track(self, batches: Sequence[EnrichedBatch]) -> Counts:
        """Store the batches whole or not at all.

        Any failure discards the state in memory, so the same call can be made again. That is
        worth doing after PassingError, and after StaleOwnerError if this process owns the watch.
        """
        counts = Counts()
        self.warm_up()
        try:
            with self._store.write() as connection:
                ledger = Ledger(connection)
                for fingerprint in {batch.key_fingerprint for batch in batches} - {""}:
                    ledger.check_key(fingerprint)
                # Watches are locked in name order, so that two trackers cannot deadlock on them.
                ordered = sorted(batches, key=lambda batch: batch.watch)
                for _, run in groupby(ordered, lambda batch: (batch.watch, batch.model)):
                    counts += self._track_run(ledger, list(run))
        except BaseException:
            self.forget()
            raise
        return counts

    def record_merge(self, ledger: Ledger, name: str, watch: WatchRow, changes: Changes) -> None:
        """Store one merge that a user has asked for, and all that follows from it.

        The caller holds the watch's lock.
        """
        connection, [ending] = ledger.connection, changes.ended
        ledger.save_events(watch.id, changes)
        readings = Readings(connection, watch.id)
        news = self._readers.news(readings, name, watch.sequence + 1, [], changes, [])
        mode = self._guard.merge(connection, (name, watch.id), changes, news)
        Reporter(connection, self._settings, name, watch.id).touched([ending.id, ending.into], mode)

    def warm_up(self) -> None:
        """Load or compile the kernels, which no transaction should wait for."""
        load_kernel()
        sketches([])
        NearCopies().mark([])
        self._readers.voices([], [])

    def forget(self) -> None:
        """Drop the state in memory; the next batch reads it from the store."""
        self._states.clear()

    def _track_run(self, ledger: Ledger, run: Sequence[EnrichedBatch]) -> Counts:
        """Track batches of one watch and one model."""
        watch = ledger.lock_watch(run[0].watch)
        entries = [entry for batch in run for entry in batch.entries]
        rejects = [reject for batch in run for reject in batch.rejects]
        fresh = ledger.add_posts(watch.id, entries)
        results = Reporter(ledger.connection, self._settings, run[0].watch, watch.id)
        if fresh:
            if watch.model != run[0].model:
                results.all_retired(fresh[0].mode)
            state = self._state(ledger, watch, run[0])
            changes, voices = self._assign(ledger, run[0].watch, watch, state, fresh)
            results.tracked(watch.sequence + 1, fresh, changes, voices)
        stored = sum(entry.counted for entry in fresh)
        repeats = sum(entry.counted for entry in entries) - stored
        new_rejects = ledger.add_rejects(rejects)
        results.rejected(new_rejects)
        unmatched = sum(batch.unmatched for batch in run)
        counts = Counts(stored, repeats, unmatched, len(rejects))
        again = len(rejects) - len(new_rejects)  # to the store, a reject seen before is a repeat
        ledger.add_counts(watch.id, counts + Counts(repeats=again, rejected=-again))
        return counts

    def _assign(
        self, ledger: Ledger, name: str, watch: WatchRow, state: _WatchState, fresh: Sequence[Entry]
    ) -> tuple[Changes, Sequence[str]]:
        first, posts = watch.sequence + 1, [entry.post for entry in fresh]
        watermarks = [
            state.clock.advance(entry.post.created_at, entry.lane, sequence)
            for sequence, entry in enumerate(fresh, first)
        ]
        changes = state.clusterer.add(posts, watermarks)
        near = state.pasted.mark([post.text for post in posts])
        voices = self._readers.voices(posts, list(map(or_, changes.copies, near, strict=True)))
        ledger.add_changes(watch.id, first, posts, changes, voices, self._calendar)
        readings = Readings(ledger.connection, watch.id)
        news = self._readers.news(readings, name, first, posts, changes, voices)
        self._guard.check(ledger.connection, (name, watch.id), first, fresh, changes, voices, news)
        windows = ledger.windows(watch.id)
        windows.keep_to(self._calendar, name)
        windows.latest = posts[-1].created_at
        jobs = self._close(windows, first, fresh, watermarks)
        ledger.save_windows(watch.id, windows, jobs)
        ledger.save_watch(
            WatchRow(
                id=watch.id,
                sequence=state.clusterer.sequence,
                model=state.model,
                model_since=state.model_since,
                watermark=state.clock.watermark,
                lanes=msgspec.json.encode(state.clock.lanes).decode(),
            )
        )
        return changes, voices

    def _close(
        self, windows: Windows, first: int, fresh: Sequence[Entry], watermarks: Sequence[int]
    ) -> list[Job]:
        """Close each window at the very post that ends it, so that batch sizes change nothing."""
        calendar, jobs = self._calendar, []
        due = calendar.window(windows.closed).end
        for sequence, (entry, watermark) in enumerate(zip(fresh, watermarks, strict=True), first):
            windows.pending.add(hour := calendar.hour(entry.post.created_at))
            if entry.mode:
                windows.audible[hour] = entry.mode
            if watermark >= due:
                jobs += windows.close(calendar, watermark, sequence)
                due = calendar.window(windows.closed).end
        return jobs

    def _state(self, ledger: Ledger, watch: WatchRow, batch: EnrichedBatch) -> _WatchState:
        state = self._states.get(batch.watch)
        if state and state.clusterer.sequence != watch.sequence:
            raise StaleOwnerError(
                f"Another process is writing to the watch `{batch.watch}`; "
                "let it finish, then run this again."
            )
        merges = merges_applied(ledger.connection, watch.id)
        if state and (state.model, state.merges) == (batch.model, merges):
            return state
        clock = Clock(watch.watermark, msgspec.json.decode(watch.lanes, type=dict[int, Lane]))
        clusterer = SinglePass(batch.dimensions, self._parameters, watch.sequence)
        if watch.model == batch.model:
            since = watch.model_since
            after = max(since, clusterer.horizon(watch.sequence))
            recent, copies = ledger.recent_posts(watch.id, after, batch.model)
            clusterer.restore(ledger.centroids(watch.id), recent, copies)
        else:  # two models' vectors cannot be compared
            since = watch.sequence
            ledger.retire_all(watch.id, watch.sequence)
        pasted = NearCopies(ledger.recent_texts(watch.id, watch.sequence - REMEMBERED))
        state = _WatchState(batch.model, since, clock, clusterer, pasted, merges)
        self._states[batch.watch] = state
        return state
