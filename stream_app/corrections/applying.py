"""Apply the corrections that wait, in order, between two of track's transactions."""

import time
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from stream_app.pipeline.windows import wall_time
from stream_app.settings import Settings
from stream_app.store.as_of import WindowPost
from stream_app.store.corrections import Correction, Corrections
from stream_app.store.corrections_effects import Effects, Reading
from stream_app.store.database import Store
from stream_app.store.ledger import Ledger, WatchRow
from stream_app.store.queries import Queries

if TYPE_CHECKING:
    from stream_app.pipeline.track import Tracker

OWNER_SECONDS = 0.75
"""For which a correction is left to the watch's owner, whose settings say who is told of it."""

_AT_ONCE = 50
_LOOK_SECONDS = 0.04
_CERTAIN = 1000  # per mille


class Corrector:
    """Any number may work on one store: a correction is applied once, under the watches' locks."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings, self._calendar = store, settings, settings.calendar()

    def step(self, after_seconds: float = 0) -> bool:
        """Apply some, if the first has waited so long, and say whether there were any."""
        if not (first := self._first()) or abs(time.time() - first.made_at / 1000) < after_seconds:
            return False
        tracker = self._tracker  # its imports are slow, and no transaction should wait for them
        with self._store.write() as connection:
            ledger, log = Ledger(connection), Corrections(connection)
            names = sorted(Queries(connection).watches())  # the trackers' order of locking
            watches = {(row := ledger.lock_watch(name)).id: (name, row) for name in names}
            for command in log.waiting(_AT_ONCE):
                if command.kind == "merge":
                    self._merge(ledger, tracker, *watches[command.watch], command)
                elif command.kind == "sentiment":
                    command = self._relabel(ledger, watches, command)
                else:
                    self._report(ledger, *watches[command.watch], command.event)
                log.save(command._replace(applied_at=wall_time()))
        return True

    def see_through(self) -> None:
        """Return once no correction waits. Those that no owner takes in time are applied here."""
        deadline = time.monotonic() + OWNER_SECONDS
        while self._first() and time.monotonic() < deadline:
            time.sleep(_LOOK_SECONDS)
        while self.step():
            pass

    def _first(self) -> Correction | None:
        with self._store.read() as connection:
            return next(iter(Corrections(connection).waiting(1)), None)

    @cached_property
    def _tracker(self) -> Tracker:
        from stream_app.pipeline.track import Tracker

        return Tracker(self._store, self._settings)

    def _merge(
        self, ledger: Ledger, tracker: Tracker, name: str, watch: WatchRow, command: Correction
    ) -> None:
        """If either event is live, the merged one is, and takes the later posts of both."""
        from models.events.fusion import fuse
        from models.events.single_pass import Changes, Ending

        effects = Effects(ledger.connection)
        gone, kept = (effects.standing(watch.id, e or 0) for e in (command.event, command.target))
        if not gone or not kept or gone.id == kept.id:  # they have merged since it was asked
            return
        span = min(gone.first_seen, kept.first_seen), max(gone.last_seen, kept.last_seen)
        states = [event.state for event in (kept, gone) if event.state]
        half_life = self._settings.events.parameters().activity_half_life
        fused = [fuse(states, kept.id, span, watch.sequence, half_life)] if states else []
        ending = Ending(gone.id, kept.id, watch.sequence, gone.first_seen, gone.last_seen)
        effects.set_span(watch.id, kept.id, *span)
        tracker.record_merge(ledger, name, watch, Changes([], [], fused, [ending]))

    def _relabel(
        self, ledger: Ledger, watches: Mapping[int, tuple[str, WatchRow]], command: Correction
    ) -> Correction:
        """Give the command with the model's own reading, which setting its label again restores."""
        from stream_app.jobs.labelling import subjects_of

        effects, key = Effects(ledger.connection), command.post or b""
        places, label = effects.places(key), command.value
        original = Reading(places[0].sentiment, places[0].negative, places[0].positive)
        if earlier := Corrections(ledger.connection).of_post(key):
            original = Reading(earlier.was or "", earlier.negative, earlier.positive)
        reading = Reading(label, _CERTAIN * (label == "negative"), _CERTAIN * (label == "positive"))
        if label in (original.sentiment, "unscored"):
            reading = original if label == original.sentiment else Reading(label, None, None)
        effects.set_reading(key, reading)
        for place in places:
            hour = self._calendar.hour(place.created_at)
            post = WindowPost._make(getattr(place, name) for name in WindowPost._fields)
            subjects = subjects_of(post, post, hour) if post.named is not None else []
            effects.recount(place, reading, subjects, self._calendar)
            # As with a late post, the window's jobs run again, and revise its summary.
            windows = ledger.windows(place.watch)
            windows.pending.add(hour)
            windows.drafted = 0
            ledger.save_windows(place.watch, windows, [])
            self._report(ledger, *watches[place.watch], place.event)
        return command._replace(
            was=original.sentiment, negative=original.negative, positive=original.positive
        )

    def _report(self, ledger: Ledger, name: str, watch: WatchRow, event: int | None) -> None:
        from stream_app.results.reporter import Reporter

        if event:
            root = Queries(ledger.connection).roots(watch.id, [event])[event]
            Reporter(ledger.connection, self._settings, name, watch.id).corrected(root)
