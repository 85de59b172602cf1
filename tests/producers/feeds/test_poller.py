import gzip
import logging
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import repeat
from threading import Event

import pytest

from producers.errors import InputError
from producers.feeds.errors import FeedError
from producers.feeds.options import Feed
from producers.feeds.poller import Poller
from producers.feeds.sink import UnconfirmedError
from producers.feeds.supervisor import Supervisor
from tests.support.sites import rss, site

SECRET = "s3cr3t-t0ken"


def item(number, minutes_ago=600):
    written = format_datetime(datetime.now(UTC) - timedelta(minutes=minutes_ago), usegmt=True)
    return {"guid": f"p{number}", "description": f"第{number}条", "pubDate": written}


def posts(numbers):
    return [{"id": f"p{n}", "text": f"第{n}条", "created_at": 1_755_000_000 + n} for n in numbers]


@pytest.fixture
def poller(server, reading, cursors):
    def start(path="/feed", **settings):
        return Poller(Feed(**{"name": "f", "url": server.url + path} | settings), reading, cursors)

    return start


@pytest.fixture
def poll(sink):
    def once(poller, *fields):
        poller.poll(sink, Event())
        found = sink.take()
        if fields:
            return [tuple(post.get(field) for field in fields) for post in found]
        return [int(post["id"][1:]) for post in found]

    return once


def test_old_items_of_the_first_poll_are_history_and_none_comes_twice(server, poller, poll):
    server.answer = rss(item(3, 5), {"guid": "p4", "title": "没有时间"}, item(2), item(1, 700))
    history = [("p1", "REPLAY"), ("p2", "REPLAY")]
    assert poll(poller(), "id", "mode") == [*history, ("p3", "LIVE"), ("p4", "REPLAY")]
    server.answer = rss(item(5), item(3, 5), {"guid": "p4", "title": "没有时间"})
    assert poll(poller(), "id", "mode") == [("p5", "LIVE")]


def test_an_unchanged_feed_is_not_sent_again_even_after_a_restart(server, poller, poll):
    validators = {"ETag": '"v1"', "Last-Modified": "Wed, 20 Aug 2025 06:20:00 GMT"}
    server.answer = 200, validators, rss(item(1))
    assert poll(poller()) == [1]
    server.answer = 304, {}, b""
    assert poll(poller()) == poll(poller()) == []
    asked = server.asked[-1].headers
    assert [asked["If-None-Match"], asked["If-Modified-Since"]] == [*validators.values()]


def test_what_was_not_confirmed_is_asked_for_again(server, poller, poll, sink):
    server.answer, sink.room, feed = (200, {"ETag": '"v1"'}, rss(item(1))), 0, poller()
    with pytest.raises(UnconfirmedError):
        poll(feed)
    sink.room = None
    assert poll(feed) == [1]
    assert "If-None-Match" not in server.asked[-1].headers


def test_a_json_feed_is_mapped_and_its_html_becomes_text(server, poller, poll):
    text = '停水了<img alt="[泪]" src="a.png"><br />a &lt; b'
    blog = {"key": 7, "body": text, "when": "5分钟前", "by": {"name": "某人"}, "likes": 1}
    server.answer = {"ok": 1, "data": {"cards": [{"blog": blog}]}}
    paths = {"id": "key", "text": "body", "created_at": "when", "author": "by.name"}
    mapping = {field: f"blog.{path}" for field, path in paths.items()}
    feed = poller(items="data.cards", map=mapping, source="tieba")
    [found] = poll(feed, "id", "text", "author", "source", "mode")
    assert [*map(str, found)] == ["7", "停水了[泪]\na < b", "某人", "tieba", "LIVE"]
    blog |= {"when": "6分钟前", "likes": 2}
    assert poll(feed, "id") == []


def test_the_list_is_found_unless_there_are_two(server, poller, poll):
    server.answer = {"tabs": [{"name": "hot"}], "data": {"list": posts([1])}}
    assert poll(poller()) == [1]
    server.answer = {"hot": posts([2]), "new": posts([3])}
    with pytest.raises(FeedError, match=r"`hot` and `new`.*`items`"):
        poll(poller("/other"))


PAGING = {
    "page": {"page_parameter": "page"},
    "offset": {"offset_parameter": "offset"},
    "token": {"page_parameter": "offset", "next": "more.token"},
    "address": {"next": "more.url"},
    "header": {},
    "usual": {},
}


def paged(numbers, kind):
    def answer(request):
        start = int(request.query.get("offset", 3 * int(request.query.get("page", 1)) - 3))
        if start and start >= len(numbers) and kind == "page":
            return 404, {}, b""
        token = start + 3 if start + 3 < len(numbers) else None
        more = {"token": token, "url": token and f"?offset={token}"}
        link = {"Link": f'<{more["url"]}>; rel="next"'} if token and kind == "header" else {}
        usual = {"next": more["url"]} if kind == "usual" else {}
        return 200, link, {"data": posts(numbers[start : start + 3]), "more": more} | usual

    return answer


