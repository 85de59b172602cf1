"""The threads that empty the outbox beside ingest, under either shell."""

import logging
import time
from threading import Event, Thread
from typing import TYPE_CHECKING, Self

from stream_app.errors import PassingError
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.outbox import channel_states

if TYPE_CHECKING:
    from stream_app.delivery.courier import Courier, Pace

log = logging.getLogger("windvane")

_POLL_SECONDS = 0.25
_GRACE_SECONDS = 2.0  # for a request under way at the end, which would otherwise be repeated
_RETRY_SECONDS = 30.0


class Dispatcher:
    """Each channel has a thread, so a dead one delays no other.

    Raises ServiceError at once if a channel's variables are unset or wrong.
    """

    def __init__(self, store: Store, settings: Settings, pace: Pace | None = None) -> None:
        self._store, self._stopping, self._draining = store, Event(), Event()
        self._couriers: list[Courier] = []
        if settings.channels:
            from stream_app.delivery import courier  # which brings httpx

            zone = settings.timezone
            self._couriers = [courier.Courier(store, c, zone, pace) for c in settings.channels]
        self._threads = [
            Thread(target=self._work, args=[each], name=f"channel {each.name}", daemon=True)
            for each in self._couriers
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        for courier, thread in zip(self._couriers, self._threads, strict=True):
            thread.join(max(deadline - time.monotonic(), 0))
            courier.abandon.set()
        for thread in self._threads:
            thread.join()

    def drain(self, seconds: float) -> int:
        """Wait up to `seconds` for what can go in that time, and count what is still waiting."""
        if not self._couriers:
            return 0
        deadline = time.monotonic() + seconds
        self._draining.set()
        try:
            while (left := deadline - time.monotonic()) > 0 and self._is_busy(left):
                time.sleep(min(left, _POLL_SECONDS / 2))
        finally:
            self._draining.clear()
        with self._store.read() as connection:
            states = channel_states(connection)
        return sum(states[each.name].waiting for each in self._couriers if each.name in states)

    def _is_busy(self, seconds: float) -> bool:
        return any(courier.is_busy(seconds) for courier in self._couriers)

    def _work(self, courier: Courier) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            try:
                pause = 0.0 if courier.step(self._draining.is_set()) else _POLL_SECONDS
            except PassingError as error:
                log.warning("The channel `%s` waits for the store: %s", courier.name, error)
                pause = 1.0
            except Exception:
                log.exception("The channel `%s` failed, and will be tried again.", courier.name)
                pause = _RETRY_SECONDS
