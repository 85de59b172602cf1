"""One HTTP request, bounded in time and size, that leaks nothing of its URL."""

from functools import partial
from threading import Event

import httpx

from producers.web import within
from stream_app.delivery.services.contract import Reply, Request

_MOST_BYTES = 16_384
_HEADERS = {
    "content-type": "application/json",
    "accept-encoding": "identity",
    "user-agent": "windvane",
}


def post(request: Request, seconds: float, abandon: Event) -> Reply:
    """Raise NoReplyError after `seconds` in all, or as soon as `abandon` is set."""
    return within(partial(_exchange, request), seconds, abandon)


async def _exchange(request: Request, client: httpx.AsyncClient) -> Reply:
    headers, body = _HEADERS | request.headers, b""
    async with client.stream("POST", request.url, headers=headers, content=request.body) as answer:
        async for chunk in answer.aiter_raw():  # raw, so that nothing is inflated
            body += chunk
            if len(body) >= _MOST_BYTES:
                break
        return Reply(answer.status_code, body[:_MOST_BYTES], answer.headers.get("retry-after"))
