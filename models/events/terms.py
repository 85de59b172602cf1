"""Words and hashtags as 32-bit terms, and how common each word is in ordinary posts."""

import gzip
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

BUCKETS = 1 << 18
HASHTAG = 1 << 31
"""Set in the term of a hashtag, and clear in the term of a word."""

COUNTS_FILE = "word_counts.tsv.gz"
_SPECIFIC_LENGTH = 8


class Terms(NamedTuple):
    """The terms of several posts, end to end: post i has `starts[i]` up to `starts[i + 1]`."""

    starts: NDArray[np.int64]
    terms: NDArray[np.uint32]


def hash_terms(posts: Sequence[str], separator: bytes | None = None) -> Terms:
    """Hash each post's items, which are joined by `separator` or by spaces."""
    items = [post.encode().split(separator) if post else [] for post in posts]
    starts = np.cumsum([0, *map(len, items)], dtype=np.int64)
    hashes = np.fromiter(map(crc32, chain.from_iterable(items)), np.uint32, starts[-1])
    return Terms(starts, hashes & np.uint32(HASHTAG - 1))


def specificity(hashtag: str) -> float:
    """Say how far a hashtag names one event: #日本# hardly does, and a whole clause does."""
    return min(1.0, len(hashtag) / _SPECIFIC_LENGTH) ** 2


@cache
def word_shares() -> tuple[dict[str, float], float]:
    """Give the share of ordinary posts that hold each word, and the share for an unlisted word."""
    text = gzip.decompress(files("models.events").joinpath(COUNTS_FILE).read_bytes()).decode()
    total, *fields = text.split()
    counts = zip(fields[::2], map(int, fields[1::2]), strict=True)
    return {word: count / int(total) for word, count in counts}, 1 / int(total)


@cache
def bucket_shares() -> NDArray[np.float32]:
    """Give `word_shares` by hash bucket."""
    shares, unlisted = word_shares()
    table = np.full(BUCKETS, unlisted, np.float32)
    np.maximum.at(table, hash_terms([" ".join(shares)]).terms % BUCKETS, list(shares.values()))
    return table
