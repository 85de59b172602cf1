"""Set two groups of posts against each other, with intervals."""

from collections import Counter
from dataclasses import dataclass
from math import exp, hypot, lgamma, log, sqrt

from models.text.speech import word_class

_Z, _LEVEL = 1.96, 0.05
_MARKING_Z = 4.0  # thousands of words are tried, so some pass a lower bar by chance
_LEAST_POSTS = 5
_PRIOR_POSTS = 50


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Change(Estimate):
    """A difference of two shares. It is `clear` if chance does not explain it."""

    clear: bool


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


def difference(first: tuple[int, int], second: tuple[int, int], tried: int = 1) -> Change | None:
    """Give the second share less the first, each a part and a whole, with Newcombe's interval.

    That interval is too bold on a handful of posts, so a clear change also passes Fisher's exact
    test, at a level that is shared among the `tried` changes from which this one was picked.

    >>> found = difference((0, 3), (3, 3))
    >>> round(found.low, 2), found.clear
    (0.21, False)
    """
    one, other = share(*first), share(*second)
    if one is None or other is None:
        return None
    value = other.value - one.value
    low = value - hypot(other.value - other.low, one.high - one.value)
    high = value + hypot(other.high - other.value, one.value - one.low)
    larger, smaller = (second, first) if value > 0 else (first, second)
    clear = (low > 0 or high < 0) and 2 * _tail(*larger, *smaller) < _LEVEL / tried
    return Change(value, low, high, clear)


def _tail(part: int, whole: int, other_part: int, other_whole: int) -> float:
    """Give the chance that at least `part` of both parts would fall to the first whole."""

    def ways(total: int, chosen: int) -> float:
        return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)

    both = part + other_part
    every = ways(whole + other_whole, both)
    held = range(part, min(both, whole) + 1)
    return sum(exp(ways(whole, own) + ways(other_whole, both - own) - every) for own in held)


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