@pytest.mark.parametrize("kind", PAGING)
def test_paging_goes_back_only_as_far_as_what_is_known(server, poller, poll, kind):
    server.answer = paged(range(19, -1, -1), kind)
    assert poll(poller(**PAGING[kind])) == [*range(20)]
    server.answer, server.asked = paged(range(23, -1, -1), kind), []
    assert poll(poller(**PAGING[kind])) == [20, 21, 22, 23]
    assert len(server.asked) == 3


@pytest.mark.parametrize("kind", PAGING)
def test_a_feed_that_grows_at_its_end_is_taken_up_there(server, poller, poll, kind):
    server.answer, feed = paged(range(14), kind), poller(**PAGING[kind], most_pages=4)
    first = poll(feed, "id", "mode") + poll(feed, "id", "mode")
    assert first == [(f"p{n}", "REPLAY") for n in range(14)]
    server.answer, server.asked = paged(range(16), kind), []
    assert poll(feed, "id", "mode") == [("p14", "LIVE"), ("p15", "LIVE")]
    assert len(server.asked) <= 3
    server.answer, feed = paged(range(17), kind), poller(**PAGING[kind], most_pages=4)
    assert poll(feed) + poll(feed) == [16]


def test_a_failure_on_a_later_page_leaves_no_gap(server, poller, poll, sink):
    server.answer = paged([0], "page")
    poll(poller(**PAGING["page"]))
    whole = paged(range(9, -1, -1), "page")
    server.answer = lambda asked: (500, {}, b"") if asked.query.get("page") == "3" else whole(asked)
    with pytest.raises(FeedError, match="HTTP 500"):
        poll(poller(**PAGING["page"]))
    assert len(sink.take()) == 6
    server.answer = whole
    assert poll(poller(**PAGING["page"])) == [1, 2, 3]


def test_a_server_that_ignores_the_page_is_asked_twice(server, poller, poll):
    server.answer = posts([1, 2, 3])
    assert poll(poller(page_parameter="page")) == [1, 2, 3]
    assert len(server.asked) == 2


def drip():
    for byte in repeat(b" ", 200):
        time.sleep(0.02)
        yield byte


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (drip, "no answer in 0.5 seconds"),
        (lambda: repeat(b" " * 2**20), "over 8 MiB"),
        (lambda: (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 2**24, 1)), "over 8 MiB"),
        (lambda: "<html><body>请登录</body></html>", "neither RSS"),
        (lambda: '<!DOCTYPE a [<!ENTITY b "c">]><rss version="2.0"/>', "entities"),
        (lambda: "[" * 100_000, "nested too deeply"),
        (lambda: [{}] * 10_001, "over 10,000 items"),
        (lambda: (302, {"Location": f"/{SECRET}"}, b""), "redirects"),
        (lambda: (401, {}, SECRET), "HTTP 401"),
    ],
)
def test_a_bad_answer_is_refused_with_no_secret(server, poller, poll, caplog, answer, cause):
    caplog.set_level(logging.DEBUG)
    server.answer, seconds = lambda _: answer(), 0.5 if answer is drip else 30
    feed = poller(f"/{SECRET}?key={SECRET}", headers={"X-Key": SECRET}, timeout_seconds=seconds)
    with pytest.raises(FeedError, match=cause) as failure:
        poll(feed)
    assert SECRET not in caplog.text + str(failure.value)


def test_headers_do_not_follow_a_redirect_to_another_server(server, poller, poll, monkeypatch):
    monkeypatch.setenv("KEY", SECRET)
    with site((200, {"Content-Encoding": "gzip"}, gzip.compress(rss(item(1)).encode()))) as other:
        server.answer = 301, {"Location": other.url}, b""
        assert poll(poller(headers_env={"X-Key": "KEY"})) == [1]
    assert [asked.headers["X-Key"] for asked in server.asked + other.asked] == [SECRET, None]


def test_failures_back_off_and_retry_after_is_respected(server, poller, sink, monkeypatch):
    answers = [(500, {}, b"")] * 3 + [(429, {"Retry-After": "900"}, b""), rss(item(1))]
    server.answer, pauses = lambda _: answers.pop(0), []

    class Hasty(Event):
        def wait(self, seconds=None):
            if seconds is None:
                return super().wait()
            pauses.append(seconds)
            return not answers and not self.set()

    monkeypatch.setattr("producers.feeds.supervisor.Event", Hasty)
    Supervisor([poller(every_seconds=10)], sink).run()
    assert pauses == pytest.approx([11, 22, 44, 900, 10], rel=0.1)
    assert len(sink.take()) == 1


def test_a_wrong_address_ends_the_run_unless_the_feed_has_worked(server, poller, poll, sink):
    server.answer = 404, {}, b""
    with pytest.raises(InputError, match="The feed `f` answered HTTP 404; check its address"):
        Supervisor([poller()], sink).run()
    server.answer = rss()
    poll(poller())
    assert poller().proven
