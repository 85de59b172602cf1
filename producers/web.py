"""What every outgoing HTTP request needs: a bound on its time, and silence about its URL."""

import asyncio
import logging
import ssl
import time
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from email.utils import parsedate_to_datetime
from functools import cache
from threading import Event
from typing import Any

import httpx

type Exchange[Answer] = Callable[[httpx.AsyncClient], Coroutine[Any, Any, Answer]]

_LOOK_UP_SECONDS = 0.1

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


def within[Answer](exchange: Exchange[Answer], seconds: float, abandon: Event) -> Answer:
    """Raise NoReplyError after `seconds` in all, or as soon as `abandon` is set."""
    try:
        return asyncio.run(_timed(exchange, seconds, abandon))
    except NoReplyError:
        raise
    except Exception as error:  # noqa: BLE001
        # Any error's text can quote the URL, so none may escape to a log. Only its class is named.
        unsent = isinstance(error, httpx.ConnectError | httpx.ProxyError)
        cause = "no connection" if unsent else "no usable answer"
        raise NoReplyError(f"{cause} ({type(error).__name__})", not unsent) from None


def retry_seconds(header: str | None, most: float) -> float:
    """Give the seconds that Retry-After asks for, as a number or as a date."""
    asked = (header or "").strip()
    try:
        if asked.replace(".", "", 1).isdecimal():
            seconds = float(asked)
        else:
            seconds = parsedate_to_datetime(asked).timestamp() - time.time()
    except ValueError, OverflowError:
        return 0
    return min(max(seconds, 0), most)


async def _timed[Answer](exchange: Exchange[Answer], seconds: float, abandon: Event) -> Answer:
    """httpx times each read alone, so a byte a second would hold a blocking call for ever."""
    _secretive.set(True)
    task, deadline = asyncio.create_task(_with_client(exchange)), time.monotonic() + seconds
    while time.monotonic() < deadline and not abandon.is_set():
        await asyncio.wait([task], timeout=_LOOK_UP_SECONDS)
        if task.done():
            return task.result()
    limit = "before Windvane stopped" if abandon.is_set() else f"in {seconds:g} seconds"
    raise NoReplyError(f"no answer {limit}", may_have_arrived=True)


async def _with_client[Answer](exchange: Exchange[Answer]) -> Answer:
    async with httpx.AsyncClient(verify=_trust(), timeout=None, follow_redirects=False) as client:
        return await exchange(client)


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()
