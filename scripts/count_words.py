"""Rebuild the shipped word counts: python scripts/count_words.py FILE[:EVERY]...

They are the starting point of the clusterer's IDF, and weigh an event's keywords.
"""

import gzip
import sys
from collections import Counter
from pathlib import Path

from models.events.terms import COUNTS_FILE
from models.text.cleaning import clean
from models.text.words import Segmenter
from stream_app.studies.datasets import corpus_texts

LEAST_POSTS = 3


def main(sources: list[str]) -> None:
    segmenter, counts, total = Segmenter(), Counter[str](), 0
    for source in sources:
        path, _, every = source.partition(":")
        for row in corpus_texts(Path(path))[:: int(every or 1)]:
            counts.update(set(segmenter.post_words(clean(row.text))))
            total += 1
    lines = [f"{word}\t{count}" for word, count in sorted(counts.items()) if count >= LEAST_POSTS]
    target = Path(__file__).parent.parent / "models" / "events" / COUNTS_FILE
    target.write_bytes(gzip.compress("\n".join([str(total), *lines]).encode(), mtime=0))
    print(f"{len(lines):,} words from {total:,} posts")


if __name__ == "__main__":
    main(sys.argv[1:])
