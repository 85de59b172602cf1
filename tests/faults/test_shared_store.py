"""Several processes on one store."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from stream_app.errors import PassingError
from stream_app.pipeline.track import Tracker
from stream_app.runtime.patience import patiently
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.ledger import Ledger
from tests.support.commands import KEY, WINDVANE, contents, tally, windvane, write_lines


def test_a_frozen_writer_loses_its_lock_and_its_transaction(new_postgres_database, demo_batch):
    location, batch = new_postgres_database(), replace(demo_batch, entries=demo_batch.entries[:50])
    with Store(location) as frozen, Store(location, patience=0.5) as waiting:
        tracker = Tracker(waiting, Settings())
        with pytest.raises(PassingError), frozen.write() as connection:  # noqa: PT012
            Ledger(connection).lock_watch("all")
            patiently(lambda: tracker.track([batch]), (PassingError,))
    assert tally(location) == 50


def test_two_trackers_that_store_one_post_at_once_agree_on_it(new_postgres_database, enrich):
    times = "2025-03-01T08:00:00", "2025-03-01T09:00:00"
    [one], [other] = (enrich([{"id": "1", "text": "同一条帖子", "created_at": t}]) for t in times)
    with Store(location := new_postgres_database()) as store, ThreadPoolExecutor(1) as pool:
        tracker = Tracker(store, Settings())
        tracker.warm_up()
        with store.write() as connection:
            Ledger(connection).add_posts(0, one.entries)
            tracking = pool.submit(tracker.track, [other])
            time.sleep(0.5)
        tracking.result()
    tables = contents(location, ["posts", "memberships"])
    assert [row["post"] for row in tables["memberships"]] == [p["key"] for p in tables["posts"]]


def test_two_runs_on_one_store_leave_it_whole(demo_posts, monkeypatch):
    monkeypatch.setenv("WINDVANE_AUTHOR_KEY", KEY)
    windvane("run", write_lines("posts.jsonl", demo_posts[:1500]), "--db", "calm.db")
    command = [WINDVANE, "run", "posts.jsonl"]
    runs = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    errors = [run.communicate(timeout=200)[1] for run in runs]
    for run, error in zip(runs, errors, strict=True):
        assert run.returncode == 0 or "Another process is writing" in error, error
    assert 0 in [run.returncode for run in runs]
    assert contents("windvane.db") == contents("calm.db")
