"""What reading adds to a replay of bangkok_2023, and what it finds there with one stake.

The cost is the CPU time inside each part of the work, against that of enrich, track and the jobs.
"""

import time
from collections import Counter
from contextlib import ExitStack
from functools import wraps
from tempfile import TemporaryDirectory
from unittest.mock import patch

from msgspec.structs import replace

from benchmarks.alerts import enriched
from benchmarks.data import print_table, rows, run_parts
from models.voices.near_copies import NearCopies
from stream_app.alerts.sentinel import Sentinel
from stream_app.jobs.fitting import load_kernels
from stream_app.jobs.runner import JobRunner
from stream_app.jobs.summarising import Summariser
from stream_app.pipeline.track import Tracker
from stream_app.reading.readers import Readers
from stream_app.review.listing import ReviewList
from stream_app.review.reviewer import Reviewer
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.queries import Queries

COMMIT = 500
PARTS = {
    "Voices": [
        (Readers, "voices"),
        (NearCopies, "mark"),
        (Sentinel, "_is_grave"),
        (Summariser, "_advert"),
    ],
    "Developments and figures": [(Readers, "news"), (Sentinel, "_report")],
    "Their lines in summaries": [(Summariser, "_alerts"), (Summariser, "_with_news")],
    "Needs a look": [(Reviewer, "work"), (ReviewList, "listed")],
}


def timed(function, name, seconds):
    @wraps(function)
    def run(*arguments, **options):
        start = time.thread_time()
        try:
            return function(*arguments, **options)
        finally:
            seconds[name] += time.thread_time() - start

    return run


def replay(settings, batch, store):
    tracker, runner = Tracker(store, settings), JobRunner(store, settings)
    for at in range(0, len(batch.entries), COMMIT):
        tracker.track([replace(batch, entries=batch.entries[at : at + COMMIT])])
    runner.settle(["all"])
    while runner.step():
        pass


def bangkok():
    settings, seconds = Settings(watches=[{"name": "all", "stakes": ["中国公民"]}]), Counter()
    with TemporaryDirectory() as folder, Store(f"{folder}/a.db") as store, ExitStack() as patches:
        Tracker(store, settings).warm_up()
        load_kernels()
        for name, methods in PARTS.items():
            for owner, method in methods:
                wrapped = timed(getattr(owner, method), name, seconds)
                patches.enter_context(patch.object(owner, method, wrapped))
        start = time.process_time()
        replay(settings, enriched(rows("streams/bangkok_2023")), store)
        whole = time.process_time() - start
        with store.read() as connection:
            alerts = [stored.alert for stored in Queries(connection).alerts(1).all()]
    bare = whole - seconds.total()
    costs = [*seconds.items(), ("All of them", seconds.total()), ("The rest of the replay", bare)]
    print_table(["Part", "CPU s", "Adds"], [[n, f"{s:.2f}", f"{s / bare:.1%}"] for n, s in costs])
    local = settings.calendar().local
    steps = (step for alert in alerts if alert.critical_at for step in alert.history)
    print_table(["At", "Reason"], [[f"{local(s.at):%d %H:%M}", s.reason["en"]] for s in steps])


if __name__ == "__main__":
    run_parts(__doc__, bangkok)
