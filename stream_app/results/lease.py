"""Let one publisher at a time send a store's results, so that each key's stay in order."""

import time
from uuid import uuid4

from stream_app.store.database import Store
from stream_app.store.results import ResultQueue

LEASE_SECONDS = 15.0
_RENEW_SECONDS = 1.0


class Lease:
    """While there is work, the holder keeps changing a mark in the store.

    Another takes over once the mark has stood still for too long by its own clock, so the hosts'
    clocks need not agree. Each renewal removes the rows confirmed since the last, which spares
    the store a commit for each send, and fences off a holder that was frozen.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self.confirmed: set[int] = set()
        self._mine = self._seen = ""
        self._renewed = self._seen_at = 0.0

    def hold(self, mark: str) -> bool:
        """Take, keep or renew the lease, given the mark in the store. Say whether it is held."""
        now = time.monotonic()
        if self._mine:
            return (mark == self._mine and now - self._renewed < _RENEW_SECONDS) or self.renew()
        if mark != self._seen:
            self._seen, self._seen_at = mark, now
        return (not mark or now - self._seen_at >= LEASE_SECONDS) and self._swap(mark, uuid4().hex)

    def idle(self) -> None:
        """Say that there is no work, without which a holder is not expected to renew."""
        self._seen = ""

    def renew(self) -> bool:
        return bool(self._mine) and self._swap(self._mine, uuid4().hex)

    def release(self) -> None:
        if self._mine:
            self._swap(self._mine, "")

    def seconds_left(self) -> float:
        """Give the time for which no other publisher can have taken over."""
        return self._renewed + LEASE_SECONDS - time.monotonic() if self._mine else 0.0

    def _swap(self, old: str, new: str) -> bool:
        with self._store.write() as connection:
            queue, start = ResultQueue(connection), time.monotonic()
            if held := queue.swap_lease(old, new):
                queue.remove(self.confirmed)
        self._mine, self._renewed = new if held else "", start
        self.confirmed.clear()
        return held
