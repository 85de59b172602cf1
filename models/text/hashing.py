"""A rolling hash of characters. Trained weights are indexed by it, so it may never change."""

import numpy as np

from models.compiled import inlined

_MULTIPLIER = 0x9E3779B97F4A7C15


def word_hash(word: str) -> int:
    """Give what `extend` makes of a word's characters, from 0."""
    value = 0
    for character in word:
        value = (value + ord(character)) * _MULTIPLIER % 2**64
    return value


@inlined
def extend(value: np.uint64, code: int | np.uint32) -> np.uint64:
    return (value + np.uint64(code)) * np.uint64(_MULTIPLIER)
