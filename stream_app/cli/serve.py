"""`windvane serve`."""

import signal
from contextlib import suppress
from typing import TYPE_CHECKING

from stream_app.cli.options import Config, Database, Language
from stream_app.cli.terminal import say

if TYPE_CHECKING:
    from stream_app.settings import Settings


def serve(config: Config = None, db: Database = None, lang: Language = None) -> None:
    """Serve a store's console, API and metrics, until stopped."""
    from stream_app.cli.wording import phrases
    from stream_app.monitoring.pulse import Pulse
    from stream_app.monitoring.server import serving
    from stream_app.runtime.upkeep import Upkeep
    from stream_app.settings import load_settings
    from stream_app.store.database import Store

    settings = asked_to_serve(load_settings(config, db), True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        Store(settings.db.get_secret_value(), create=False) as store,
        serving(settings, Pulse(), store) as url,
    ):
        say(phrases(lang).serving.format(url))
        Upkeep(store, settings, owner=False).forever()


def asked_to_serve(settings: Settings, asked: bool | None) -> Settings:
    """Apply a command's `--serve` or `--no-serve`."""
    if asked is None:
        return settings
    return settings.model_copy(update={"http": settings.http.model_copy(update={"serve": asked})})
