"""`windvane serve`."""

import signal
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from stream_app.cli.options import Config, Database
from stream_app.cli.terminal import say

if TYPE_CHECKING:
    from stream_app.settings import Settings


def serve(config: Config = None, db: Database = None) -> None:
    """Serve a store's metrics and health checks, until stopped."""
    from stream_app.monitoring.pulse import Pulse
    from stream_app.monitoring.server import serving
    from stream_app.settings import load_settings
    from stream_app.store.database import Store

    settings = asked_to_serve(load_settings(config, db), True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        Store(settings.db.get_secret_value(), create=False) as store,
        serving(settings, Pulse(), store) as url,
    ):
        say(f"Serving at {url}/metrics")
        while True:
            time.sleep(3600)


def asked_to_serve(settings: "Settings", asked: bool | None) -> "Settings":
    """Apply a command's `--serve` or `--no-serve`."""
    if asked is None:
        return settings
    return settings.model_copy(update={"http": settings.http.model_copy(update={"serve": asked})})
