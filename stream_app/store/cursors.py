"""The feeds' cursors, kept beside the posts that they count, so that a new store starts afresh."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy import bindparam, delete, select

from producers.feeds.sink import UnconfirmedError
from stream_app.errors import PassingError
from stream_app.store.bulk import upsert
from stream_app.store.database import Store
from stream_app.store.schema import facts


class StoredCursors:
    def __init__(self, store: Store, destination: str = "") -> None:
        """`destination` names where the posts go, if that is not this store."""
        self._store, self._start = store, f"cursor:{destination}:"

    def load(self, prefix: str) -> dict[str, str]:
        query = select(facts).where(facts.c.name.startswith(self._start + prefix, autoescape=True))
        with self._store.read() as connection:
            return {
                name.removeprefix(self._start): value for name, value in connection.execute(query)
            }

    def save(self, cursors: Mapping[str, str | None]) -> None:
        kept = [(self._start + name, value) for name, value in cursors.items() if value is not None]
        gone = [{"gone": self._start + name} for name, value in cursors.items() if value is None]
        with _unconfirmed(), self._store.write() as connection:
            upsert(connection, facts, kept, "replace")
            if gone:
                connection.execute(delete(facts).where(facts.c.name == bindparam("gone")), gone)


@contextmanager
def _unconfirmed() -> Iterator[None]:
    try:
        yield
    except PassingError as error:
        raise UnconfirmedError("the store is busy, full or out of reach") from error
