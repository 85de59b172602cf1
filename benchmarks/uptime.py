"""Ninety days and a million posts through track and the window jobs; and three floods.

The long replay reuses the encoder's output for `hotsearch_written`. Each day starts a new copy of
the file, squeezed into three days, with its vectors turned and its rarer words renamed, so that
its events are new ones. The floods go through the command line.
"""

import gc
import heapq
import json
import os
import re
import sqlite3
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from itertools import batched, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from msgspec.structs import replace

from benchmarks.data import print_table, rows, run_parts
from benchmarks.speed import FILE, whole_run
from producers.lines import Record
from stream_app.jobs.runner import JobRunner
from stream_app.pipeline.enrich import Enricher
from stream_app.pipeline.pseudonyms import AuthorKey
from stream_app.pipeline.track import Tracker
from stream_app.pipeline.windows import DAY
from stream_app.settings import Settings
from stream_app.store.database import Store

DAYS = int(os.environ.get("UPTIME_DAYS", 90))
START = datetime(2024, 1, 1, tzinfo=UTC)
COMMIT = 500
COMPARED = 2, 10
TIMES = "Track, µs a post", "Jobs", "Both"


def enriched():
    records = [Record(str(at), json.dumps(row).encode()) for at, row in enumerate(rows(FILE))]
    [batch] = Enricher(Settings(), AuthorKey("benchmark")).enrich(records)
    return batch


def copy_for(day, entries, common):
    start, turn = round(START.timestamp() * 1000) + day * DAY, day % 255 + 1
    mark = chr(0x4E00 + day)
    for at, entry in enumerate(entries):
        post, moment = entry.post, start + 3 * DAY * at // len(entries)
        words = " ".join(w if w in common else w + mark for w in post.words.split())
        changes = {
            "key": moment.to_bytes(6) + post.key[6:-1] + bytes([turn]),
            "text_key": post.text_key[:-1] + bytes([turn]),
            "created_at": moment,
            "words": words,
            "hashtags": post.hashtags and post.hashtags + mark,
            "fingerprint": post.fingerprint ^ turn,
            "vector": post.vector[turn:] + post.vector[:turn],
        }
        yield replace(entry, post=replace(post, **changes))


def resident_megabytes():
    """Leave out mapped files, which the kernel drops and reads again as it likes."""
    gc.collect()
    return int(re.search(r"RssAnon:\s+(\d+)", Path("/proc/self/status").read_text())[1]) >> 10


def commits(batch, skipped=0):
    """Give the stream, from the start of a tenth, as calls to track."""
    entries = sorted(batch.entries, key=lambda entry: entry.post.created_at)
    counts = Counter(word for entry in entries for word in entry.post.words.split())
    common = {word for word, _ in counts.most_common(300)}
    copies = [copy_for(day, entries, common) for day in range(DAYS + 2)]
    stream = heapq.merge(*copies, key=lambda entry: entry.post.created_at)
    for part in islice(batched(stream, COMMIT, strict=False), skipped, None):
        yield [replace(batch, entries=part)]


class Monitor:
    """A tracker and a job runner, with the processor time that each has spent."""

    def __init__(self, store):
        self.tracker, self._jobs = Tracker(store, Settings()), JobRunner(store, Settings())
        self._spent, self._posts = np.zeros(2), 0

    def take(self, batches):
        start = time.process_time()
        self.tracker.track(batches)
        middle = time.process_time()
        while self._jobs.step():
            pass
        self._spent += middle - start, time.process_time() - middle
        self._posts += len(batches[0].entries)

    def microseconds(self):
        """Give track's, the jobs' and their sum, for each post since the last call."""
        each, self._spent, self._posts = self._spent * 1e6 / self._posts, np.zeros(2), 0
        return [round(value) for value in (*each, each.sum())]


def ninety_days():
    """The machine's speed drifts, so two of the tenths are then replayed turn and turn about."""
    with ProcessPoolExecutor(1) as apart:  # the encoder's freed memory would hide growth
        batch, lines = apart.submit(enriched).result(), []
    length, stream = DAYS * len(batch.entries) // 10 // COMMIT, commits(batch)
    with TemporaryDirectory() as folder, ExitStack() as stack:
        file = Path(folder, "uptime.db")
        monitor = Monitor(stack.enter_context(Store(str(file))))
        for tenth in range(1, 11):
            if tenth in COMPARED:
                with closing(sqlite3.connect(file)) as source:
                    source.execute("VACUUM INTO ?", [f"{folder}/{tenth}.db"])
            for batches in islice(stream, length - 1):
                monitor.take(batches)
            memory, [last], start = resident_megabytes(), next(stream), time.process_time()
            with Store(str(file)) as again:
                Tracker(again, Settings()).track([replace(last, entries=last.entries[:1])])
            restart, posts = time.process_time() - start, tenth * length * COMMIT
            monitor.tracker.forget()
            monitor.take([last])
            disk = sum(part.stat().st_size for part in file.parent.glob("uptime.*")) // posts
            lines.append((f"{posts:,}", *monitor.microseconds(), memory, f"{restart:.2f}", disk))
            print(*lines[-1], flush=True)
        print_table(("Posts", *TIMES, "MB", "Restart, s", "Bytes a post"), lines)

        monitors = [Monitor(stack.enter_context(Store(f"{folder}/{n}.db"))) for n in COMPARED]
        streams = [islice(commits(batch, (n - 1) * length), length) for n in COMPARED]
        for turn in zip(*streams, strict=True):
            for monitor, batches in zip(monitors, turn, strict=True):
                monitor.take(batches)
        lines = [(n, *each.microseconds()) for n, each in zip(COMPARED, monitors, strict=True)]
        print_table(("Tenth, side by side", *TIMES), lines)


def floods():
    usual = [row["text"] for row in rows(FILE)]
    unrelated = [row["text"] for row in rows("sentiment/smp2020_usual.train")][: len(usual)]
    steady, tenth = [at * 8.0 for at in range(len(usual))], len(usual) // 10
    cases = {
        "Usual posts, one each 8 seconds": (usual, steady),
        "The same, the last half ten times as fast": (
            usual,
            [min(second, 40.0 * tenth + (second - 40 * tenth) / 10) for second in steady],
        ),
        "One text, all within 10 minutes": ([usual[0]] * len(usual), [s / 150 for s in steady]),
        "Unrelated texts, all within 10 minutes": (unrelated, [s / 150 for s in steady]),
    }
    lines = []
    for name, (texts, seconds) in cases.items():
        with TemporaryDirectory() as folder:
            with open(file := Path(folder, "flood.jsonl"), "w", encoding="utf-8") as out:
                for at, (text, second) in enumerate(zip(texts, seconds, strict=False)):
                    moment = (START + timedelta(seconds=second)).isoformat()
                    post = {"id": at + 1, "author": f"a{at}", "text": text, "created_at": moment}
                    print(json.dumps(post), file=out)
            took, memory = whole_run(file)
        length = sum(map(len, texts)) // len(texts)
        lines.append((name, length, round(len(steady) / took), round(memory)))
    print_table((f"{len(usual):,} posts", "Characters", "Posts a second", "Peak MB"), lines)


if __name__ == "__main__":
    run_parts(__doc__, floods, ninety_days)
