"""What the samplers' kernels share: random numbers, the draw, and whole-number counts."""

import numpy as np
from numpy.typing import NDArray

from models.compiled import inlined

LANES = 8
"""Rows of counts are padded to a multiple of this, so that loops over topics vectorise whole."""

_FINEST_UNIT = 1024


def padded(k: int) -> int:
    return -(-k // LANES) * LANES


def unit_for(heaviest: float) -> int:
    """Give the integer that stands for a weight of 1, when one count may reach `heaviest`.

    Weighted counts are kept in int32, so that adding and removing a weight never drifts.
    """
    return int(max(1, min(_FINEST_UNIT, 2**30 // max(heaviest, 1))))


@inlined
def advance(state: np.uint64) -> np.uint64:
    """Step an xorshift generator."""
    state ^= state << np.uint64(13)
    state ^= state >> np.uint64(7)
    return state ^ (state << np.uint64(17))


@inlined
def uniform(state: np.uint64) -> np.float32:
    """Read a state as a number in [0, 1)."""
    return np.float32(np.int32(state >> np.uint64(40))) * np.float32(2.0**-24)


@inlined
def locate(weights: NDArray[np.float32], target: np.float32, otherwise: int) -> int:
    """Give the first place at which the running sum passes `target`. Rounding may find none."""
    for block in range(0, len(weights), LANES):
        total = np.float32(0)
        for lane in range(LANES):
            total += weights[np.uint64(block + lane)]
        if target < total:
            passed = 0  # counted without a branch, which could not be predicted
            for lane in range(LANES - 1):
                target -= weights[np.uint64(block + lane)]
                passed += target >= 0
            return block + passed if weights[np.uint64(block + passed)] > 0 else otherwise
        target -= total
    return otherwise
