"""Choose the number of topics, by each paper's own rule."""

from collections.abc import Iterator
from dataclasses import replace
from math import isnan

import numpy as np

from models.topics.corpus import Corpus
from models.topics.dmmot import Dmmot
from models.topics.interface import TopicModel
from models.topics.lda import Lda
from models.topics.quality import perplexity, similarity

CANDIDATES = (2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 45, 60, 90)
_MOST_WORDS = 100_000
_POSTS_A_TOPIC = 10
_SWEEPS = 30


def choose_k(model: TopicModel, corpus: Corpus) -> int:
    """Give the smallest K that has most of the best score's lead over the worst.

    LDA needs 97% of it, by mean topic similarity. BTM needs 85%, by held-out perplexity, which
    falls slowly long after topics have stopped being useful. DMMOT empties the topics that it does
    not need, so it gets the largest candidate. Trials use a sample.
    """
    posts = np.flatnonzero(corpus.lengths)
    candidates = [k for k in CANDIDATES if k * _POSTS_A_TOPIC <= len(posts)] or [1]
    if isinstance(model, Dmmot) or len(candidates) == 1:
        return candidates[-1]
    scores = dict(
        _trials(model, corpus.subset(corpus.sample(posts, _MOST_WORDS, model.seed)), candidates)
    )
    scores = {k: score for k, score in scores.items() if not isnan(score)} or {candidates[0]: 0}
    best, worst = min(scores.values()), max(scores.values())
    slack = (0.03 if isinstance(model, Lda) else 0.15) * (worst - best)
    return next(k for k, score in scores.items() if score - best <= slack)


def _trials(
    model: TopicModel, corpus: Corpus, candidates: list[int]
) -> Iterator[tuple[int, float]]:
    held = np.arange(len(corpus)) % 5 == 0
    fitted, held_out = (corpus.subset(np.flatnonzero(part)) for part in (~held, held))
    fitted = fitted.pruned(1)
    for k in candidates:
        trial = replace(model, k=k, sweeps=min(model.sweeps, _SWEEPS))
        fit = trial.fit(fitted)
        yield k, similarity(fit) if isinstance(model, Lda) else perplexity(trial, fit, held_out)
