"""Six days of small talk with a fire on the first, stored today and looked at a week later."""

import json
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from msgspec.structs import replace
from sqlalchemy import insert, update

from stream_app.alerts.backtest import backtest
from stream_app.errors import ServiceError
from stream_app.pipeline.windows import ALWAYS, DAY, Period
from stream_app.runtime import retention
from stream_app.runtime.retention import Retention
from stream_app.settings import Settings, load_settings
from stream_app.store import schema
from stream_app.store.database import Store
from stream_app.store.queries import Queries
from stream_app.store.retention import Lots
from stream_app.studies.comparison import Comparer
from stream_app.studies.comparison_text import comparison_text
from tests.support.commands import FINDINGS, KEY, RECORD, contents, tally, windvane, write_lines
from tests.support.desk import Desk
from tests.support.town import FIRE, chatter, in_order, post, stamp, story

SETTINGS = {"retention_days": 7, "window_hours": 12}
TRACES = {"url": "https://example.org/fire", "lat": 30.5, "lon": 114.3}
POSTS = in_order(chatter(6 * 1440 - 600, every=120), story(FIRE, 600, 25, name="fire", **TRACES))
KEPT_FROM = "2025-03-05"  # the last day is open, and its jobs read the one before
ROLL_UPS = ("watches", "memberships", "events", "event_hours", "region_hours", "subject_hours")


@pytest.fixture(scope="module")
def batch(enrich):
    [batch] = enrich([*POSTS, {"id": "bad", "text": "没有时间的帖子"}])
    return batch


@pytest.fixture(scope="module")
def original(batch, tmp_path_factory):
    with Store(str(path := tmp_path_factory.mktemp("week") / "week.db"), durable=False) as store:
        Desk(store, **SETTINGS).take(batch).work()
    return path


@pytest.fixture
def desk(original):
    with Store(shutil.copy(original, "windvane.db"), durable=False) as store:
        yield Desk(store, **SETTINGS)


def later(desk, days=8):
    return Retention(desk.store, desk.settings, lambda: time.time() + days * 86_400)


def drop(desk, days=8):
    dropper = later(desk, days)
    while dropper.step():
        pass
    return desk


def ids(desk, watch="all"):
    return {row["id"] for row in desk.export("posts") if row["watch"] == watch}


def recent():
    return {p["id"] for p in POSTS if p["created_at"] >= KEPT_FROM}


def without(rows, *keys):
    def strip(value):
        if isinstance(value, dict):
            return {key: strip(inner) for key, inner in value.items() if key not in keys}
        return [*map(strip, value)] if isinstance(value, list | tuple) else value

    return strip(rows)


def test_text_goes_and_every_figure_stays_even_through_a_replay(new_database, batch):
    def figures():
        kinds = "series", "regions", "forecasts", "topics", "summaries", "alerts", "events"
        exports = [desk.export(kind) for kind in kinds]
        exports[-1] = without(exports[-1], "title", "representative", "representative_id")
        return without(exports, "quotes", "text", "evidence", "link")

    with Store(location := new_database()) as store:
        desk = Desk(store, **SETTINGS).take(batch).work()
        before, rows, events = figures(), contents(location, ROLL_UPS), desk.export("events")
        assert desk.export("alerts")[0]["evidence"]
        assert "example.org" in str(desk.export("summaries"))

        drop(desk)
        assert ids(desk) == recent()
        assert (figures(), contents(location, ROLL_UPS)) == (before, rows)
        for old, new in zip(events, desk.export("events"), strict=True):
            quoted = old["posts"] - old["copies"] >= 3
            assert new["title"] in (
                old["title"],
                old["title"] if quoted else " ".join(old["keywords"][:4]),
            )
            assert new["representative_id"] in {None, *recent()}
        everything = str(contents(location, RECORD + FINDINGS))
        assert "example.org" not in everything
        assert "fire-600" not in everything
        assert desk.export("summaries")[-1]["quotes"]

        assert desk.tracker.track([batch]).repeats == len(POSTS)
        assert ids(desk.work()) == recent()
        assert figures() == before
        assert tally(location) == len(contents(location, ["posts"])["posts"]) == len(POSTS)


