"""The arrays that the single-pass kernel works on."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from models.events.terms import BUCKETS, Terms, bucket_shares

EVENT_TERMS = 384
"""An event keeps this many terms at most, the heaviest."""
POST_TERMS = 128
POST_HASHTAGS = 16
GENERATION = 8192
"""The background covers the current generation of posts and the one before."""

EVENT = np.dtype(
    [
        ("id", "<i8"),  # the sequence number of its first post; 0 marks a free slot
        ("first_seen", "<i8"),  # epoch milliseconds
        ("last_seen", "<i8"),
        ("touched", "<i8"),  # the sequence number of its latest change
        ("size", "<f8"),  # n of equation 8: its posts, less copies
        ("activity", "<f8"),  # its posts, decayed to `last_seen`
        ("merge_at", "<f8"),  # the size at which it next looks for a twin
        ("vector_norm", "<f4"),
        ("word_norm", "<f4"),
        ("top_hashtag", "<f8"),  # the weight of its heaviest hashtag
        ("terms", "<i8"),
    ]
)


class Live(NamedTuple):
    """The live events, one to a slot.

    A centroid is kept as a sum. Cosines ignore scale, so that is the mean of equations 7 and 8.
    `heads`, `onward` and `back` chain the cells of `terms` that share a bucket: an inverted index.
    Cells are numbered from 1, so that 0 ends a chain.
    """

    events: NDArray[Any]
    vectors: NDArray[np.float32]
    terms: NDArray[np.uint32]
    weights: NDArray[np.float32]
    heads: NDArray[np.int32]
    onward: NDArray[np.int32]
    back: NDArray[np.int32]

    @classmethod
    def empty(cls, slots: int, dimensions: int) -> Self:
        cells = slots * EVENT_TERMS + 1
        return cls(
            np.zeros(slots, EVENT),
            np.zeros((slots, dimensions), np.float32),
            np.zeros(cells, np.uint32),
            np.zeros(cells, np.float32),
            np.zeros(BUCKETS, np.int32),
            np.zeros(cells, np.int32),
            np.zeros(cells, np.int32),
        )


class Background(NamedTuple):
    """What is ordinary in this stream: a row for each of the two generations, and the prior."""

    posts: NDArray[np.int64]
    vector_sums: NDArray[np.float32]
    word_posts: NDArray[np.int16]
    prior: NDArray[np.float32]

    @classmethod
    def empty(cls, dimensions: int) -> Self:
        sums = np.zeros((2, dimensions), np.float32)
        return cls(np.zeros(2, np.int64), sums, np.zeros((2, BUCKETS), np.int16), bucket_shares())


class Posts(NamedTuple):
    """A batch, with consecutive sequence numbers from `first`."""

    first: int
    times: NDArray[np.int64]
    watermarks: NDArray[np.int64]
    copies: NDArray[np.bool_]
    vectors: NDArray[np.int8]
    words: Terms
    hashtags: Terms
    specificities: NDArray[np.float32]


class Query(NamedTuple):
    """Scratch space: the post or centroid being matched, and its overlap with each slot."""

    vector: NDArray[np.float32]
    terms: NDArray[np.uint32]
    weights: NDArray[np.float32]
    word_overlap: NDArray[np.float32]
    hashtag_overlap: NDArray[np.float32]
    places: NDArray[np.int32]
    """By bucket, 1 + a term's place in `terms`; all zero between uses."""

    @classmethod
    def empty(cls, slots: int, dimensions: int, longest: int) -> Self:
        room = 2 * EVENT_TERMS + longest
        return cls(
            np.zeros(dimensions, np.float32),
            np.zeros(room, np.uint32),
            np.zeros(room, np.float32),
            np.zeros(slots, np.float32),
            np.zeros(slots, np.float32),
            np.zeros(BUCKETS, np.int32),
        )
