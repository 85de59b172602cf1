"""Whether a new burst follows up a story that is already known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple, Self

from msgspec import Struct

from models.events.terms import word_shares
from models.text.speech import place_names

_MARKS = 6
_LEAST_SHARE = 0.25  # of a story's posts, for a word to mark it
_LIFT = 5.0  # and how much commoner it is there than in ordinary posts
_BORNE = 0.2  # the weight of a story's marks that its follow-ups carry, on average
_MOST = 0.5
_SELDOM = 0.1


class Telling(NamedTuple):
    """A post's words, and the sorts of incident that it names."""

    words: frozenset[str]
    incidents: frozenset[str] = frozenset()


class Signature(Struct, frozen=True, array_like=True):
    """What marks a story, with weights that add up to 1; and each place's and incident's share."""

    marks: dict[str, float] = {}
    places: dict[str, float] = {}
    incidents: dict[str, float] = {}

    @classmethod
    def of(cls, posts: Sequence[Telling], ordinary: Sequence[frozenset[str]]) -> Self:
        """`ordinary` are the stream's posts from before, so a watch's own keywords mark nothing."""
        (general, unlisted), weights = word_shares(), {}
        shares = _shares(post.words for post in posts)
        for word, share in shares.items():
            if share >= _LEAST_SHARE and len(word) > 1 and not word[0].isdigit():
                local = sum(word in words for words in ordinary) / (len(ordinary) + 1)
                if (lift := share / max(local, general.get(word, unlisted), 1e-3)) >= _LIFT:
                    weights[word] = share * log(lift)
        marks = sorted(weights, key=lambda word: (-weights[word], word))[:_MARKS]
        whole = sum(weights[word] for word in marks)
        return cls(
            {word: weights[word] / whole for word in marks},
            _places(shares),
            _shares(post.incidents for post in posts),
        )

    def kinship(self, posts: Sequence[Telling]) -> float:
        """Give how much of this story the posts carry, or 0 if they are no follow-up.

        Another place, or another sort of incident, is another story, however alike the words.
        """
        texts = [" ".join(post.words) for post in posts]
        borne = sum(w for word, w in self.marks.items() for text in texts if word in text)
        if borne < _BORNE * len(posts):
            return 0.0
        places = _places(_shares(post.words for post in posts))
        incidents = _shares(post.incidents for post in posts)
        if _conflict(self.incidents, incidents) or _conflict(self.places, places):
            return 0.0
        return borne / len(posts)


def _conflict(one: dict[str, float], other: dict[str, float]) -> bool:
    """Say whether each side mostly names something that the other seldom does."""
    return all(
        any(share >= _MOST and against.get(name, 0) < _SELDOM for name, share in side.items())
        for side, against in ((one, other), (other, one))
    )


def _places(shares: dict[str, float]) -> dict[str, float]:
    return {word: s for word, s in shares.items() if s >= _SELDOM and word in place_names()}


def _shares(groups: Iterable[frozenset[str]]) -> dict[str, float]:
    sets = list(groups)
    held = Counter(name for names in sets for name in names)
    return {name: held[name] / len(sets) for name in sorted(held)}