def test_nothing_goes_early_whatever_the_time_stamps_say(desk, enrich):
    leap = [post(f"leap-{n}", 100 * 1440 + n, "很久以后的帖子") for n in range(4)]
    desk.take(*enrich(leap))
    assert len(ids(drop(desk, days=6.99))) == len(POSTS) + len(leap)


def test_nothing_goes_without_the_setting(desk):
    assert len(ids(drop(Desk(desk.store), days=9999))) == len(POSTS)


def test_a_post_waits_for_its_jobs(batch):
    with Store("windvane.db", durable=False) as store:
        assert len(ids(drop(Desk(store, **SETTINGS).take(batch)))) == len(POSTS)


def test_dropped_text_leaves_the_file_and_its_pages_are_free(desk):
    drop(desk).store.__exit__()
    stored = b"".join(path.read_bytes() for path in Path().glob("windvane.db*"))
    gone = [p for p in POSTS if p["created_at"] < KEPT_FROM]
    assert not [p["id"] for p in gone if p["text"].encode() in stored]
    assert b"example.org" not in stored
    with closing(sqlite3.connect("windvane.db")) as connection:
        assert connection.execute("PRAGMA freelist_count").fetchone()[0] > 3


def test_a_late_post_is_counted_and_spares_a_summary_whose_text_has_gone(desk, enrich):
    before = drop(desk).export("summaries")
    desk.take(*enrich([post("late", 610, "岚川市场的火终于灭了")])).work()
    assert desk.export("summaries")[:8] == before[:8]
    assert sum(row["posts"] for row in desk.export("series")) == len(POSTS) + 1
    hours = contents("windvane.db", ["subject_hours"])["subject_hours"]
    assert sum(row["posts"] for row in hours if row["kind"] == "all") == len(POSTS) + 1
    assert "late" not in ids(drop(desk))


def test_late_posts_that_outnumber_the_dropped_revise_the_summary(desk, enrich):
    before = drop(desk).export("summaries")[1]
    desk.take(*enrich(story(FIRE, 700, 40, name="again"))).work()
    after = desk.export("summaries")[1]
    assert (after["posts"], after["revised"]) == (before["posts"] + 40, True)
    assert "again-700" in str(after["foci"] + after["events"])


def test_a_tracker_goes_on_when_its_recent_posts_and_an_open_alerts_have_gone(enrich):
    terms = {"terms": [{"query": "岚川", "authors": 1}], "resolve_hours": 48}
    slow = story(FIRE, 0, 6, every=1440, name="slow")
    with Store("windvane.db", durable=False) as store:
        [first] = enrich(in_order(chatter(7300, every=480), chatter(6, 7300), slow))
        drop(Desk(store, alerts=terms, **SETTINGS).take(first).work())
        desk = Desk(store, alerts=terms, **SETTINGS).take(*enrich(story(FIRE, 7320, 30))).work()
        [alert] = (alert for alert in desk.export("alerts") if alert["rule"] == "term")
    assert alert["status"] == "escalated"
    assert all(cited["text"] and cited["post_id"] for cited in alert["evidence"])


def test_a_shared_post_goes_when_every_watch_can_spare_it(new_database, batch):
    with Store(new_database()) as store:
        desk = Desk(store, **SETTINGS).take(batch).work()
        desk.take(replace(batch, watch="other"), end=30)  # whose first day is still open
        held = {entry.post.id for entry in batch.entries[:30]}
        assert ids(drop(desk)) == recent() | held
        assert desk.export("alerts")[0]["evidence"]

        desk.take(replace(batch, watch="other"), start=30)  # these have their text again
        assert ids(desk, "other") == {p["id"] for p in POSTS}
        assert ids(drop(desk.work(settle=False))) == recent()
        assert "example.org" not in str([desk.export("alerts"), desk.export("summaries")])


