"""The emotional value of the LDA-ARMA paper's steps 3 and 4, with the words behind it.

>>> from models.text.cleaning import clean
>>> scorer = Scorer(Lexicon({"高兴": 1}, {"不": -1, "非常": 1.5}))
>>> opinion = scorer.score(clean("非常不高兴！"))
>>> opinion.value, opinion.label, opinion.position
(-4.0, 'negative', -1.0)
>>> [(word.text, word.modifiers, word.contribution) for word in opinion.words]
[('高兴', ('非常', '不'), -3.0)]
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import copysign, prod
from string import ascii_lowercase

from models.encoder.folder import UNSCORED
from models.lexicon.entries import Lexicon
from models.text.cleaning import CleanText

_EXCLAIMED = 2.0  # λ1
_FIRST, _LAST = 1.0, 0.5  # equation 10
_MOST_MODIFIERS = 4  # or a run of adverbs would grow exponentially
_EMOTICON = "["  # starts an emoticon, which takes no modifier
_LETTERS = frozenset(ascii_lowercase)
# A modifier reaches over two characters or one English word, and never over punctuation.
_REACH = re.compile(r"\w{0,2}| (?:[a-z]+ )?")


@dataclass(frozen=True, slots=True)
class CountedWord:
    """`contribution` is `weight` times each modifier's factor, doubled if `exclaimed`."""

    text: str
    sentence: int
    """A position among the post's sentences."""
    weight: float
    modifiers: tuple[str, ...]
    exclaimed: bool
    contribution: float


@dataclass(frozen=True, slots=True)
class Opinion:
    """`value` is the sum of the words' contributions and `position`."""

    value: float
    label: str
    words: tuple[CountedWord, ...]
    position: float
    """What the first and the last sentence add, each in its own direction."""


class Scorer:
    """Finds entries by longest match from the left, which needs no segmenter."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        entries = [*lexicon.words, *lexicon.modifiers]
        prefixes = (entry[:end] for entry in entries for end in range(1, len(entry)))
        self._is_entry = dict.fromkeys(prefixes, False) | dict.fromkeys(entries, True)

    def score(self, post: CleanText) -> Opinion:
        """Apply equation 11 to each sentence and add up. A post not in Chinese is `unscored`."""
        words: list[CountedWord] = []
        position, last = 0.0, len(post.sentences) - 1
        for at, sentence in enumerate(post.sentences):
            counted = list(self._count(sentence.text, at))
            words += counted
            # The paper adds this term unsigned, which would make every post positive.
            if at in (0, last) and (total := _total(counted)):
                position += copysign(_LAST if at else _FIRST, total)
        value = round(_total(words) + position, 9)
        label = self._lexicon.thresholds.label(value) if post.chinese else UNSCORED
        return Opinion(value, label, tuple(words), position)

    def _count(self, text: str, sentence: int) -> Iterator[CountedWord]:
        weights, factors = self._lexicon.words, self._lexicon.modifiers
        matches, exclamation = self._matches(text), text.rfind("!")
        pending: tuple[str, ...] = ()
        reached = 0
        for at, (start, entry) in enumerate(matches):
            weight = weights.get(entry)
            if not weight and entry not in factors:
                continue
            if pending and (entry[0] == _EMOTICON or not _REACH.fullmatch(text, reached, start)):
                pending = ()
            reached = start + len(entry)
            if not weight or (entry in factors and self._modifies(matches, at + 1, reached)):
                pending = (*pending, entry)[-_MOST_MODIFIERS:]
                continue
            exclaimed = start < exclamation
            factor = prod([factors[word] for word in pending]) * (_EXCLAIMED if exclaimed else 1)
            yield CountedWord(entry, sentence, weight, pending, exclaimed, weight * factor)
            pending = ()

    def _modifies(self, matches: list[tuple[int, str]], following: int, end: int) -> bool:
        """Say whether a word such as 好 is an adverb here: a word of feeling follows at once."""
        for start, entry in matches[following : following + _MOST_MODIFIERS]:
            if start != end or entry[0] == _EMOTICON:
                break
            if self._lexicon.words.get(entry):
                return True
            if entry not in self._lexicon.modifiers:
                break
            end += len(entry)
        return False

    def _matches(self, text: str) -> list[tuple[int, str]]:
        """Give each entry with its start."""
        matches, resume = [], 0
        for start, first in enumerate(text):
            if start < resume or first not in self._is_entry:
                continue
            entry = self._longest(text, start)
            if len(entry) > 1 and first in self._lexicon.modifiers:
                # 不满意 is 不 and 满意, even where 不满 is an entry.
                rest = self._longest(text, start + 1)
                if len(rest) >= len(entry) and self._lexicon.words.get(rest):
                    entry = first
            if entry:
                matches.append((start, entry))
                resume = start + len(entry)
        return matches

    def _longest(self, text: str, start: int) -> str:
        """Give the longest entry that starts here, if any. An English one must be a whole word."""
        if text[start] in _LETTERS and text[start - 1 : start] in _LETTERS:
            return ""
        longest = start
        for end in range(start + 1, len(text) + 1):
            is_entry = self._is_entry.get(text[start:end])
            if is_entry is None:
                break
            if is_entry and not (text[end - 1] in _LETTERS and text[end : end + 1] in _LETTERS):
                longest = end
        return text[start:longest]


def _total(words: list[CountedWord]) -> float:
    """Round, so that words that cancel leave no sign behind."""
    return round(sum([word.contribution for word in words]), 9)
