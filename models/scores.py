"""Scores against known answers."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn import metrics
from sklearn.metrics.cluster import contingency_matrix, pair_confusion_matrix

from models.encoder.folder import LABELS, UNSCORED


@dataclass(frozen=True)
class SentimentScores:
    """Macro-F1 averages over the labels that truly occur. `unscored` always counts as wrong."""

    count: int
    macro_f1: float
    accuracy: float
    f1: dict[str, float]
    confusion: dict[str, dict[str, int]]
    """True label, then predicted label."""


@dataclass(frozen=True)
class EventScores:
    """The paper's equations 1 to 6, and normalised mutual information."""

    count: int
    true_events: int
    found_events: int
    ri: float
    ari: float
    pair_f: float
    accuracy: float
    nmi: float


def score_sentiment(truth: Sequence[str], found: Sequence[str]) -> SentimentScores:
    pairs = Counter(zip(truth, found, strict=True))
    labels = [label for label in LABELS if label in truth]
    f1 = metrics.f1_score(truth, found, labels=labels, average=None, zero_division=0)
    return SentimentScores(
        count=len(truth),
        macro_f1=float(f1.mean()),
        accuracy=float(metrics.accuracy_score(truth, found)),
        f1=dict(zip(labels, f1.tolist(), strict=True)),
        confusion={t: {f: pairs[t, f] for f in (*LABELS, UNSCORED)} for t in labels},
    )


def calibration_error(confidence: Sequence[float], right: Sequence[bool]) -> float:
    """Give the mean gap between confidence and accuracy, over ten bins of confidence.

    >>> round(calibration_error([0.95, 0.95, 0.55, 0.55], [True, True, False, True]), 3)
    0.05
    """
    bins = np.minimum(np.multiply(confidence, 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, np.subtract(confidence, right))).sum() / len(bins))


def score_events(truth: Sequence[Hashable], found: Sequence[Hashable]) -> EventScores:
    table = contingency_matrix(truth, found)
    (_, false_together), (false_apart, together) = pair_confusion_matrix(truth, found)
    pairs = 2 * together + false_together + false_apart
    return EventScores(
        count=len(truth),
        true_events=table.shape[0],
        found_events=table.shape[1],
        ri=float(metrics.rand_score(truth, found)),
        ari=float(metrics.adjusted_rand_score(truth, found)),
        pair_f=float(2 * together / pairs) if pairs else 1.0,
        accuracy=float(table[linear_sum_assignment(table, maximize=True)].sum() / len(truth)),
        nmi=float(metrics.normalized_mutual_info_score(truth, found)),
    )
