"""Work that one viewer's request does for all the others."""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

_SHARE_OF_A_CORE = 0.02  # for each answer or, while the process is busy, for all of them
_ALLOWANCE = 0.5  # seconds of work that an answer may take before it is rationed
_MOST_DEBT = _ALLOWANCE + 30 * _SHARE_OF_A_CORE  # so no answer is over half a minute old
_BUSY = 0.25  # of a core
_WATCHED_SECONDS = 15  # an open page asks more often than this


class Memo:
    """The values that were used last, each in only its latest version."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, Lock()
        self._values: OrderedDict[Hashable, tuple[Hashable, Any]] = OrderedDict()

    def get[T](self, key: Hashable, compute: Callable[[], T], version: Hashable = None) -> T:
        with self._lock:
            held = self._values.get(key)
        if held is None or held[0] != version:
            held = version, compute()
        with self._lock:
            other = self._values.pop(key, held)  # another thread may have been quicker
            self._values[key] = held = other if other[0] == version else held
            if len(self._values) > self._size:
                self._values.popitem(last=False)
        value: T = held[1]
        return value

    def clear(self) -> None:
        with self._lock:
            self._values.clear()


@dataclass
class _Held[T]:
    value: T | None = None
    made_at: float = 0
    debt: float = 0
    lock: Lock = field(default_factory=Lock)


class Rationed[T]:
    """Answers, each made afresh until it has had its share of the processor, and then reused.

    So one reader always sees the store as it is, and a crowd costs no more than a few readers.
    """

    def __init__(self, size: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._held, self._clock, self._lock = Memo(size), clock, Lock()
        self._watched: dict[Hashable, float] = {}
        self._sampled, self._busy = (clock(), time.process_time()), False

    def get(self, key: Hashable, compute: Callable[[], T]) -> tuple[T, float | None]:
        """Give the answer, with its age in seconds if it was made before it was asked for."""
        asked_at = self._clock()
        held: _Held[T] = self._held.get(key, _Held)
        rivals = self._rivals(key, asked_at) if held.value is not None else 1
        with held.lock:
            now = self._clock()
            age = now - held.made_at
            debt = max(0.0, held.debt - age * _SHARE_OF_A_CORE)
            if held.value is not None and held.made_at > asked_at:
                return held.value, None
            if held.value is not None and debt > _ALLOWANCE:
                return held.value, age
            began = time.thread_time()
            value = compute()
            if held.value is not None:  # the first is free, since it also fills the caches
                debt = min(debt + rivals * (time.thread_time() - began), _MOST_DEBT)
            held.value, held.made_at, held.debt = value, now, debt
            return value, None

    def _rivals(self, key: Hashable, now: float) -> int:
        """Count the answers that divide one share: in a busy process, all that pages refresh."""
        with self._lock:
            recent = {k: at for k, at in self._watched.items() if now - at < _WATCHED_SECONDS}
            self._watched = recent | {key: now}
            then, spent = self._sampled
            if now - then >= 1:
                self._sampled = now, time.process_time()
                self._busy = self._sampled[1] - spent > _BUSY * (now - then)
            return len(self._watched) if self._busy else 1

    def clear(self) -> None:
        self._held.clear()
