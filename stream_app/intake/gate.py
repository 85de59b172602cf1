"""How many requests may come, and how many may wait."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fastapi import HTTPException

MOST_WAITING = 64
_A_SECOND, _BURST = 100, 1000


class Gate:
    """A token bucket, and a count of requests under way. It is used from one event loop."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._filled = clock, clock()
        self._tokens, self._waiting = float(_BURST), 0

    @contextmanager
    def admitted(self) -> Iterator[None]:
        """Raises HTTPException 429 before any of the body is read."""
        now = self._clock()
        self._tokens = min(self._tokens + (now - self._filled) * _A_SECOND, _BURST)
        self._filled = now
        if self._tokens < 1 or self._waiting >= MOST_WAITING:
            limit = f"{_A_SECOND} a second" if self._tokens < 1 else f"{MOST_WAITING} at once"
            cause = f"Requests are limited to {limit}; wait, and send more posts in each."
            raise HTTPException(429, cause, {"Retry-After": "1"})
        self._tokens -= 1
        self._waiting += 1
        try:
            yield
        finally:
            self._waiting -= 1
