"""The two emotional values that part negative, neutral and positive posts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.encoder.folder import LABELS
from models.errors import ModelError

_MOST_CUTS = 1000  # every pair of cuts is tried


@dataclass(frozen=True, slots=True)
class Thresholds:
    """A value from one threshold to the other, both included, is neutral."""

    negative: float = 0.0
    positive: float = 0.0

    def __post_init__(self) -> None:
        if not self.negative <= self.positive:
            raise ModelError(
                f"The negative threshold {self.negative} is above the positive one, "
                f"{self.positive}; swap them."
            )

    def label(self, value: float) -> str:
        return LABELS[(value >= self.negative) + (value > self.positive)]


def choose_thresholds(values: Sequence[float], labels: Sequence[str]) -> Thresholds:
    """Give the thresholds with the best macro-F1 over the labels that occur.

    The search is exact up to 1,000 distinct values, and runs over their quantiles beyond that.

    >>> choose_thresholds([-3, -1, 0, 2], ["negative", "neutral", "neutral", "positive"])
    Thresholds(negative=-2.0, positive=1.0)
    """
    _check(values, labels)
    scores, truth = np.asarray(values, float), np.asarray(labels)
    cuts = _cuts(scores)
    below = np.array([np.searchsorted(np.sort(scores[truth == name]), cuts) for name in LABELS])
    totals, under = below[:, -1], below.sum(0)
    # Rows are the negative threshold and columns the positive one.
    right = (below[0][:, None], below[1] - below[1][:, None], totals[2] - below[2])
    called = (under[:, None], under - under[:, None], len(scores) - under)
    f1 = np.zeros((len(cuts), len(cuts)))
    for hits, calls, total in zip(right, called, totals, strict=True):
        f1 += 2 * hits / np.maximum(calls + total, 1)
    f1[np.tril_indices(len(cuts), -1)] = -1
    low, high = np.unravel_index(f1.argmax(), f1.shape)
    return Thresholds(float(cuts[low]), float(cuts[high]))


def _check(values: Sequence[float], labels: Sequence[str]) -> None:
    if len(values) != len(labels) or not np.isfinite(values).all():
        raise ModelError("The values and labels do not pair up; give one finite value a label.")
    if unknown := set(labels) - set(LABELS):
        raise ModelError(
            f"The label {min(unknown)!r} is unclear; write negative, neutral or positive."
        )
    if len(set(labels)) < 2:
        raise ModelError("Thresholds need posts of at least two labels; add more labelled posts.")


def _cuts(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give a cut below all the values, one between each two neighbours, and one above all."""
    distinct = np.unique(scores.round(9))  # sums that differ by rounding alone are one value
    between = (distinct[:-1] + distinct[1:]) / 2
    if len(between) > _MOST_CUTS:
        between = np.quantile(between, np.linspace(0, 1, _MOST_CUTS), method="nearest")
    return np.concatenate([[distinct[0] - 1], between, [distinct[-1] + 1]])
