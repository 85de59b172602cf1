"""Serve HTTP on a thread, beside a process's work."""

import errno
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from stream_app.errors import ServiceError
from stream_app.monitoring.options import HttpSettings, is_loopback
from stream_app.monitoring.pulse import Pulse
from stream_app.settings import Settings
from stream_app.store.database import Store

log = logging.getLogger("windvane")

_STOP_SECONDS = 1


@contextmanager
def serving(settings: Settings, pulse: Pulse, store: Store | None) -> Iterator[str | None]:
    """Give the server's URL, or do nothing and give None if `settings.http` asks for none.

    Raises ServiceError if the address cannot be used, or needs a token that is not set.
    """
    if not settings.http.wanted:
        yield None
        return
    with _listen(settings.http) as listener:
        import uvicorn  # these two take half a second, which only a process that serves should pay

        from stream_app.monitoring.app import build_app

        config = uvicorn.Config(
            build_app(settings, pulse, store),
            loop="asyncio",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_STOP_SECONDS,
        )
        server = uvicorn.Server(config)
        thread = Thread(target=server.run, args=[[listener]], name="http", daemon=True)
        thread.start()
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        log.info("Serving at %s.", url)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(2 * _STOP_SECONDS)


def _listen(http: HttpSettings) -> socket.socket:
    host, port = http.endpoint()
    if not (http.token or is_loopback(host)):
        raise ServiceError(
            f"Listening on {host} needs a token; set WINDVANE_HTTP__TOKEN to 16 or more random "
            "characters."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "cannot be listened on"
        raise ServiceError(
            f"Port {port} of {host} {cause}; choose another with WINDVANE_HTTP__ADDRESS=HOST:PORT."
        ) from None
