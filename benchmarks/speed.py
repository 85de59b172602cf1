"""A whole `windvane run` beside one plain pass of bert-base-chinese, on the same cores."""

import argparse
import json
import os
import subprocess
import time
from datetime import datetime, timedelta
from itertools import islice, product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.data import BERT, WINDVANE, path, print_table, rows

FILE = "events/hotsearch_written"


def whole_run(file, **environment):
    """Give the seconds and peak megabytes of the command, from start-up to exit, on a new store."""
    with TemporaryDirectory() as folder:
        start, quiet = time.perf_counter(), subprocess.DEVNULL
        command = [WINDVANE, "run", file, "--db", Path(folder, "speed.db")]
        process = subprocess.Popen(
            command, stdout=quiet, stderr=quiet, env=os.environ | environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, "the run failed"
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def stages():
    """Give the posts a second of enrich on every core, and of track with its commits on one."""
    from concurrent.futures import ThreadPoolExecutor

    from producers.inputs import InputFiles
    from stream_app.pipeline.enrich import BATCH, Enricher
    from stream_app.pipeline.pseudonyms import AuthorKey
    from stream_app.pipeline.track import Tracker
    from stream_app.settings import Settings
    from stream_app.store.database import Store

    settings = Settings()
    records = iter(InputFiles([path(FILE)], settings.timezone))
    enricher = Enricher(settings, AuthorKey("benchmark"))
    chunks = list(iter(lambda: list(islice(records, BATCH)), []))
    count, start = sum(map(len, chunks)), time.perf_counter()
    with ThreadPoolExecutor(settings.thread_count()) as pool:
        batches = [batch for done in pool.map(enricher.enrich, chunks) for batch in done]
    enrich, track = count / (time.perf_counter() - start), []
    for _ in range(3):
        with TemporaryDirectory() as folder, Store(f"{folder}/speed.db") as store:
            tracker, start = Tracker(store, settings), time.perf_counter()
            for at in range(0, len(batches), 10):  # about what a run puts in one commit
                tracker.track(batches[at : at + 10])
            track.append(count / (time.perf_counter() - start))
    return enrich, median(track)


def plain_bert(texts):
    """Give the posts a second of the forward passes alone: fp32, length-sorted batches of 32."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT).eval()
    texts = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
    options = {"padding": True, "truncation": True, "max_length": 128, "return_tensors": "pt"}
    batches = [tokenizer(texts[at : at + 32], **options) for at in range(0, len(texts), 32)]
    with torch.inference_mode():
        model(**batches[0])
        start = time.perf_counter()
        for batch in batches:
            model(**batch)
    return len(texts) / (time.perf_counter() - start)


def ten_times():
    """Give a run's seconds and megabytes on ten repeats of the file, each two weeks on."""
    with TemporaryDirectory() as folder:
        posts = rows(FILE)
        with open(file := Path(folder, "long.jsonl"), "w", encoding="utf-8") as lines:
            for turn, post in product(range(10), posts):
                moved = datetime.fromisoformat(post["created_at"]) + timedelta(weeks=2 * turn)
                changes = {"id": f"{post['id']}-{turn}", "created_at": moved.isoformat()}
                print(json.dumps(post | changes | {"text": f"{post['text']} {turn}"}), file=lines)
        return whole_run(file)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=8, help="give BERT every Nth post (default 8)")
    every = parser.parse_args().every
    # The runs come first: a child's peak memory starts from its parent's.
    with TemporaryDirectory() as cache:
        cold = whole_run(path(FILE), NUMBA_CACHE_DIR=cache)
    runs = [whole_run(path(FILE)) for _ in range(3)]
    longer = ten_times()
    texts = [row["text"] for row in rows(FILE)]
    (enrich, track), bert = stages(), plain_bert(texts[::every])
    rates = [
        ("bert-base-chinese, forward passes only", bert, ""),
        (
            "Whole run, median of three",
            len(texts) / median(s for s, _ in runs),
            round(max(m for _, m in runs)),
        ),
        ("Whole run that must compile the clusterer", len(texts) / cold[0], round(cold[1])),
        ("Whole run, ten times the posts", 10 * len(texts) / longer[0], round(longer[1])),
        ("enrich alone, on every core", enrich, ""),
        ("track alone, on one core, commits included", track, ""),
    ]
    lines = [(name, f"{rate:,.1f}", f"{rate / bert:,.0f}", memory) for name, rate, memory in rates]
    print_table(("", "Posts a second", "Times BERT", "Peak MB"), lines)
    print(f"track is {track / enrich:.1f} times as fast as enrich.")


if __name__ == "__main__":
    main()
