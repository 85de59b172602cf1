"""Test a batch against the rules, inside track's transaction."""

import time
from collections.abc import Sequence

from models.concerns.harm import HarmReader
from models.events.single_pass import Changes
from producers.lines import Mode
from stream_app.alerts.announcer import Announcer
from stream_app.alerts.sentinel import Sentinel
from stream_app.pipeline.records import Entry
from stream_app.pipeline.watches import Matcher
from stream_app.settings import Settings
from stream_app.store.alerts import Alerts
from stream_app.store.outbox import Transaction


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
    ) -> None:
        """Take the posts from number `first`, which must be stored already."""
        stored, now = Alerts(connection, watch[1]), round(time.time() * 1000)
        vigil, ended = stored.vigil(), {ending.id for ending in changes.ended}
        touched = {*changes.events, *(e.into for e in changes.ended), *(e for _, e in vigil.held)}
        choruses = stored.choruses([event for event in touched | ended if 0 < event < first])
        ended &= choruses.keys()
        sentinel = Sentinel(
            watch[0], self._rules, self._harm, self._terms, vigil, choruses, stored.posts
        )
        announcer = Announcer(connection, self._settings, *watch)
        for notice, mode in sentinel.keep(first, entries, changes, now):
            announcer.announce(notice, mode)
        vigil.arrived_at = now if entries[-1].mode == Mode.LIVE else None
        stored.save_vigil(vigil)
        stored.save_choruses(choruses, ended)
