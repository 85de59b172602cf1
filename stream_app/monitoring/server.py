"""Serve HTTP on a thread, beside a process's work."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from producers.feeds.sink import Sink
from stream_app.errors import ServiceError
from stream_app.monitoring.options import HttpSettings, is_loopback
from stream_app.monitoring.pulse import Pulse
from stream_app.settings import Settings
from stream_app.store.database import Store

_STOP_SECONDS = 1


@contextmanager
def serving(
    settings: Settings,
    pulse: Pulse,
    store: Store | None,
    sink: Sink | None = None,
    any_port: bool = False,
) -> Iterator[str | None]:
    """Give the server's URL, or do nothing and give None if `settings.http` asks for none.

    Posted posts go to `sink`. With `any_port`, a free port stands in for one that is in use.
    Raises ServiceError if the address cannot be used, or needs a token that is not set.
    """
    if not settings.http.wanted:
        yield None
        return
    with _listen(settings.http, any_port) as listener:
        # asyncio leaves this unset on a socket that it is given, so each answer would wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        import uvicorn  # these two take half a second, which only a process that serves should pay

        from stream_app.intake.route import intake_router
        from stream_app.monitoring.app import build_app

        app = build_app(settings, pulse, store, [intake_router(sink)])
        config = uvicorn.Config(
            app,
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
        url = f"http://{_bracketed(host)}:{port}"
        try:
            yield url
        finally:
            app.state.closing.set()
            server.should_exit = True
            thread.join(2 * _STOP_SECONDS)


def _listen(http: HttpSettings, any_port: bool) -> socket.socket:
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
        if any_port and port:
            return _listen(http.model_copy(update={"address": f"{_bracketed(host)}:0"}), False)
        cause = "is in use" if error.errno == errno.EADDRINUSE else "cannot be listened on"
        raise ServiceError(
            f"Port {port} of {host} {cause}; choose another with WINDVANE_HTTP__ADDRESS=HOST:PORT."
        ) from None


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
