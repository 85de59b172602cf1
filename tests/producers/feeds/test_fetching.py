"""Where a feed may lead. A mock stands for the network, so no address is ever contacted."""

from threading import Event

import httpx
import pytest

from producers.feeds.errors import FeedError
from producers.feeds.fetching import Fetcher


@pytest.fixture
def redirected(monkeypatch):
    """Give a function that polls a feed which redirects once, and the requests that were made."""
    requests, client = [], httpx.AsyncClient

    def poll(feed, target):
        def answer(request):
            requests.append(request)
            if len(requests) == 1:
                return httpx.Response(302, headers={"location": target})
            return httpx.Response(204)

        transport = httpx.MockTransport(answer)
        monkeypatch.setattr(httpx, "AsyncClient", lambda **_: client(transport=transport))
        fetcher = Fetcher(feed, {"Authorization": "secret"}, 5)
        fetcher.get(fetcher.url, {}, Event())

    return poll, requests


@pytest.mark.parametrize(
    "host", ["localhost", "a.localhost.", "127.0.0.1", "127.1", "2130706433", "[::1]", "10.0.0.1"]
)
def test_a_public_feed_cannot_lead_to_a_private_address(redirected, host):
    poll, requests = redirected
    with pytest.raises(FeedError, match="private address"):
        poll("https://feed.example/rss", f"http://{host}/rss")
    assert [request.url.host for request in requests] == ["feed.example"]


@pytest.mark.parametrize(
    ("feed", "target", "header"),
    [
        ("http://feed.example/rss", "https://feed.example/new", "secret"),
        ("https://feed.example/rss", "http://feed.example/new", None),
        ("https://feed.example/rss", "https://other.example/rss", None),
        ("http://127.0.0.1:1200/rss", "http://localhost:1200/rss", None),
    ],
)
def test_other_redirects_are_followed_and_only_its_own_host_gets_its_headers(
    redirected, feed, target, header
):
    poll, requests = redirected
    poll(feed, target)
    assert (requests[1].url, requests[1].headers.get("authorization")) == (target, header)
