"""The address of a feed's next page."""

import httpx

from producers.addresses import is_url
from producers.feeds.fetching import Page
from producers.feeds.items import at_path
from producers.feeds.options import Feed

_USUAL_PATHS = ("next", "next_url", "links.next", "paging.next")


def next_page(
    feed: Feed, url: httpx.URL, page: Page, document: object, items: int
) -> httpx.URL | None:
    """`url` was asked for, and gave `page` with so many `items`."""
    if feed.offset_parameter:
        return _advanced(url, feed.offset_parameter, 0, items)
    if feed.page_parameter and not feed.next:
        return _advanced(url, feed.page_parameter, 1, 1)
    if feed.next:
        named = at_path(document, feed.next)
        if not named or named == "0" or not isinstance(named, str | int):
            return None
        if feed.page_parameter:
            return url.copy_set_param(feed.page_parameter, named)
        return _linked(page, str(named))
    usual = (at_path(document, path) for path in _USUAL_PATHS)
    links = (link for link in usual if isinstance(link, str) and _is_link(link))
    return _linked(page, page.next_link or next(links, ""))


def _is_link(text: str) -> bool:
    """A token may start with a slash too, but has no query."""
    return is_url(text) or (text.startswith(("/", "?")) and "?" in text)


def _advanced(url: httpx.URL, parameter: str, first: int, step: int) -> httpx.URL:
    written = url.params.get(parameter, "")
    return url.copy_set_param(parameter, (int(written) if written.isdecimal() else first) + step)


def _linked(page: Page, link: str) -> httpx.URL | None:
    try:
        return page.url.join(link) if link else None
    except httpx.InvalidURL:
        return None
