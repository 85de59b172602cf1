"""Refit topics on a moving corpus, so that each keeps its id for as long as it lasts."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from models.topics.corpus import Corpus
from models.topics.dmmot import Dmmot
from models.topics.interface import NO_TOPIC, Fit, Labels, TopicModel
from models.topics.profiles import counts_onto, group_counts, profiles

LEAST_POSTS = 3
"""Fewer posts than this are no topic."""

_LEAST_STORY = 4
_LEAST_SHARE = 0.4  # of a post's probability, for it to belong to a topic
_LEAST_KNOWN = 0.4  # of a post's words, for a fit to judge it
_FRESH_WEIGHT = 3  # of a new post against an old one, when topics compete for room
_BROAD_SHARE = 0.25  # of the posts, past which a topic is divided,
_PART_SHARE = 0.08  # into parts of about this share
_KNOWN_STORY = 0.45  # the cosines at which: a story already has a topic,
_SAME_TOPIC = 0.35  # a topic continues an earlier one,
_TWINS = 0.7  # and two topics are one


@dataclass(frozen=True)
class Generation:
    """A fit, and the id of each of its topics; 0 marks one too small to count."""

    fit: Fit
    ids: tuple[int, ...]

    def label(self, model: TopicModel, corpus: Corpus) -> NDArray[np.int64]:
        """Give each post's topic id, or 0 where no topic clearly fits."""
        return np.array([*self.ids, 0])[self.clear_labels(model, corpus)]

    def clear_labels(self, model: TopicModel, corpus: Corpus) -> Labels:
        known = corpus.onto(self.fit.vocabulary, self.fit.numbers)
        labels, shares = model.assign(self.fit, known)
        judged = known.lengths >= np.maximum(2, _LEAST_KNOWN * corpus.lengths)
        return np.where(judged & (shares >= _LEAST_SHARE), labels, NO_TOPIC)


@dataclass(frozen=True)
class Horizon:
    """The posts to fit. Each has a number of its own, and a story, such as its event, or 0."""

    corpus: Corpus
    numbers: NDArray[np.int64]
    stories: NDArray[np.int64]
    fresh: NDArray[np.bool_]
    """Whether it came after the last fit."""


def refit(
    model: TopicModel, horizon: Horizon, previous: Generation | None, taken: Container[int]
) -> tuple[Generation, dict[int, int]]:
    """Give the next generation, and map each id that it lacks to the one it merged into, or to 0.

    `model.k` is an upper bound. A new topic's id is one of its posts' numbers, not in `taken`.
    """
    corpus = horizon.corpus
    earlier = np.zeros((0, len(corpus.vocabulary)), np.float32)
    if previous:
        earlier = profiles(counts_onto(previous.fit, corpus), corpus)
        earlier[np.array(previous.ids) == 0] = 0
    most = min(model.k, max(2, round(sqrt(len(corpus)) / 1.5)))
    guesses = _divide(_guess(model, horizon, previous, earlier), corpus, most, model.seed)
    guesses, k = _make_room(guesses, horizon, most)
    fit = replace(model, k=k).fit(corpus, guesses)
    alike = earlier @ profiles(fit.counts, corpus).T * (fit.posts >= LEAST_POSTS)
    ids = _carry_ids(previous.ids if previous else (), alike)
    for topic in np.flatnonzero(fit.posts >= LEAST_POSTS):
        own = fit.labels == topic
        numbers = np.concatenate([horizon.numbers[own & horizon.fresh], horizon.numbers[own]])
        unused = (number for number in numbers.tolist() if number not in taken)
        ids[topic] = ids[topic] or next(unused, 0)
    endings = {
        old: ids[row.argmax()] if row.max() >= _SAME_TOPIC else 0
        for old, row in zip(previous.ids if previous else (), alike, strict=True)
        if old and old not in ids
    }
    return Generation(fit, tuple(ids)), endings


