"""The results that wait for Kafka, and the lease that lets one process send them."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, func, select, update

from stream_app.pipeline.windows import wall_time
from stream_app.store.bulk import VALUES, StoredRow, matching, upsert
from stream_app.store.schema import centroids, facts, results

ROWS_AT_ONCE = 500

_LEASE = "results_lease"
_ROWS_A_STATEMENT = 2000


class ResultQueue:
    """Works through one open transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, kind: str, messages: int, body: bytes) -> None:
        row = kind, messages, wall_time(), body
        upsert(self._connection, results, [row], columns=("kind", "messages", "queued_at", "body"))

    def live_events(self, watch: int) -> Sequence[int]:
        query = select(centroids.c.event).where(centroids.c.watch == watch)
        return self._connection.scalars(query).all()

    def waiting(self, kinds: Collection[str]) -> bool:
        return self._connection.scalar(_ANY, {"kinds": [*kinds]}) is not None

    def oldest(self, kinds: Collection[str], but: Collection[int], size: int) -> list[StoredRow]:
        """Give the `number`, `kind` and `body` of the first rows, until they pass `size` bytes.

        A number is drawn before its transaction commits, so a lower one may yet appear.
        """
        numbers = []
        for number, length in self._connection.execute(
            _SIZES, {"kinds": [*kinds], "most": len(but) + ROWS_AT_ONCE}
        ).all():
            if number not in but and size > 0:
                numbers.append(number)
                size -= length
        return [*matching(self._connection, _BODIES, numbers)]

    def oldest_of(self, kind: str, most: int) -> Sequence[StoredRow]:
        """Give the `number` and `body` of a kind's first rows."""
        query = select(*results.c["number", "body"]).where(results.c.kind == kind)
        return self._connection.execute(query.order_by(results.c.number).limit(most)).all()

    def remove(self, numbers: Collection[int]) -> None:
        """Only the lease's holder may, because SQLite gives a removed row's number out again."""
        listed = [*numbers]
        for start in range(0, len(listed), _ROWS_A_STATEMENT):
            self._connection.execute(_REMOVE, {"values": listed[start : start + _ROWS_A_STATEMENT]})

    def lease(self) -> str:
        """Give the holder's latest mark, which is empty if there is no holder."""
        return self._connection.scalar(_MARK) or ""

    def swap_lease(self, old: str, new: str) -> bool:
        """Change the mark, unless another process has."""
        if not old:
            upsert(self._connection, facts, [(_LEASE, "")])
        return self._connection.execute(_SWAP, {"old": old, "new": new}).rowcount == 1


# Built once, since they run several times a second.
_OF_KINDS = results.c.kind.in_(bindparam("kinds", expanding=True))
_ANY = select(results.c.number).where(_OF_KINDS).limit(1)
_SIZES = (
    select(results.c.number, func.length(results.c.body))
    .where(_OF_KINDS)
    .order_by(results.c.number)
    .limit(bindparam("most"))
)
_BODIES = (
    select(*results.c["number", "kind", "body"])
    .where(results.c.number.in_(VALUES))
    .order_by(results.c.number)
)
_REMOVE = delete(results).where(results.c.number.in_(VALUES))
_MARK = select(facts.c.value).where(facts.c.name == _LEASE)
_SWAP = (
    update(facts)
    .where(facts.c.name == _LEASE, facts.c.value == bindparam("old"))
    .values(value=bindparam("new"))
)
