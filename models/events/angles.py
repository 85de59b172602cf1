"""What is new in an event's talk: words that its earlier posts lacked, and that now recur."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from math import lgamma, log
from zlib import crc32

import numpy as np
from msgspec import Struct

from models.encoder.vectors import unit
from models.events.terms import word_shares

OPENING = 10
"""The posts that tell what an event is, before anything in it can be new."""
LEAST = 5
"""The fewest posts of an angle."""
ALONE = 8
"""The fewest of one that a single word marks."""
MARKS, NAMED = 5, 3
"""The words that mark an angle, and those of them that name it."""

_CELLS = 4096
_RARE = 0.03  # of an event's posts, for a word to be followed
_COMMON = 0.01  # of ordinary posts, for it never to be
_PARTICULAR = 0.0005
_RUNS, _RUN = 256, 24
_TESTED = (LEAST, ALONE, 12, 18, _RUN)  # lengths of a run
_SURPRISE = 10.0  # −ln of the chance, for one word
_WORDS = 60  # of a post
_SHARED = 16
_REPEATED = 0.4
_HELD = 0.6  # of an angle's first posts, for a word to mark it


def body_words(words: str, hashtags: str) -> list[str]:
    """Give a post's telling words, without those of its hashtags, which are edited in later.

    >>> body_words("台风 登陆 地铁 停运 地铁", "台风登陆")
    ['地铁', '停运']
    """
    listed, place, tagged = words.split(), 0, 0
    for word in listed if hashtags else ():
        if (place := hashtags.find(word, place)) < 0:
            break
        place, tagged = place + len(word), tagged + 1
    body, common = dict.fromkeys(listed[tagged : tagged + _WORDS]), _common_words()
    return [word for word in body if len(word) > 1 and word not in common and word[0] > "9"]


@cache
def _common_words() -> frozenset[str]:
    return frozenset(word for word, share in word_shares()[0].items() if share >= _COMMON)


class Vocabulary(Struct, array_like=True):
    """How many of an event's posts held each word, in a fixed space, and when rare words came.

    A run lists a word's latest posts, each as its place in the event and its number.
    """

    posts: int = 0
    counts: bytearray = bytearray()
    runs: dict[str, list[int]] = {}

    def hear(self, words: Iterable[str], number: int) -> list[tuple[str, list[int]]]:
        """Count a post. Give each word that has now risen, with the numbers of its rise's posts."""
        counts = self.counts = self.counts or bytearray(_CELLS)
        place = self.posts = self.posts + 1
        runs, rare, risen = self.runs, 1 + _RARE * place, []
        for word in words:
            cell = crc32(word.encode()) % _CELLS
            if (before := counts[cell]) < 255:
                counts[cell] = before + 1
            if (run := runs.get(word)) is None:
                if before < min(rare, 255) and place > OPENING:
                    runs[word] = [place, number]
                continue
            run += place, number
            if len(run) // 2 in _TESTED:
                if (start := _rise(run[::2], before + 1)) is not None:
                    risen.append((word, run[2 * start + 1 :: 2]))
                if len(run) == 2 * _RUN:
                    del run[:_RUN]
        if len(runs) > _RUNS + _RUNS // 2:
            densest = sorted(runs, key=lambda word: (place - runs[word][-2] + 8) / len(runs[word]))
            self.runs = {word: runs[word] for word in densest[:_RUNS]}
        return risen

    def marks(self, posts: Sequence[Collection[str]], counted: bool = True) -> tuple[str, ...]:
        """Give the words that most of these posts hold and the others seldom do, rarest first."""
        held, (shares, unlisted) = Counter(w for words in posts for w in words), word_shares()
        rare = 1 + _RARE * self.posts
        others = {
            word: self._count(word) - count * counted
            for word, count in held.items()
            if count >= _HELD * len(posts)
        }
        new = [word for word, count in others.items() if count < rare]
        new.sort(
            key=lambda w: held[w] * log(shares.get(w, unlisted) + others[w] / (self.posts + 1))
        )
        kept: list[str] = []
        for word in new:
            if not any(word in other or other in word for other in kept):
                kept.append(word)
        return tuple(kept[:_SHARED])

    def absorb(self, other: Vocabulary) -> None:
        """Take in the words of an event that merges into this one. Its runs are over."""
        if other.counts:
            ours = self.counts or bytearray(_CELLS)
            self.counts = bytearray(
                min(a + b, 255) for a, b in zip(ours, other.counts, strict=True)
            )
        self.posts += other.posts

    def _count(self, word: str) -> int:
        return self.counts[crc32(word.encode()) % _CELLS] if self.counts else 0


class Gist(Struct, frozen=True, array_like=True):
    """The mean of some posts' unit vectors, and their mean cosine with one another.

    Gists are only ever compared with each other, so no threshold depends on the encoder.
    """

    mean: bytes = b""
    cohesion: float = 0.0

    @classmethod
    def of(cls, vectors: Sequence[bytes]) -> Gist:
        if (posts := len(own := [vector for vector in vectors if vector])) < 2:
            return cls()
        mean = unit(np.frombuffer(b"".join(own), np.int8).reshape(posts, -1)).mean(0)
        cohesion = (posts * float(np.square(mean).sum()) - 1) / (posts - 1)
        return cls(mean.astype(np.float16).tobytes(), round(cohesion, 4))

    def departs(self, opening: Gist) -> bool:
        """Say whether these posts differ from an event's first by more than posts always do."""
        distance = self._distance(opening)
        return distance is None or distance > 0

    def repeats(self, other: Gist, opening: Gist) -> bool:
        """Say whether these posts are far nearer to another angle's than to the event's first."""
        near, far = self._distance(other), self._distance(opening)
        return near is not None and far is not None and near < _REPEATED * far

    def _distance(self, other: Gist) -> float | None:
        """Estimate the squared distance of the means, without the bias of so few posts."""
        if not self.mean or len(self.mean) != len(other.mean):
            return None
        ours, theirs = (np.frombuffer(g.mean, np.float16).astype(np.float64) for g in (self, other))
        return self.cohesion + other.cohesion - 2 * float((ours * theirs).sum())


def stands_alone(word: str) -> bool:
    """Say whether a word is particular enough to name an angle by itself."""
    return word_shares()[0].get(word, 0) < _PARTICULAR


def carries(words: Collection[str], marks: Sequence[str]) -> bool:
    """Say whether a post holds enough of an angle's marks."""
    return sum(mark in words for mark in marks) >= min(len(marks), 2 + (len(marks) > 4))


def _rise(places: Sequence[int], whole: int) -> int | None:
    """Give where a word's posts begin to crowd, if they do so beyond chance.

    Were its `whole` posts strewn evenly over the event's, few would lie in the last stretch.
    """
    best, found = _SURPRISE, None
    if -len(places) * log((places[-1] - places[-LEAST] + 1) / places[-1]) < best:
        return None  # even at the best, and so it is with most words
    for start in range(len(places) - LEAST + 1):
        inside, share = len(places) - start, (places[-1] - places[start] + 1) / places[-1]
        if inside > whole * share and inside <= whole:
            ways = lgamma(whole + 1) - lgamma(inside + 1) - lgamma(whole - inside + 1)
            surprise = -ways - inside * log(share) - (whole - inside) * log(1 - share)
            if surprise >= best:
                best, found = surprise, start
    return found
