"""Compare and describe topics by the words that set them apart."""

import numpy as np
from numpy.typing import NDArray

from models.encoder.vectors import unit
from models.text.speech import word_class
from models.topics.corpus import Corpus
from models.topics.interface import Fit, Labels


def profiles(counts: NDArray[np.generic], corpus: Corpus) -> NDArray[np.float32]:
    """Turn words × groups counts into unit TF-IDF rows, whose products are cosines.

    The root keeps one hashtag's words from being all that two groups are compared on.
    """
    idf = np.log((1 + len(corpus)) / (0.5 + corpus.word_posts))
    return unit(np.sqrt(counts.T.astype(np.float32)) * idf.astype(np.float32))


def group_counts(corpus: Corpus, labels: Labels, groups: int) -> NDArray[np.int64]:
    """Count the posts of each group that hold each word, as words × groups."""
    cells, words = corpus.cells, len(corpus.vocabulary)
    of_cell = labels[cells.posts]
    keys = (cells.words.astype(np.int64) * groups + of_cell)[of_cell >= 0]
    return np.bincount(keys, minlength=words * groups).reshape(words, groups)


def counts_onto(fit: Fit, corpus: Corpus) -> NDArray[np.float32]:
    """Give a fit's counts for a later corpus's words."""
    rows = np.array([fit.numbers.get(word, -1) for word in corpus.vocabulary], np.int64)
    return np.vstack([fit.counts, np.zeros((1, fit.k), np.float32)])[rows]


def keywords(fit: Fit, corpus: Corpus, most: int = 10) -> list[tuple[str, ...]]:
    """Give each topic's words for a reader: common in its posts, and rarer elsewhere."""
    counts = group_counts(corpus, fit.labels, fit.k)
    overall, found = corpus.word_posts / max(len(corpus), 1), []
    for topic, posts in enumerate(fit.posts):
        held = np.flatnonzero(counts[:, topic])
        shares = counts[held, topic] / posts
        scores = shares * (np.log(shares / overall[held]) + 1e-3)
        ranked = [
            corpus.vocabulary[at] for at in held[np.argsort(-scores, kind="stable")[: 4 * most]]
        ]
        telling = [word for word in ranked if len(word) > 1 and word_class(word) != "other"]
        found.append(tuple((telling or ranked)[:most]))
    return found
