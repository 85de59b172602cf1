"""The thread that runs window jobs beside ingest, under either shell."""

import logging
import time
from threading import Event, Thread
from typing import Self

from stream_app.errors import PassingError, ServiceError
from stream_app.jobs.runner import JobRunner

log = logging.getLogger("windvane")

_POLL_SECONDS = 0.25
_QUIET_SECONDS = 3.0  # without a post, after which a watch is settled
_SETTLE_SECONDS = 15.0  # between two settlings of one watch
_RETRY_SECONDS = 30.0


class JobThread:
    """A failed job is logged and tried again; ingest never waits for it.

    With `endless`, the input has no end at which to settle, so a watch is settled when it is quiet.
    """

    def __init__(self, runner: JobRunner, endless: bool) -> None:
        self._runner, self._endless = runner, endless
        self._stopping = Event()
        self._thread = Thread(target=self._work, name="jobs", daemon=True)
        self._due: dict[str, tuple[int, float, float]] = {}
        """Each watch's latest post, when it was noticed, and when the watch was last settled."""

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def _work(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            try:
                pause = 0.0 if self._runner.step() else _POLL_SECONDS
                if pause and self._endless:
                    self._settle_quiet_watches()
            except ServiceError as error:
                log.warning("A window job will be tried again: %s", error)
                pause = 1.0 if isinstance(error, PassingError) else _RETRY_SECONDS
            except Exception:
                log.exception("A window job failed, and will be tried again.")
                pause = _RETRY_SECONDS

    def _settle_quiet_watches(self) -> None:
        now = time.monotonic()
        for watch, sequence in self._runner.sequences().items():
            known, noticed, settled = self._due.get(watch, (-1, now, now - _SETTLE_SECONDS))
            if sequence != known:
                noticed = now
            elif now - noticed >= _QUIET_SECONDS and now - settled >= _SETTLE_SECONDS:
                self._runner.settle([watch], wall_clock=True)
                settled = now
            self._due[watch] = sequence, noticed, settled
