"""A lexicon: words with their polarity, and the words that modify them."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Self

from models.lexicon.thresholds import Thresholds

WORDS_FILE = "words.tsv"
"""A line of thresholds, then `word<TAB>weight` lines, by scripts/derive_lexicon.py."""


@dataclass(frozen=True)
class Lexicon:
    """Entries are folded as `clean` folds text."""

    words: Mapping[str, float] = field(repr=False)
    """An ordinary word of feeling weighs 1 or -1. A weight of 0 hides shorter entries inside."""
    modifiers: Mapping[str, float] = field(repr=False)
    """The factor of each degree adverb, and -1 for each negation."""
    thresholds: Thresholds = field(default_factory=Thresholds)

    @classmethod
    def blank(cls) -> Self:
        """Give the bundled modifiers with no word of feeling. The value's sign is the label."""
        table = tomllib.loads(_read("modifiers.toml"))
        factors = table["factors"].items()
        return cls(
            dict.fromkeys(table["plain"].split(), 0.0),
            {word: float(factor) for factor, words in factors for word in words.split()},
        )

    @classmethod
    def bundled(cls) -> Self:
        """Give the words derived from labelled Weibo posts, with their thresholds."""
        blank = cls.blank()
        (_, negative, positive), *rows = (row.split("\t") for row in _read(WORDS_FILE).splitlines())
        return cls(
            {**blank.words, **{word: float(weight) for word, weight in rows}},
            blank.modifiers,
            Thresholds(float(negative), float(positive)),
        )


def _read(name: str) -> str:
    return files("models.lexicon").joinpath(name).read_text(encoding="utf-8")
