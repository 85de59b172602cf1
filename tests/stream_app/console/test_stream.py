"""The live stream. Its writer has a store object of its own, as another process would."""

import json
import logging
import time
from contextlib import ExitStack

import httpx
import pytest

from stream_app.console import live
from stream_app.console.views import stream
from stream_app.store.database import Store
from tests.support.api import client_of, events_in
from tests.support.desk import Desk
from tests.support.monitoring import served
from tests.support.town import FIRE, chatter, in_order, story

POSTS = in_order(chatter(300, every=10), story(FIRE, 200, 12, name="fire"))


@pytest.fixture(scope="module")
def batch(enrich):
    [batch] = enrich(POSTS)
    return batch


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(live, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(live, "CHANGE_SECONDS", 0)
    monkeypatch.setattr(live, "_POSTS_AT_ONCE", 16)


def since(client, last=None, **options):
    headers = {"Last-Event-ID": last} if last else {}
    answer = client.get("/api/stream", params={"follow": False, **options}, headers=headers)
    return events_in(answer.raise_for_status().text)


def data(events, name):
    return [json.loads(event["data"]) for event in events if event["event"] == name]


def test_a_listener_resumes_from_any_event_and_misses_no_post(new_database, batch):
    with Store(new_database(), durable=False) as store:
        client = client_of(desk := Desk(store))
        [start] = since(client)
        assert data([start], "change")[0]["changed"] == []
        desk.take(batch).work()
        events = since(client_of(desk), start["id"])  # after a restart
        assert [post["id"] for post in data(events, "post")] == [post["id"] for post in POSTS]
        assert [alert["title"] for alert in data(events, "alert")] == ["岚川市场突发火灾"]
        assert data(events, "change")[0]["changed"] == ["posts", "alerts", "summaries"]

        assert data(since(client, events[-6]["id"]), "post") == data(events, "post")[-4:]
        assert [event["event"] for event in since(client, start["id"], only="change")] == ["change"]
        assert data(again := since(client, events[-1]["id"]), "change")[0]["changed"] == []
        assert len(again) == 1
        assert data(since(client, "9999.0.0.0.0"), "post") == []


def test_listeners_share_one_poll_hear_of_new_posts_and_end_with_the_server(
    batch, monkeypatch, caplog
):
    polls, standing = [], live.standing
    monkeypatch.setattr(live, "standing", lambda *given: polls.append(1) or standing(*given))
    monkeypatch.setattr(stream, "MOST_LISTENERS", 8)

    def next_change(lines):
        return json.loads(next(line for line in lines if line.startswith("data: "))[6:])

    with Store("a.db", durable=False) as store, Store("a.db") as other, ExitStack() as opened:
        with served(store) as client:
            listener = opened.enter_context(httpx.Client(base_url=client.base_url, trust_env=False))
            path = "/api/stream?only=change"
            streams = [
                opened.enter_context(listener.stream("GET", path)).iter_lines() for _ in range(8)
            ]
            assert [next_change(lines)["sequence"] for lines in streams] == [0] * 8
            assert client.get(path).status_code == 503
            Desk(other).take(batch, end=3)
            assert [next_change(lines)["sequence"] for lines in streams] == [3] * 8
            polls.clear()
            began = time.monotonic()
            time.sleep(0.3)
            assert len(polls) <= (time.monotonic() - began) / live.POLL_SECONDS + 2
        for lines in streams:  # a stream that was cut off would raise
            assert not [line for line in lines if line.startswith("event: ")]
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
