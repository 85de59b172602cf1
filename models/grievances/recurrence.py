"""Find the posts that make the same complaint, days apart.

Two posts are alike by half the cosine of their vectors and half that of their words. Both are
measured against the watch's ordinary posts, which all share its subject.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models.encoder.vectors import unit
from models.events.terms import BUCKETS, bucket_shares, hash_terms

_ORDINARY = 0.1  # a word that this share of posts holds says nothing
_ENOUGH_SHARED = 0.12  # the words' cosine
_LEAST_ORDINARY = 100  # posts; fewer say little of what is ordinary


class Features(NamedTuple):
    terms: NDArray[np.int64]
    vector: NDArray[np.float32]
    model: str

    @classmethod
    def of(cls, words: str, vector: bytes, model: str) -> Self:
        terms = np.unique(hash_terms([words]).terms % BUCKETS).astype(np.int64)
        return cls(terms, unit(np.frombuffer(vector, np.int8)), model)


def likeness(
    posts: Sequence[Features], chosen: Sequence[int], ordinary: Sequence[Features]
) -> NDArray[np.float32]:
    """Give `chosen` × `posts`. Vectors count only if they come from the last chosen's model."""
    model = posts[chosen[-1]].model
    words, vectors = _words(posts, ordinary), _vectors(posts, ordinary, model)
    by_words, by_vectors = (words[chosen] @ words.T).toarray(), vectors[chosen] @ vectors.T
    # With few words in common, vectors find posts of one mood and not of one subject.
    trust = np.minimum(by_words / _ENOUGH_SHARED, 1)
    return np.asarray((by_words + by_vectors * trust) / 2, np.float32)


def _words(posts: Sequence[Features], ordinary: Sequence[Features]) -> csr_array:
    own = np.concatenate([post.terms for post in posts])
    terms, columns = np.unique(own, return_inverse=True)
    seen = np.sort(np.concatenate([own[:0], *(post.terms for post in ordinary)]))
    counts = np.searchsorted(seen, terms, "right") - np.searchsorted(seen, terms)
    shares = np.maximum(bucket_shares()[terms], counts / max(len(ordinary), _LEAST_ORDINARY))
    weights = np.log(_ORDINARY / shares).clip(0, 4)[columns]
    sizes = [len(post.terms) for post in posts]
    rows = np.repeat(np.arange(len(posts)), sizes)
    weights /= np.sqrt(np.bincount(rows, weights**2, len(posts)))[rows] + 1e-9
    return csr_array((weights, columns, np.cumsum([0, *sizes])), (len(posts), len(terms)))


def _vectors(
    posts: Sequence[Features], ordinary: Sequence[Features], model: str
) -> NDArray[np.float32]:
    held = [at for at, post in enumerate(posts) if post.model == model and len(post.vector)]
    usual = [post.vector for post in ordinary if post.model == model and len(post.vector)]
    vectors = np.zeros((len(posts), len(posts[held[0]].vector) if held else 1), np.float32)
    if held:
        centre = np.sum(usual, axis=0) / max(len(usual), _LEAST_ORDINARY)
        vectors[held] = unit(np.array([posts[at].vector for at in held]) - centre)
    return vectors
