"""What a user can say of an alert: that it has been seen, or that it should be quiet."""

import time

from stream_app.alerts.public import FOR_EVER
from stream_app.errors import ServiceError
from stream_app.pipeline.windows import HOUR, wall_time
from stream_app.store.alerts import Alerts, watch_of
from stream_app.store.outbox import Transaction, cancel


def acknowledge(connection: Transaction, alert: str, undo: bool = False) -> None:
    now = wall_time()
    _alerts(connection, alert).mark(alert, acknowledged_at=None if undo else now)


def mute(connection: Transaction, alert: str, hours: float | None, undo: bool = False) -> None:
    until = round(time.time() * 1000 + hours * HOUR) if hours else FOR_EVER
    _alerts(connection, alert).mark(alert, muted_until=None if undo else until)
    if not undo:
        cancel(connection, alert)


def _alerts(connection: Transaction, alert: str) -> Alerts:
    if (watch := watch_of(connection, alert)) is None:
        raise ServiceError(f"There is no alert `{alert}`; `windvane export alerts` lists them.")
    return Alerts(connection, watch)
