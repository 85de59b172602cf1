"""The KTF-BTM paper's four small but risky foci, by a linear classifier."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from models.compiled import compiled
from models.concerns.features import class_column, features, word_classes

SENSITIVE_FOCI = (
    "keeping-attention",
    "appealing-to-authorities",
    "recalling-incidents",
    "questioning-institutions",
)
WEIGHTS_FILE = "sensitive.npz"
WEIGHT_UNIT = 1 / 64


def sensitive_scores(texts: Sequence[str], negatives: Sequence[int | None]) -> NDArray[np.float32]:
    """Give posts × foci. A post belongs to each focus for which it scores above zero.

    >>> posts = ["別讓熱度降下去！頂上熱搜", "希望警方彻查", "天气不错"]
    >>> scores = sensitive_scores(posts, [900, 600, 0])
    >>> [[SENSITIVE_FOCI[at] for at in np.flatnonzero(row > 0)] for row in scores]
    [['keeping-attention'], ['appealing-to-authorities'], []]
    """
    return _multiply(*features(texts, negatives), _weights())


@cache
def cue_words(focus: str) -> list[str]:
    """Give the words that point to a focus, for choosing what to quote."""
    weights = _weights()[:, SENSITIVE_FOCI.index(focus)]
    return [
        word
        for number, words in enumerate(word_classes())
        if weights[class_column(number) : class_column(number + 1)].sum() * WEIGHT_UNIT > 0.6
        for word in words
    ]


@cache
def _weights() -> NDArray[np.int16]:
    with files("models.concerns").joinpath(WEIGHTS_FILE).open("rb") as file:
        return np.ascontiguousarray(np.load(file)["weights"].T)


@compiled
def _multiply(
    values: NDArray[np.float32],
    columns: NDArray[np.int32],
    starts: NDArray[np.int64],
    weights: NDArray[np.int16],
) -> NDArray[np.float32]:
    scores = np.zeros((len(starts) - 1, weights.shape[1]), np.float32)
    for post in range(len(scores)):
        for at in range(starts[post], starts[post + 1]):
            for focus in range(weights.shape[1]):
                scores[post, focus] += values[at] * weights[columns[at], focus] * WEIGHT_UNIT
    return scores