def test_workers_that_race_and_fail_end_as_one_calm_one(new_database, batch, desk, monkeypatch):
    tables = (*RECORD, *FINDINGS, "titles", "lots")
    drop(desk)
    release, calls = Lots.release, count()

    def failing(*arguments):
        release(*arguments)
        if next(calls) % 3 == 1:
            raise ServiceError("killed before the commit")

    def work(other):
        while True:
            try:
                return drop(other)
            except ServiceError:
                continue

    monkeypatch.setattr(Lots, "release", failing)
    monkeypatch.setattr(retention, "_ROWS", 7)
    with Store(location := new_database()) as store, ThreadPoolExecutor(2) as pool:
        list(pool.map(work, [Desk(store, **SETTINGS).take(batch).work()] * 2))
    calm, raced = contents("windvane.db", tables), contents(location, tables)
    assert without(raced, "stored") == without(calm, "stored")


def test_a_comparison_keeps_its_figures_and_says_that_words_are_missing(desk):
    def compare():
        with desk.store.read() as connection:
            period = Period(0, ALWAYS.end)
            comparer = Comparer(Queries(connection), desk.settings.calendar(), period)
            return comparer.around(None, stamp(500), 8)

    before, _, after = compare(), drop(desk), compare()
    assert before.events
    assert (after.events, after.negative_change) == (before.events, before.negative_change)
    assert [(s.posts, s.dropped) for s in after.sides] == [
        (s.posts, s.distinct) for s in before.sides
    ]
    assert comparison_text(after, "en").splitlines()[-1].startswith("Retention has dropped")


def test_a_backtest_does_not_call_an_alert_lost_because_its_posts_are(desk):
    assert drop(desk).export("alerts")
    with desk.store.read() as connection:
        assert not list(backtest(Queries(connection), desk.settings, None, lambda _: None))


def test_excerpts_and_spent_messages_go_but_not_those_still_needed(new_database, batch):
    now = round(time.time() * 1000)
    messages = {
        "spent": ("summary", "delivered", now),
        "fresh": ("recent", "delivered", now + 10 * DAY),
        "open": ("open-alert", "delivered", now),
        "told": ("ending", "delivered", now),
        "unsent": ("ending", "waiting", None),
    }
    with Store(location := new_database()) as store:
        desk = Desk(store, **SETTINGS).take(batch, end=0)
        with store.write() as connection:
            blank = dict.fromkeys(["channel", "status", "severity", "message"], "")
            blank |= dict.fromkeys(["at", "attempts", "detail"], 0) | {"queued_at": now}
            for name, (subject, state, finished) in messages.items():
                row = {"id": name, "subject": subject, "state": state, "finished_at": finished}
                connection.execute(insert(schema.outbox), blank | row)
            alert = {"watch": 1, "id": "open-alert", "rule": "term", "subject": "", "fired_at": 0}
            connection.execute(insert(schema.alerts), alert | {"body": ""})
        assert drop(desk, days=0).export("rejects")[0]["excerpt"]
        [reject] = drop(desk).export("rejects")
    assert (reject["id"], reject["excerpt"]) == (None, None)
    left = {row["id"] for row in contents(location, ["outbox"])["outbox"]}
    assert left == messages.keys() - {"spent"}


def test_a_run_drops_what_is_due_and_an_export_says_so(desk, monkeypatch):
    with desk.store.write() as connection:
        connection.execute(update(schema.lots).values(stored=schema.lots.c.stored - 8 * DAY))
    for name, value in SETTINGS.items():
        monkeypatch.setenv(f"WINDVANE_{name.upper()}", str(value))
    monkeypatch.setenv("WINDVANE_AUTHOR_KEY", KEY)
    windvane("run", write_lines("posts.jsonl", POSTS[:40]))
    done = windvane("export", "posts")
    assert {json.loads(line)["id"] for line in done.stdout.splitlines()} == recent()
    assert "dropped the text of posts up to 2025-03-04 22:00" in done.stderr


def test_the_period_must_cover_what_a_refit_reads():
    Path("windvane.toml").write_text("retention_days = 6")
    with pytest.raises(ServiceError, match=r"retention_days.*horizon_hours"):
        load_settings()
    assert Settings(retention_days=2, topics={"horizon_hours": 48}).retention_days == 2
