"""Keep the list short, however busy the watch."""

from collections.abc import Iterable
from math import inf


class Places:
    """One kind's places for 24 hours. When they are taken, a newcomer must outrank a holder.

    No item leaves the list for it, and one window adds at most as many as there are places.

    >>> places = Places(2, taken=[5.0, 3.0])
    >>> places.admit(2.0), places.admit(4.0), places.admit(3.5)
    (False, True, False)
    """

    def __init__(self, count: int, taken: Iterable[float]) -> None:
        self._count, self._left, self._scores = count, count, sorted(taken, reverse=True)

    @property
    def bar(self) -> float:
        """The score to beat."""
        if not self._left:
            return inf
        return self._scores[self._count - 1] if len(self._scores) >= self._count else -inf

    def admit(self, score: float) -> bool:
        if score <= self.bar:
            return False
        self._left, self._scores = self._left - 1, sorted([*self._scores, score], reverse=True)
        return True