def _guess(
    model: TopicModel, horizon: Horizon, previous: Generation | None, earlier: NDArray[np.float32]
) -> Labels:
    """Start from the last fit, and give each story that it does not cover a topic of its own.

    A sampler alone would need hundreds of sweeps to free a topic for a new story.
    """
    corpus, guesses = horizon.corpus, np.full(len(horizon.corpus), NO_TOPIC)
    if previous:
        guesses = _join_twins(previous.clear_labels(model, corpus), earlier)
    stories, sizes = np.unique(horizon.stories[horizon.fresh], return_counts=True)
    large = (stories > 0) & (sizes >= _LEAST_STORY)
    members = np.full(len(corpus), NO_TOPIC)
    largest = stories[large][np.argsort(-sizes[large], kind="stable")[: model.k]]
    for place, story in enumerate(largest):
        members[horizon.stories == story] = place
    for place, profile in enumerate(profiles(group_counts(corpus, members, len(largest)), corpus)):
        if (earlier @ profile).max(initial=0) < _KNOWN_STORY:
            guesses[members == place] = len(earlier)
            earlier = np.vstack([earlier, profile])
    return guesses


def _divide(guesses: Labels, corpus: Corpus, most: int, seed: int) -> Labels:
    """Break up any guess that holds too many of the posts.

    A warm start gives each post whole to its likeliest topic, and the broadest topic is the
    likeliest for whatever is new. No sampler splits a topic in a few sweeps, so it would grow with
    every refit. Parts with the same words join again, so one large subject stays whole.
    """
    guesses, even = guesses.copy(), len(corpus) / most
    sizes = np.bincount(guesses[guesses >= 0])
    for topic in np.flatnonzero(sizes > max(_BROAD_SHARE * len(corpus), 3 * even)):
        own = np.flatnonzero(guesses == topic)
        k = round(len(own) / max(_PART_SHARE * len(corpus), even))
        found = Dmmot(k=k, time_weight=0, sweeps=8, seed=seed).fit(corpus.subset(own))
        parts = _join_twins(found.labels, profiles(found.counts, corpus))
        guesses[own] = np.where(parts >= 0, guesses.max() + 1 + parts, NO_TOPIC)
    return guesses


def _join_twins(labels: Labels, by_word: NDArray[np.float32]) -> Labels:
    """Move each topic's posts to the first topic that is nearly the same."""
    twins = by_word @ by_word.T >= _TWINS
    return np.append(np.where(twins.any(1), twins.argmax(1), NO_TOPIC), NO_TOPIC)[labels]


def _make_room(guesses: Labels, horizon: Horizon, most: int) -> tuple[Labels, int]:
    """Keep the strongest guesses, and add blank topics in proportion to the posts left over."""
    guessed = guesses >= 0
    sizes = np.bincount(guesses[guessed])
    weights = np.bincount(guesses[guessed], np.where(horizon.fresh, _FRESH_WEIGHT, 1)[guessed])
    strongest = np.argsort(-weights, kind="stable")
    kept = strongest[sizes[strongest] >= LEAST_POSTS][:most]
    places = np.full(len(sizes) + 1, NO_TOPIC)
    places[kept] = np.arange(len(kept))
    left_over = (places[guesses] == NO_TOPIC) & (horizon.corpus.lengths > 1)
    return places[guesses], max(1, min(most, len(kept) + int(left_over.mean() * most / 2)))


def _carry_ids(old_ids: Sequence[int], alike: NDArray[np.float32]) -> list[int]:
    """Pair old topics with new ones, the most alike first."""
    ids = [0] * alike.shape[1]
    olds, news = np.nonzero(alike >= _SAME_TOPIC)
    for pair in np.argsort(-alike[olds, news], kind="stable"):
        if not ids[news[pair]] and old_ids[olds[pair]] not in ids:
            ids[news[pair]] = old_ids[olds[pair]]
    return ids
