"""Parts of speech from jieba's dictionary, which is ten times as fast as tagging in context."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

WordClass = Literal["noun", "verb", "modifier", "other"]

# Idioms and set phrases (i, l) modify; short forms (j) and places (s) name things.
_CLASSES: dict[str, WordClass] = {"v": "verb", "j": "noun", "s": "noun"}
_CLASSES |= dict.fromkeys("abdilz", "modifier")


def word_class(word: str) -> WordClass:
    """A word that the dictionary lacks is most often a name.

    >>> [word_class(word) for word in ("台风", "撤离", "严重", "三个", "汐和苑", "24")]
    ['noun', 'verb', 'modifier', 'other', 'noun', 'other']
    """
    tag = _tags().get(word)
    if tag is None:
        return "other" if word[:1].isdigit() else "noun"
    return _CLASSES.get(tag, "other")


@cache
def _tags() -> dict[str, str]:
    """Give the first letter of the tag of each word that is no noun."""
    return dict(re.findall(r"\n([^ ]+) \d+ ([^n])", _dictionary()))


@cache
def place_names() -> frozenset[str]:
    return frozenset(re.findall(r"\n([^ ]{2,}) \d+ ns\b", _dictionary()))


def _dictionary() -> str:
    package = find_spec("jieba")  # importing it would take longer than reading the file
    assert package
    return Path(package.origin or "").with_name("dict.txt").read_text(encoding="utf-8")
