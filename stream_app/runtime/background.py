"""The threads that run window jobs, retention and the wall clock beside ingest, in either shell."""

import logging
import time
from collections.abc import Callable
from threading import Event, Thread
from typing import Self

from stream_app.alerts.ticks import Ticker
from stream_app.errors import PassingError, ServiceError
from stream_app.jobs.runner import JobRunner
from stream_app.monitoring.pulse import Pulse
from stream_app.runtime.retention import Retention
from stream_app.runtime.upkeep import Upkeep

log = logging.getLogger("windvane")

_POLL_SECONDS = 0.25
_TICK_SECONDS = 2.0
_QUIET_SECONDS = 3.0  # without a post, after which a watch is settled
_SETTLE_SECONDS = 15.0  # between two settlings of one watch
_RETRY_SECONDS = 30.0
_YIELD_SECONDS = 0.05  # between two steps of retention, so that ingest gets the lock
_RETENTION_SECONDS = 600.0


class Background:
    """What fails is logged and tried again; ingest never waits for it.

    With a `ticker`, the input has no end at which to settle, so a watch is settled when it is
    quiet.
    """

    def __init__(
        self,
        runner: JobRunner,
        ticker: Ticker | None,
        pulse: Pulse,
        retention: Retention,
        upkeep: Upkeep,
    ) -> None:
        self._runner, self._ticker, self._pulse = runner, ticker, pulse
        self._retention, self._stopping = retention, Event()
        tasks = {"A window job": self._job} | ({"The silence check": self._tick} if ticker else {})
        tasks["Retention"] = self._drop
        tasks |= {"A correction": upkeep.correct, "The search index": upkeep.index}
        self._threads = [
            Thread(target=self._repeat, args=task, name=task[0], daemon=True)
            for task in tasks.items()
        ]
        self._due: dict[str, tuple[int, float, float]] = {}
        """Each watch's latest post, when it was noticed, and when the watch was last settled."""

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _repeat(self, name: str, step: Callable[[], float]) -> None:
        """`step` gives the seconds to wait before the next."""
        pause = 0.0
        while not self._stopping.wait(pause):
            try:
                pause = step()
            except ServiceError as error:
                log.warning("%s will be tried again: %s", name, error)
                pause = 1.0 if isinstance(error, PassingError) else _RETRY_SECONDS
            except Exception:
                log.exception("%s failed, and will be tried again.", name)
                pause = _RETRY_SECONDS

    def _job(self) -> float:
        if self._runner.waiting():
            with self._pulse.working("jobs", 1):
                self._runner.step()
            return 0.0
        self._pulse.idle("jobs")
        if self._ticker:
            self._settle_quiet_watches()
        return _POLL_SECONDS

    def _drop(self) -> float:
        return _YIELD_SECONDS if self._retention.step() else _RETENTION_SECONDS

    def _tick(self) -> float:
        if self._ticker:
            self._ticker.tick()
        return _TICK_SECONDS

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
