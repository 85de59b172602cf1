"""The Python API, beyond the examples in docs/python.md."""

from datetime import datetime

import pytest

import windvane
from stream_app.pipeline.track import Tracker
from stream_app.settings import Settings
from stream_app.store.database import Store
from tests.support.commands import contents


def test_cluster_finds_the_events_that_the_monitor_stores(enrich, demo_posts):
    posts = demo_posts[1500:1750]
    with Store("a.db") as store:
        Tracker(store, Settings()).track(enrich(posts))
    tables, stored = contents("a.db", ["memberships", "events"]), {}
    roots = {event["id"]: event["root"] for event in tables["events"]}
    for row in tables["memberships"]:
        if row["event"]:
            stored.setdefault(roots[row["event"]], []).append(row["sequence"] - 1)
    assert {e.posts for e in windvane.cluster(posts)} == set(map(tuple, stored.values()))


def test_empty_cells_and_empty_lists_are_no_error():
    assert [r.sentiment for r in windvane.analyse([None, float("nan"), ""])] == ["unscored"] * 3
    assert windvane.analyse([]) == windvane.cluster([]) == windvane.fit_topics([]) == []


def test_a_missing_time_is_named_by_its_position():
    posts = [{"text": "下雨了", "created_at": datetime(2025, 8, 20, 14)}, {"text": "雨停了"}]
    with pytest.raises(ValueError, match="Post 1"):
        windvane.cluster(posts)


def test_one_string_is_not_taken_for_a_list_of_characters():
    with pytest.raises(TypeError, match="list"):
        windvane.analyse("下雨了")
