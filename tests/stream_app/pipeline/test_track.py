"""The store's guarantees, on SQLite and on PostgreSQL."""

import random
from collections import Counter

import pytest
from msgspec.structs import replace

from stream_app.errors import PassingError, ServiceError, StaleOwnerError
from stream_app.pipeline.records import Counts
from stream_app.pipeline.track import Tracker
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.ledger import Ledger
from stream_app.store.queries import Queries
from tests.support.commands import contents

POST = {"id": "1", "text": "车库进水了", "created_at": "2025-08-20 14:20"}


def part(batch, start, end, **changes):
    return [replace(batch, entries=batch.entries[start:end], **changes)]


def under_another_model(batch, start, end):
    entries = tuple(
        replace(entry, post=replace(entry.post, model="other", vector=entry.post.vector[:64]))
        for entry in batch.entries[start:end]
    )
    return [replace(batch, model="other", dimensions=64, entries=entries)]


@pytest.fixture
def location(new_database):
    return new_database()


@pytest.fixture
def store(location):
    with Store(location) as opened:
        yield opened


@pytest.fixture
def tracker(store):
    return Tracker(store, Settings())


def test_batch_sizes_restarts_and_redelivery_change_nothing(
    tracker, location, demo_batch, new_database
):
    with Store(whole := new_database()) as other:
        Tracker(other, Settings()).track([demo_batch])
    rng, done = random.Random(0), 0
    while done < len(demo_batch.entries):
        end = done + rng.choice([1, 7, 90, 600])
        tracker.track(part(demo_batch, max(0, done - rng.choice([0, 30])), end))
        done = end
        if rng.random() < 0.4:
            tracker.forget()
    assert contents(location) == contents(whole)


def test_a_failed_transaction_leaves_no_trace(
    tracker, location, demo_batch, new_database, monkeypatch
):
    def fail(*_):
        raise PassingError("the disk is full")

    tracker.track(part(demo_batch, 0, 200))
    before = contents(location)
    with monkeypatch.context() as patch:
        patch.setattr(Ledger, "add_counts", fail)
        with pytest.raises(PassingError):
            tracker.track(part(demo_batch, 200, 400))
    assert contents(location) == before
    tracker.track(part(demo_batch, 200, 400))
    with Store(whole := new_database()) as other:
        Tracker(other, Settings()).track(part(demo_batch, 0, 400))
    assert contents(location) == contents(whole)


def test_a_stale_owner_is_fenced_off(tracker, store, location, demo_batch):
    tracker.track(part(demo_batch, 0, 10))
    Tracker(store, Settings()).track(part(demo_batch, 10, 20))
    with pytest.raises(StaleOwnerError):
        tracker.track(part(demo_batch, 10, 30))
    assert len(contents(location)["posts"]) == 20
    assert tracker.track(part(demo_batch, 10, 30)) == Counts(stored=10, repeats=10)


@pytest.mark.parametrize(
    ("changes", "stored"),
    [
        ({"likes": 9}, 0),
        ({"text": "车库进水了（已编辑）"}, 0),
        ({"created_at": "2025-08-20 14:21"}, 0),
        ({"text": "停电了", "created_at": "2025-08-21 09:00"}, 1),
        ({"source": "douyin"}, 1),
        ({"id": "2"}, 1),
    ],
)
def test_identity_is_source_and_id_unless_both_time_and_text_differ(
    tracker, enrich, changes, stored
):
    first = tracker.track(enrich([POST, POST | changes]))
    assert first == Counts(stored=1 + stored, repeats=1 - stored)
    assert tracker.track(enrich([POST | changes, POST])) == Counts(repeats=2)


def test_roll_ups_and_merged_events_add_up_to_the_posts(tracker, store, location, demo_batch):
    tracker.track([demo_batch])
    rows = contents(location)
    for label in ("negative", "neutral", "positive"):
        by_region = Counter()
        for row in rows["region_hours"]:
            by_region[row["hour"], row["region"]] += row[label]
        assert by_region == Counter(
            (post["created_at"] // 3_600_000 * 3_600_000, post["region"] or "")
            for post in rows["posts"]
            if post["sentiment"] == label
        )
    with store.read() as connection:
        queries = Queries(connection)
        watch = queries.watches()["all"]
        times = {}
        for post in queries.posts(watch):
            times.setdefault(post.root, []).append(post.created_at)
        events = list(queries.events(watch))
    times.pop(None, None)
    assert any(event.merged for event in events)
    assert {e.id: (e.posts, e.first_seen, e.last_seen) for e in events} == {
        root: (len(seen), min(seen), max(seen)) for root, seen in times.items()
    }


def test_a_change_of_model_retires_every_live_event(tracker, location, demo_batch):
    tracker.track([*part(demo_batch, 0, 300), *under_another_model(demo_batch, 300, 500)])
    tracker.forget()
    tracker.track(under_another_model(demo_batch, 500, 600))
    rows = contents(location)
    assert all(row["event"] > 300 for row in rows["memberships"][300:] if row["event"])
    assert all(row["ended"] and row["root"] <= 300 for row in rows["events"] if row["id"] <= 300)


def test_a_new_watch_shares_stored_posts_but_not_another_models_vectors(
    tracker, location, demo_batch
):
    tracker.track(part(demo_batch, 0, 50))
    for start in (0, 40):
        [batch] = under_another_model(demo_batch, start, start + 40)
        tracker.track([replace(batch, watch="second")])
        tracker.forget()
    rows = contents(location)
    assert (len(rows["posts"]), len(rows["memberships"])) == (80, 130)


def test_authors_hashed_with_another_key_are_refused(tracker, demo_batch):
    tracker.track(part(demo_batch, 0, 1))
    with pytest.raises(ServiceError, match="another key"):
        tracker.track(part(demo_batch, 1, 2, key_fingerprint="different"))


def test_a_reject_is_counted_each_time_and_stored_once(tracker, location, enrich):
    assert [tracker.track(enrich([b"{", None])).rejected for _ in range(2)] == [2, 2]
    rejects = contents(location, ["rejects"])["rejects"]
    assert [(r["place"], r["cause"]) for r in rejects] == [
        ("test:1", "bad_json"),
        ("test:2", "tombstone"),
    ]
