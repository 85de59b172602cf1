"""Half-precision serving on a GPU, beside the plain `transformers` pipeline on the same card."""

import argparse
import time

import numpy as np
import torch
from transformers import pipeline

from benchmarks.data import BERT, print_table, rows
from models.encoder.folder import BUNDLED, ModelFolder
from models.encoder.reader import Reader
from models.text.cleaning import clean


def timed(work, texts):
    """Give the posts a second, after a warm-up, and the answers."""
    work(texts[:1024])
    start = time.perf_counter()
    answers = work(texts)
    torch.cuda.synchronize()
    return len(texts) / (time.perf_counter() - start), answers


def served(reader, batch):
    def work(texts):
        chunks = (texts[at : at + batch] for at in range(0, len(texts), batch))
        return [verdict.label for chunk in chunks for verdict in reader.read([*map(clean, chunk)])]

    return work


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bert", default=BERT)
    parser.add_argument("--model", type=type(BUNDLED), default=BUNDLED)
    options = parser.parse_args()
    texts = [row["text"] for row in rows("events/hotsearch_written")]
    plain, lines = pipeline("text-classification", options.bert, device=0), []
    for batch, sample in ((1, texts[::8]), (64, texts)):
        cut = {"batch_size": batch, "truncation": True, "max_length": 128}
        rate, _ = timed(lambda texts, cut=cut: plain(texts, **cut), sample)
        lines.append((f"bert-base-chinese pipeline, batches of {batch}", f"{rate:,.0f}", ""))
    folder = ModelFolder(options.model)
    rate, labels = timed(served(Reader(folder), 64), texts[::4])
    lines.append(("Windvane, int8 on one CPU core", f"{rate:,.0f}", ""))
    for batch in (64, 1024):
        rate, answers = timed(served(Reader(folder, "cuda"), batch), texts)
        same = float(np.mean(np.array(answers[::4]) == labels))
        lines.append((f"Windvane, half precision, batches of {batch}", f"{rate:,.0f}", same))
    print_table((torch.cuda.get_device_name(), "Posts a second", "Same label as int8"), lines)


if __name__ == "__main__":
    main()
