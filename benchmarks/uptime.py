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
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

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


def ninety_days():
    """The tracker and job runner live throughout. A restart is timed on a second tracker."""
    with ProcessPoolExecutor(1) as apart:  # the encoder's freed memory would hide growth
        batch, settings, lines = apart.submit(enriched).result(), Settings(), []
    entries = sorted(batch.entries, key=lambda entry: entry.post.created_at)
    counts = Counter(word for entry in entries for word in entry.post.words.split())
    common = {word for word, _ in counts.most_common(300)}
    copies = [copy_for(day, entries, common) for day in range(DAYS + 2)]
    stream = heapq.merge(*copies, key=lambda entry: entry.post.created_at)
    commits = DAYS * len(entries) // 10 // COMMIT

    def next_batch(size):
        return [replace(batch, entries=tuple(islice(stream, size)))]

    with TemporaryDirectory() as folder, Store(f"{folder}/uptime.db") as store:
        tracker, jobs = Tracker(store, settings), JobRunner(store, settings)
        for tenth in range(1, 11):
            tracking = working = 0.0
            for _ in range(commits):
                batches, start = next_batch(COMMIT), time.process_time()
                tracker.track(batches)
                tracking += (middle := time.process_time()) - start
                while jobs.step():
                    pass
                working += time.process_time() - middle
            memory, start = resident_megabytes(), time.process_time()
            with Store(f"{folder}/uptime.db") as again:
                Tracker(again, settings).track(next_batch(1))
            restart, posts = time.process_time() - start, commits * COMMIT
            tracker.forget()
            disk = sum(file.stat().st_size for file in Path(folder).iterdir()) // (tenth * posts)
            each = [round(seconds / posts * 1e6) for seconds in (tracking, working)]
            lines.append((f"{tenth * posts:,}", *each, memory, f"{restart:.2f}", f"{disk:,}"))
            print(*lines[-1], flush=True)
    headings = "Posts", "Track, µs a post", "Jobs, µs a post", "MB", "Restart, s", "Bytes a post"
    print_table(headings, lines)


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
