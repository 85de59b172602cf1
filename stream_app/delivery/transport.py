"""One HTTP request, bounded in time and size, that leaks nothing of its URL."""

import asyncio
import logging
import ssl
import time
from contextvars import ContextVar
from functools import cache
from threading import Event

import httpx

from stream_app.delivery.services.contract import Reply, Request

_MOST_BYTES = 16_384
_LOOK_UP_SECONDS = 0.1
_HEADERS = {
    "content-type": "application/json",
    "accept-encoding": "identity",
    "user-agent": "windvane",
}

# httpx logs each URL, and httpcore each answer's headers. Other users of them are left alone.
_secretive = ContextVar("secretive", default=False)
for _name in (
    "httpx",
    *(f"httpcore.{part}" for part in ("connection", "http11", "proxy", "socks")),
):
    logging.getLogger(_name).addFilter(lambda _: not _secretive.get())


class NoReplyError(Exception):
    """`may_have_arrived` is False only if the request cannot have been read."""

    def __init__(self, cause: str, may_have_arrived: bool) -> None:
        super().__init__(cause)
        self.may_have_arrived = may_have_arrived


def post(request: Request, seconds: float, abandon: Event) -> Reply:
    """Raise NoReplyError after `seconds` in all, or as soon as `abandon` is set."""
    try:
        return asyncio.run(_within(request, seconds, abandon))
    except NoReplyError:
        raise
    except Exception as error:  # noqa: BLE001
        # Any error's text can quote the URL, so none may escape to a log. Only its class is named.
        unsent = isinstance(error, httpx.ConnectError | httpx.ProxyError)
        cause = "no connection" if unsent else "no usable answer"
        raise NoReplyError(f"{cause} ({type(error).__name__})", not unsent) from None


async def _within(request: Request, seconds: float, abandon: Event) -> Reply:
    """httpx times each read alone, so a byte a second would hold a blocking call for ever."""
    _secretive.set(True)
    exchange, deadline = asyncio.create_task(_exchange(request)), time.monotonic() + seconds
    while time.monotonic() < deadline and not abandon.is_set():
        await asyncio.wait([exchange], timeout=_LOOK_UP_SECONDS)
        if exchange.done():
            return exchange.result()
    limit = "before Windvane stopped" if abandon.is_set() else f"in {seconds:g} seconds"
    raise NoReplyError(f"no answer {limit}", may_have_arrived=True)


async def _exchange(request: Request) -> Reply:
    client = httpx.AsyncClient(verify=_trust(), timeout=None, follow_redirects=False)
    headers, body = _HEADERS | request.headers, b""
    async with (
        client,
        client.stream("POST", request.url, headers=headers, content=request.body) as answer,
    ):
        async for chunk in answer.aiter_raw():  # raw, so that nothing is inflated
            body += chunk
            if len(body) >= _MOST_BYTES:
                break
        return Reply(answer.status_code, body[:_MOST_BYTES], answer.headers.get("retry-after"))


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()
