"""The store's metrics, against counts made from the posts themselves."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import pytest
from msgspec.structs import replace
from prometheus_client import generate_latest
from sqlalchemy import event, insert, update

from stream_app.monitoring import errand, rankings
from stream_app.monitoring.collectors import StoreCollector
from stream_app.monitoring.health import Health
from stream_app.monitoring.pulse import Pulse
from stream_app.monitoring.samples import CATALOGUE
from stream_app.pipeline.track import Tracker
from stream_app.pipeline.windows import HOUR
from stream_app.settings import Settings
from stream_app.store import schema
from stream_app.store.database import Store
from stream_app.store.gauges import Gauges, RejectTally
from stream_app.store.queries import Queries
from tests.support.monitoring import DEPLOY, Page, served


@dataclass
class Clock:
    now: float = 0.0

    def monotonic(self):
        return self.now


@pytest.fixture(autouse=True)
def _no_rest(monkeypatch):
    monkeypatch.setattr(errand, "_REST", 0)


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(rankings, "time", fake := Clock())
    return fake


def test_the_figures_of_a_replay_equal_those_counted_from_its_posts(
    new_database, demo_batch, enrich
):
    entries = demo_batch.entries[:2000]
    with Store(new_database()) as store, served(store) as client:
        tracker = Tracker(store, Settings())
        tracker.track([replace(demo_batch, entries=entries + entries[:7]), *enrich([b"{", {}])])
        client.get("/metrics")
        tracker.track(enrich([b"["]))
        page = Page(client.get("/metrics"))
        with store.read() as connection:
            posts = list(Queries(connection).posts(1))
    counts = {"stored": 2000, "repeats": 7, "unmatched": 0, "rejected": 3}
    assert page.by("outcome", "store_inputs_total") == counts
    assert +Counter(page.by("cause", "store_rejects_total")) == {"bad_json": 2, "no_text": 1}
    assert page.value("jobs_waiting") > 0
    assert page.value("watch_time_seconds") * 1000 == posts[-1].created_at

    def within(first, last):
        now = posts[-1].created_at // HOUR
        return [post for post in posts if first >= now - post.created_at // HOUR >= last]

    for period, hours in {"this_hour": (0, 0), "last_hour": (1, 1), "last_day": (24, 1)}.items():
        expected = Counter(post.sentiment for post in within(*hours))
        assert +Counter(page.by("sentiment", "period_posts", period=period)) == expected
    sizes = Counter(post.root for post in within(4, 0) if post.root)
    top = sorted(sizes, key=lambda root: (-sizes[root], root))[:10]
    assert [*page.by("event", "event_info")] == [f"all-{root}" for root in top]
    assert [*page.by("rank", "event_posts").values()] == [sizes[root] for root in top]


def test_a_reject_that_commits_out_of_turn_is_counted():
    with Store("a.db") as store, store.write() as connection:
        zeros = dict.fromkeys(["sequence", "model_since", "watermark", *schema.COUNTERS], 0)
        connection.execute(insert(schema.watches).values(name="a", model="", lanes="", **zeros))
        tally = RejectTally()
        for count, number in enumerate([2, 1, 3], 1):
            row = {"number": number, "key": bytes([number]), "place": "", "detail": ""}
            connection.execute(insert(schema.rejects).values(cause="bad_json", **row))
            connection.execute(update(schema.watches).values(rejected=count))
            tally = Gauges(connection).rejects(tally)
            assert tally.causes == {"bad_json": count}


def test_series_stay_bounded_while_events_come_and_go(demo_batch, clock):
    pages = []
    with Store("a.db") as store, served(store, top_events=3, ranking_seconds=60) as client:
        tracker = Tracker(store, Settings())
        for start in range(0, 3400, 100):
            tracker.track([replace(demo_batch, entries=demo_batch.entries[start : start + 100])])
            pages.append(Page(client.get("/metrics")))
            clock.now += 30
    events = {name for page in pages for name in page.by("event", "event_info")}
    assert len(events) > 10
    new = set.union(*(page.series() for page in pages)) - pages[0].series()
    assert {name for name, *_ in new} == {"windvane_event_info"}
    assert {len(page.find("event_info")) for page in pages} == {3}
    changes = sum(a.find("event_info") != b.find("event_info") for a, b in pairwise(pages))
    assert changes <= len(pages) // 2


def test_a_title_stays_text(enrich):
    text = '芦汀"}1\\n<b>停水$watch{{.}}\u202e停电'
    posts = [{"id": f"{n}", "text": text, "created_at": "2025-08-19 10:00"} for n in range(3)]
    with Store("a.db") as store, served(store) as client:
        Tracker(store, Settings()).track(enrich(posts))
        [title] = Page(client.get("/metrics")).by("title", "event_info")
    assert '"}1\\n<b>停水$watch{{.}}' in title
    assert "\u202e" not in title


def test_an_event_whose_first_posts_have_lost_their_text_still_has_a_title(enrich):
    posts = [
        {"id": f"{n}", "text": "芦汀区停水停电", "created_at": "2025-08-19 10:00"} for n in range(3)
    ]
    with Store("a.db") as store, served(store) as client:
        Tracker(store, Settings()).track(enrich(posts))
        with store.write() as connection:
            connection.execute(update(schema.posts).where(schema.posts.c.id != "2").values(text=""))
        assert [*Page(client.get("/metrics")).by("title", "event_info")] == ["芦汀区停水停电"]


def test_a_reading_scans_no_table_that_grows_with_the_posts(demo_batch):
    with Store("a.db") as store:
        Tracker(store, Settings()).track([replace(demo_batch, entries=demo_batch.entries[:300])])
        asked = []
        event.listen(store._engine, "before_cursor_execute", lambda *call: asked.append(call[2:4]))
        generate_latest(StoreCollector(store, Settings(), Health(Pulse(), store, 1)))
        queries = [(sql, values) for sql, values in asked if "SELECT" in sql]
        with store.read() as connection:
            plans = (connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {q}", v) for q, v in queries)
            steps = [row.detail.split(maxsplit=2) for plan in plans for row in plan]
    steps = [step for step in steps if step[1:] and step[1] in schema.metadata.tables]
    assert {"posts", "event_hours", "region_hours"} <= {step[1] for step in steps}
    whole = {step[1] for step in steps if step[0] == "SCAN" or step[-1].endswith("(watch=?)")}
    assert whole <= {"watches", "jobs", "results", "channels", "region_hours"}


def test_a_process_can_leave_the_stores_figures_to_another():
    with Store("a.db") as store, served(store, store_metrics=False) as client:
        page = Page(client.get("/metrics"))
    assert (page.value("store_up"), page.find("store_inputs_total")) == (1, [])


def test_the_manual_lists_every_metric():
    manual = (DEPLOY.parent / "docs" / "monitoring.md").read_text()
    assert [name for name in CATALOGUE if f"`{name}`" not in manual] == []
