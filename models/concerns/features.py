"""What the sensitive foci's classifier sees: character n-grams, and classes of cue words."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.compiled import compiled, inlined
from models.text.cleaning import fold
from models.text.hashing import extend, word_hash

GRAMS = 1 << 18
"""Features below this are hashed n-grams."""

_READ = 300  # characters; in an article, a cue further on is seldom the writer's point
_REACH = 12  # characters between two classes that count as a pair
_LONGEST_CUE = 6
_WHOLE_POST = 3  # a constant, the probability of being negative, and the length
_NOISE = re.compile(r"https?://[!-~]+|@[\w-]+")


class Features(NamedTuple):
    """A sparse matrix, with a row for each post."""

    values: NDArray[np.float32]
    columns: NDArray[np.int32]
    starts: NDArray[np.int64]


@cache
def word_classes() -> list[list[str]]:
    text = files("models.concerns").joinpath("word_classes.toml").read_text("utf-8")
    return [words.split() for words in tomllib.loads(text).values()]


def width() -> int:
    return GRAMS + _WHOLE_POST + len(word_classes()) * (2 + len(word_classes()))


def class_column(number: int) -> int:
    """Give the feature for holding a class; the next is that times the post's negativity."""
    return GRAMS + _WHOLE_POST + 2 * number


def features(texts: Sequence[str], negatives: Sequence[int | None]) -> Features:
    """`negatives` are the encoder's probabilities, per mille. What a post reposts is not read."""
    own = [fold(_NOISE.sub(" ", text[:_READ].partition("//@")[0]))[:_READ] for text in texts]
    codes = np.frombuffer("".join(own).encode("utf-32-le"), np.uint32)
    shares = np.array([(negative or 0) / 1000 for negative in negatives])
    ends = np.cumsum([0, *map(len, own)], dtype=np.int64)
    room = (5 + _REACH) * len(codes) + _WHOLE_POST * len(own)
    found = Features(np.empty(room, np.float32), np.empty(room, np.int32), np.zeros_like(ends))
    _extract(codes, ends, shares, *_cue_table(), np.full(width(), -1, np.int32), found)
    return Features(
        found.values[: found.starts[-1]], found.columns[: found.starts[-1]], found.starts
    )


@cache
def _cue_table() -> tuple[NDArray[np.uint64], NDArray[np.int64], NDArray[np.bool_]]:
    """Give the cues' hashes in order, their classes, and the characters that start one."""
    cues = {word: number for number, words in enumerate(word_classes()) for word in words}
    hashes = np.array([word_hash(word) for word in cues], np.uint64)
    order, initials = hashes.argsort(), np.zeros(1 << 16, np.bool_)
    initials[[ord(word[0]) for word in cues]] = True
    return hashes[order], np.array([*cues.values()])[order], initials


@inlined
def _add(
    found: Features, last_post: NDArray[np.int32], post: int, column: int, value: float
) -> None:
    """Give a post a feature, unless it has it."""
    if last_post[column] != post:
        last_post[column], at = post, found.starts[post + 1]
        found.columns[at], found.values[at] = column, value
        found.starts[post + 1] += 1


@compiled
def _extract(
    codes: NDArray[np.uint32],
    ends: NDArray[np.int64],
    negatives: NDArray[np.float64],
    cue_hashes: NDArray[np.uint64],
    cue_classes: NDArray[np.int64],
    initials: NDArray[np.bool_],
    last_post: NDArray[np.int32],
    found: Features,
) -> None:
    classes, first_class = cue_classes.max() + 1, GRAMS + _WHOLE_POST
    class_at = np.full(len(codes), -1)
    for post in range(len(negatives)):
        first, end, negative = ends[post], ends[post + 1], negatives[post]
        found.starts[post + 1] = found.starts[post]
        # A long post holds many features by chance, so each counts for less.
        gram, cue = (2.5 * (end - first) + 20) ** -0.25, ((end - first) / 40 + 0.5) ** -0.35
        _add(found, last_post, post, GRAMS, 5.0)
        _add(found, last_post, post, GRAMS + 1, negative)
        _add(found, last_post, post, GRAMS + 2, np.log1p(end - first) / 3)
        free = first  # the end of the last cue; the longest one at each place is taken
        for at in range(first, end):
            may_start = (at >= free) & initials[codes[at] & 0xFFFF]
            value = np.uint64(0)
            for size in range(1, min(_LONGEST_CUE if may_start else 3, end - at) + 1):
                value = extend(value, codes[at + size - 1])
                if size <= 3:
                    _add(found, last_post, post, int(np.int64(value >> np.uint64(46))), gram)
                if may_start:
                    place = min(int(np.searchsorted(cue_hashes, value)), len(cue_hashes) - 1)
                    if cue_hashes[place] == value:
                        class_at[at], free = cue_classes[place], at + size
            own = class_at[at]
            if own >= 0:
                _add(found, last_post, post, first_class + 2 * own, cue)
                _add(found, last_post, post, first_class + 2 * own + 1, cue * negative)
                for before in range(max(first, at - _REACH), at):
                    if class_at[before] >= 0:
                        pair = first_class + classes * (2 + class_at[before]) + own
                        _add(found, last_post, post, pair, 0.8 * cue)
