"""Ask a feed for one page."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from ipaddress import ip_address
from socket import inet_aton, inet_ntoa
from threading import Event

import httpx

from producers.feeds.bodies import BodyError, read_body
from producers.feeds.errors import FeedError, NoPageError
from producers.web import NoReplyError, retry_seconds, within

_MOST_REDIRECTS = 5
_LONGEST_WAIT = 86_400.0
_VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
_HEADERS = {
    "accept": "application/rss+xml, application/atom+xml, application/json, */*;q=0.5",
    "accept-encoding": "gzip",
    "user-agent": "windvane",
}


@dataclass(frozen=True, repr=False)
class Page:
    url: httpx.URL
    """Where it came from, after any redirect."""
    body: bytes
    charset: str | None = None
    conditions: dict[str, str] = field(default_factory=dict)
    """The headers that ask for it again only if it has changed."""
    next_link: str | None = None


class Fetcher:
    """The feed's own headers and password go only to the feed's own host."""

    def __init__(self, url: str, headers: Mapping[str, str], seconds: float) -> None:
        self.url, self._seconds = httpx.URL(url), seconds
        self._headers = {name.lower(): value for name, value in headers.items()}

    def get(self, url: httpx.URL, conditions: Mapping[str, str], stop: Event) -> Page | None:
        """Give None if the page has not changed. Raises FeedError."""
        try:
            answer = within(partial(self._follow, url, conditions), self._seconds, stop)
        except NoReplyError as error:
            raise FeedError(f"gave {error}") from None
        if isinstance(answer, FeedError):
            raise answer
        return answer

    async def _follow(
        self, url: httpx.URL, conditions: Mapping[str, str], client: httpx.AsyncClient
    ) -> Page | FeedError | None:
        """A failure is returned, because `within` hides the text of all that is raised."""
        for _ in range(_MOST_REDIRECTS + 1):
            if not self._may_ask(url):
                return FeedError("points to a private address on another host", lasting=True)
            own = self._is_own(url)
            headers = _HEADERS | (self._headers if own else {}) | dict(conditions)
            login = (self.url.username, self.url.password) if own and self.url.userinfo else None
            async with client.stream("GET", url, headers=headers, auth=login) as answer:
                if not answer.next_request:
                    return await _page(answer)
                url = answer.next_request.url
        return FeedError(f"redirects more than {_MOST_REDIRECTS} times", lasting=True)

    def _is_own(self, url: httpx.URL) -> bool:
        home, place = (self.url.scheme, self.url.port), (url.scheme, url.port)
        upgraded = (home, place) == (("http", None), ("https", None))
        return url.host == self.url.host and (place == home or upgraded)

    def _may_ask(self, url: httpx.URL) -> bool:
        return url.host == self.url.host or _is_private(self.url.host) or not _is_private(url.host)


async def _page(answer: httpx.Response) -> Page | FeedError | None:
    status, headers = answer.status_code, answer.headers
    if status in (204, 304):
        return None
    if not answer.is_success:
        wait = retry_seconds(headers.get("retry-after"), _LONGEST_WAIT)
        lasting = status < 500 and status not in (408, 425, 429) and not wait
        mend = "check its `headers`" if status in (401, 403) else "check its address"
        kind = NoPageError if status in (400, 404, 410, 416, 422) else FeedError
        return kind(f"answered HTTP {status}" + f"; {mend}" * lasting, lasting, wait)
    try:
        body = await read_body(answer.aiter_raw(), headers)
    except BodyError as error:
        return FeedError(f"gave an answer that {error}", lasting=True)
    conditions = {
        asking: headers[given]
        for given, asking in _VALIDATORS.items()
        if given in headers and headers[given].isascii()
    }
    link = answer.links.get("next", {}).get("url")
    return Page(answer.url, body, answer.charset_encoding, conditions, link)


def _is_private(host: str) -> bool:
    with suppress(OSError, ValueError):
        host = inet_ntoa(inet_aton(host))  # resolvers also take 127.1 and 2130706433
    try:
        return not ip_address(host).is_global
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
