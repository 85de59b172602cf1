"""Whether a process is getting its work done, and whether a restart could help."""

from stream_app.monitoring.errand import Errand
from stream_app.monitoring.pulse import Pulse, Stage
from stream_app.store.database import Store
from stream_app.store.gauges import Gauges

_PING_SECONDS = 2


class Health:
    def __init__(self, pulse: Pulse, store: Store | None, stall_seconds: float) -> None:
        self._pulse, self._store, self._limit = pulse, store, stall_seconds
        self._ping = Errand(self._reach_store, _PING_SECONDS)

    def store_answers(self) -> bool:
        """A process that needs no store misses none."""
        return bool(self._ping.ask(stale=False))

    def stalled(self) -> list[Stage]:
        return sorted(stage for stage, time in self._pulse.stalls().items() if time > self._limit)

    def hung(self) -> list[Stage]:
        """Leave out jobs: one may rightly be long, and after a restart it would only start over."""
        hangs = self._pulse.hangs().items()
        return sorted(stage for stage, time in hangs if time > self._limit and stage != "jobs")

    def _reach_store(self) -> bool:
        if self._store:
            with self._store.read() as connection:
                Gauges(connection).ping()
        return True
