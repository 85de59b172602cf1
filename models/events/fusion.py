"""Fuse the saved states of live events, as when a user says that they are one story."""

from collections.abc import Sequence

import numpy as np

from models.events.single_pass import Centroid
from models.events.state import EVENT, EVENT_TERMS
from models.events.terms import HASHTAG


def fuse(
    states: Sequence[bytes], event: int, span: tuple[int, int], sequence: int, half_life: float
) -> Centroid:
    """Give one centroid, with this id and these first and last times, for all the states' posts.

    Centroids are kept as sums, so they add. Activity halves every `half_life` seconds.
    """
    heads, vectors, terms, weights = zip(*map(_parts, states), strict=True)
    every, vector = np.concatenate(heads), np.sum(vectors, 0, np.float32)
    distinct, places = np.unique(np.concatenate(terms), return_inverse=True)
    sums = np.bincount(places, np.concatenate(weights)).astype(np.float32)
    kept = np.argsort(-sums, kind="stable")[:EVENT_TERMS]
    distinct, sums = distinct[kept], sums[kept]
    tags, head = distinct & HASHTAG > 0, np.zeros(1, EVENT)
    idle = np.maximum(span[1] - every["last_seen"], 0) / 1000
    head["id"], head["first_seen"], head["last_seen"], head["touched"] = event, *span, sequence
    head["size"] = head["merge_at"] = every["size"].sum()
    head["activity"] = every["activity"] @ 2.0 ** -(idle / half_life)
    head["vector_norm"] = np.linalg.norm(vector) or 1e9
    head["word_norm"] = np.linalg.norm(sums[~tags]) or 1e-6
    head["top_hashtag"], head["terms"] = sums[tags].max(initial=0), len(distinct)
    return Centroid(event, *span, b"".join(a.tobytes() for a in (head, vector, distinct, sums)))


def _parts(state: bytes) -> tuple[np.ndarray, ...]:
    """Give a state's header, vector, terms and their weights."""
    head = np.frombuffer(state, EVENT, 1)
    cells, terms = np.frombuffer(state, np.float32, offset=EVENT.itemsize), int(head["terms"][0])
    vector, names, weights = np.split(cells, [len(cells) - 2 * terms, len(cells) - terms])
    return head, vector, names.view(np.uint32), weights
