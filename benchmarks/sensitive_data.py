"""The model-labelled posts for the sensitive foci. The list holds digests, and no text."""

import csv
from functools import cache
from hashlib import blake2b
from pathlib import Path

from benchmarks.data import rows

LABELS = ("attention", "appeal", "recall", "doubt")
"""In the order of `SENSITIVE_FOCI`."""


@cache
def texts(file):
    found = (row["text"] for row in rows(file))
    return {blake2b(text.encode(), digest_size=6).hexdigest(): text for text in found}


def labelled(*splits):
    """Give the rows of these splits, each with its `text`, and its `truth` for each focus."""
    with Path(__file__).with_name("sensitive_labels.tsv").open(encoding="utf-8") as lines:
        chosen = [row for row in csv.DictReader(lines, delimiter="\t") if row["split"] in splits]
    for row in chosen:
        row["text"] = texts(row["file"])[row["digest"]]
        row["truth"] = [label in row["labels"].split(",") for label in LABELS]
    return chosen
