"""Apply users' corrections and keep up the search index, beside ingest or in place of it."""

import logging
import time
from typing import NoReturn

from stream_app.corrections.applying import OWNER_SECONDS, Corrector
from stream_app.errors import ServiceError
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.ledger import Ledger
from stream_app.store.queries import Queries
from stream_app.store.search_index import SearchIndex

log = logging.getLogger("windvane")

_CORRECTION_SECONDS = 0.2
_INDEX_SECONDS = 2.0
_YIELD_SECONDS = 0.05  # between two segments, so that ingest gets the lock


class Upkeep:
    """Any number may work on one store. Each step gives the seconds to wait before the next."""

    def __init__(self, store: Store, settings: Settings, owner: bool = True) -> None:
        """An `owner` tracks watches. Any other process leaves it a moment to apply a correction."""
        self._store, self._corrector = store, Corrector(store, settings)
        self._deference = 0 if owner else OWNER_SECONDS

    def correct(self) -> float:
        return 0.0 if self._corrector.step(self._deference) else _CORRECTION_SECONDS

    def index(self) -> float:
        return _YIELD_SECONDS if self._index_a_segment() else _INDEX_SECONDS

    def finish(self) -> None:
        while self._corrector.step() or self._index_a_segment():
            pass

    def forever(self) -> NoReturn:
        while True:
            try:
                self._corrector.step(self._deference)
                time.sleep(self.index())
            except ServiceError as error:
                log.warning("Corrections and the search index will be tried again: %s", error)
                time.sleep(5 * _INDEX_SECONDS)

    def _index_a_segment(self) -> bool:
        """Give up on one whose posts change meanwhile, as they do while retention is at work."""
        with self._store.read() as connection:
            for name, watch in Queries(connection).watches().items():  # noqa: B007
                if (number := SearchIndex(connection, watch).next_missing()) is not None:
                    segment = SearchIndex(connection, watch).build(number)
                    break
            else:
                return False
        with self._store.write() as connection:
            Ledger(connection).lock_watch(name)
            return SearchIndex(connection, watch).save(segment)
