"""A whole `windvane run` beside a plain bert-base-chinese pass and BERTopic, on the same cores."""

import argparse
import json
import time
from datetime import datetime, timedelta
from itertools import islice, product
from pathlib import Path
from statistics import harmonic_mean, median
from tempfile import TemporaryDirectory

from benchmarks.data import BERT, MINILM, measured, path, print_table, rows

FILE = "events/hotsearch_written"


def whole_run(file, **environment):
    """Give the seconds and peak megabytes of the command, from start-up to exit, on a new store."""
    with TemporaryDirectory() as folder:
        return measured("run", file, "--db", Path(folder, "speed.db"), **environment)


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


def whole_bertopic(texts):
    """Give the posts a second of its multilingual default, without imports or loading."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    model = BERTopic(language="multilingual", embedding_model=SentenceTransformer(MINILM))
    start = time.perf_counter()
    model.fit_transform(texts)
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
    every, texts = parser.parse_args().every, [row["text"] for row in rows(FILE)]
    runs, passes = [], []
    for turn in range(3):  # they alternate, since the machine's speed drifts
        runs.append(whole_run(path(FILE)))
        passes.append(plain_bert(texts[turn * every :: 3 * every]))
    seconds, memory = sorted(runs)[1]
    bert, bertopic = harmonic_mean(passes), whole_bertopic(texts)
    with TemporaryDirectory() as cache:
        cold = whole_run(path(FILE), NUMBA_CACHE_DIR=cache)
    longer, (enrich, track) = ten_times(), stages()
    rates = [
        ("bert-base-chinese, forward passes only", bert, ""),
        ("BERTopic's whole fit", bertopic, ""),
        ("Whole run, median of three", len(texts) / seconds, round(memory)),
        ("Whole run that must compile its kernels", len(texts) / cold[0], round(cold[1])),
        ("Whole run, ten times the posts", 10 * len(texts) / longer[0], round(longer[1])),
        ("enrich alone, on every core", enrich, ""),
        ("track alone, on one core, with alerts and commits", track, ""),
    ]
    lines = [
        (name, f"{rate:,.1f}", f"{rate / bert:,.0f}", f"{rate / bertopic:,.1f}", peak)
        for name, rate, peak in rates
    ]
    print_table(("", "Posts a second", "Times BERT", "Times BERTopic", "Peak MB"), lines)


if __name__ == "__main__":
    main()
