"""Set two groups of posts against each other, with intervals."""

from collections import Counter
from dataclasses import dataclass
from math import hypot, log, sqrt

from models.text.speech import word_class

_Z = 1.96
_MARKING_Z = 4.0  # thousands of words are tried, so some pass a lower bar by chance
_LEAST_POSTS = 5
_PRIOR_POSTS = 50


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low > 0 or self.high < 0


@dataclass(frozen=True)
class Marker:
    """A word, and the share of each side's posts that hold it."""

    word: str
    share: float
    other_share: float


def share(part: int, whole: int) -> Estimate | None:
    """Give Wilson's interval.

    >>> found = share(3, 10)
    >>> round(found.low, 3), round(found.high, 3)
    (0.108, 0.603)
    """
    if not whole:
        return None
    centre = (part + _Z**2 / 2) / (whole + _Z**2)
    margin = _Z * sqrt(part * (whole - part) / whole + _Z**2 / 4) / (whole + _Z**2)
    return Estimate(part / whole, max(0, centre - margin), min(1, centre + margin))


def difference(first: Estimate | None, second: Estimate | None) -> Estimate | None:
    """Give the second share less the first, with Newcombe's interval."""
    if first is None or second is None:
        return None
    value = second.value - first.value
    below = hypot(second.value - second.low, first.high - first.value)
    above = hypot(second.high - second.value, first.value - first.low)
    return Estimate(value, value - below, value + above)


def markers(
    own: Counter[str], posts: int, other: Counter[str], other_posts: int, most: int = 12
) -> list[Marker]:
    """Give the words that mark one side, by log-odds under a prior from both sides together."""
    scores = {}
    for word, count in own.items() if other_posts else ():
        if (
            count >= _LEAST_POSTS
            and len(word) > 1
            and count * other_posts > 1.3 * other[word] * posts
        ):
            prior = _PRIOR_POSTS * (count + other[word]) / (posts + other_posts + 1)
            cells = [
                (held + prior, total - held + _PRIOR_POSTS - prior)
                for held, total in ((count, posts), (other[word], other_posts))
            ]
            odds = log(cells[0][0] / cells[0][1]) - log(cells[1][0] / cells[1][1])
            scores[word] = odds / sqrt(sum(1 / cell for side in cells for cell in side))
    ranked = sorted(scores, key=lambda word: (-scores[word], word))
    sure = [word for word in ranked if scores[word] >= _MARKING_Z and word_class(word) != "other"]
    return [Marker(word, own[word] / posts, other[word] / other_posts) for word in sure[:most]]
