"""Whether a new burst follows up a story that is already known."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from math import log
from typing import NamedTuple, Self

from msgspec import Struct

from models.events.terms import word_shares
from models.text.speech import is_place

_MARKS = 6
_LEAST_SHARE = 0.25  # of a story's posts, for a word to mark it
_LIFT = 5.0  # and how much commoner it is there than in ordinary posts
_BORNE = 0.2  # the weight of a story's marks that its follow-ups carry, on average
_MOST = 0.5
_SELDOM = 0.1
_CORE_SHARE, _CORE_ELSEWHERE, _CORE_BORNE = 0.7, 0.03, 1 / 3
_NOWHERE = {"中国", "我国", "全国", "外国", "国外", "海外", "国内", "回国", "治安", "台风"}
"""The dictionary calls these places, but they locate nothing."""


class Telling(NamedTuple):
    """A post's words, and the sorts of incident that it names."""

    words: frozenset[str]
    incidents: frozenset[str] = frozenset()


class Signature(Struct, frozen=True, array_like=True):
    """What marks a story, with weights that add up to 1; and each place's and incident's share."""

    marks: dict[str, float] = {}
    places: dict[str, float] = {}
    incidents: dict[str, float] = {}
    core: str = ""
    """An incident's rarest character, which outlasts its wording: 枪击案, 枪手, 枪案, 禁枪."""

    @classmethod
    def of(cls, posts: Sequence[Telling], ordinary: Sequence[frozenset[str]]) -> Self:
        """`ordinary` are the stream's posts from before, so a watch's own keywords mark nothing."""
        (general, unlisted), weights = word_shares(), {}
        shares = _shares(post.words for post in posts)
        common = {word for word, share in shares.items() if share >= _LEAST_SHARE and len(word) > 1}
        elsewhere = Counter(chain.from_iterable(map(common.intersection, ordinary)))
        for word in common:
            usual = max(elsewhere[word] / (len(ordinary) + 1), general.get(word, unlisted), 1e-3)
            if (lift := shares[word] / usual) >= _LIFT and not word[0].isdigit():
                weights[word] = shares[word] * log(lift)
        marks = sorted(weights, key=lambda word: (-weights[word], word))[:_MARKS]
        whole = sum(weights[word] for word in marks)
        places, incidents = _places(shares), _shares(post.incidents for post in posts)
        core = _core(posts, ordinary, places) if max(incidents.values(), default=0) >= _MOST else ""
        return cls({word: weights[word] / whole for word in marks}, places, incidents, core)

    def kinship(self, posts: Sequence[Telling]) -> float:
        """Give how much of this story the posts carry, or 0 if they are no follow-up.

        Another place, or another sort of incident, is another story, however alike the words.
        """
        texts = [" ".join(post.words) for post in posts]
        borne = {
            word: weight * sum(word in text for text in texts) / len(posts)
            for word, weight in self.marks.items()
        }
        told = sum(share for word, share in borne.items() if word not in self.places)
        told = min(sum(borne.values()), 2 * told)  # a place alone is no story
        cored = sum(self.core in text for text in texts) if self.core else 0
        if told < _BORNE and cored < _CORE_BORNE * len(posts):
            return 0.0
        places = _places(_shares(post.words for post in posts))
        incidents = _shares(post.incidents for post in posts)
        if _conflict(self.incidents, incidents) or _conflict(self.places, places):
            return 0.0
        return max(told, _BORNE)


def _core(
    posts: Sequence[Telling], ordinary: Sequence[frozenset[str]], places: Iterable[str]
) -> str:
    usual = ["".join(words) for words in ordinary]
    general, placed = _character_shares(), "".join(places)
    rare = [
        character
        for character, share in _shares(frozenset("".join(post.words)) for post in posts).items()
        if share >= _CORE_SHARE
        and general[character] <= _CORE_ELSEWHERE
        and not (character.isascii() or character in placed)
        and sum(character in text for text in usual) / (len(usual) or 1) <= _CORE_ELSEWHERE
    ]
    return min(rare, key=general.__getitem__, default="")


@cache
def _character_shares() -> defaultdict[str, float]:
    shares = defaultdict[str, float](float)
    for word, share in word_shares()[0].items():
        for character in {*word}:
            shares[character] += share
    return shares


def _conflict(one: dict[str, float], other: dict[str, float]) -> bool:
    """Say whether each side mostly names something that the other seldom does."""
    return all(
        any(share >= _MOST and against.get(name, 0) < _SELDOM for name, share in side.items())
        for side, against in ((one, other), (other, one))
    )


def _places(shares: dict[str, float]) -> dict[str, float]:
    often = {word: share for word, share in shares.items() if share >= _SELDOM}
    return {word: share for word, share in often.items() if is_place(word) and word not in _NOWHERE}


def _shares(groups: Iterable[frozenset[str]]) -> dict[str, float]:
    sets = list(groups)
    held = Counter(chain.from_iterable(sets))
    return {name: held[name] / len(sets) for name in sorted(held)}
