"""Test a batch against the rules, inside track's transaction."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from models.concerns.harm import HarmReader
from models.events.single_pass import Changes
from producers.lines import Mode
from stream_app.alerts.announcer import Announcer
from stream_app.alerts.sentinel import Sentinel
from stream_app.alerts.state import Vigil
from stream_app.pipeline.records import Entry
from stream_app.pipeline.watches import Matcher
from stream_app.pipeline.windows import wall_time
from stream_app.reading.dossier import News
from stream_app.settings import Settings
from stream_app.store.alerts import Alerts
from stream_app.store.outbox import Transaction
from stream_app.store.readings import Readings


class Guard:
    """It keeps nothing in memory: each batch reads the state that it needs, and writes it back."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._rules = settings, settings.alerts
        self._harm = HarmReader(self._rules.grave_words, self._rules.harm_words)
        self._terms = Matcher(self._rules.queries())

    def check(
        self,
        connection: Transaction,
        watch: tuple[str, int],
        first: int,
        entries: Sequence[Entry],
        changes: Changes,
        voices: Sequence[str],
        news: Mapping[int, Sequence[News]],
    ) -> None:
        """Take the posts from number `first`, which must be stored already, with their news."""
        announcer, now = Announcer(connection, self._settings, *watch), wall_time()
        with self._on_duty(connection, watch, first, changes) as (sentinel, vigil):
            for notice, mode in sentinel.keep(first, entries, changes, voices, news, now):
                announcer.announce(notice, mode)
            vigil.arrived_at = now if entries[-1].mode == Mode.LIVE else None

    def merge(
        self,
        connection: Transaction,
        watch: tuple[str, int],
        changes: Changes,
        news: Mapping[int, Sequence[News]],
    ) -> Mode:
        """Follow a user's merge, and give the mode of the watch's latest post."""
        announcer, [ending] = Announcer(connection, self._settings, *watch), changes.ended
        with self._on_duty(connection, watch, ending.sequence + 1, changes) as (sentinel, vigil):
            mode = Mode.REPLAY if vigil.arrived_at is None else Mode.LIVE
            for notice in sentinel.merge(ending, news.get(ending.sequence, ())):
                announcer.announce(notice, mode)
        return mode

    @contextmanager
    def _on_duty(
        self, connection: Transaction, watch: tuple[str, int], first: int, changes: Changes
    ) -> Iterator[tuple[Sentinel, Vigil]]:
        stored = Alerts(connection, watch[1])
        vigil, ended = stored.vigil(), {ending.id for ending in changes.ended}
        touched = {*changes.events, *(e.into for e in changes.ended), *(e for _, e in vigil.held)}
        choruses = stored.choruses([event for event in touched | ended if 0 < event < first])
        ended &= choruses.keys()

        def past(event: int, number: int) -> list[News]:
            readings = Readings(connection, watch[1], number)
            return readings.news(readings.family(event))

        rules = watch[0], self._rules, self._harm, self._terms
        yield Sentinel(*rules, vigil, choruses, stored.posts, past), vigil
        stored.save_vigil(vigil)
        stored.save_choruses(choruses, ended)
