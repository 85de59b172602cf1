"""Ask something of a store that may never answer, and wait for it only so long."""

import logging
import time
from collections.abc import Callable
from threading import Lock, Thread

from stream_app.errors import ServiceError

log = logging.getLogger("windvane")

_REST = 9  # times as long as the call took, so that no rate of requests can load the store


class Errand[Answer]:
    """At most one call is under way, on a thread of its own, however many callers ask."""

    def __init__(self, call: Callable[[], Answer], patience: float) -> None:
        self._call, self._patience, self._lock = call, patience, Lock()
        self._thread: Thread | None = None
        self._started = self._free_at = 0.0
        self._answer: Answer | None = None

    def ask(self, stale: bool) -> Answer | None:
        """Give None if the call failed. If it is overdue, give the last answer only if `stale`."""
        with self._lock:
            now, thread = time.monotonic(), self._thread
            if thread is None or (not thread.is_alive() and now >= self._free_at):
                thread = self._thread = Thread(target=self._run, name="errand", daemon=True)
                self._started = now
                thread.start()
            deadline = self._started + self._patience
        thread.join(max(deadline - now, 0))
        return self._answer if stale or not thread.is_alive() else None

    def _run(self) -> None:
        try:
            self._answer = self._call()
        except Exception as error:
            self._answer = None
            if not isinstance(error, ServiceError):  # an outage shows in the metrics
                log.exception("The store's figures could not be read.")
        else:
            end = time.monotonic()
            self._free_at = end + _REST * min(end - self._started, self._patience)
