"""Parts of speech from jieba's dictionary, whatever the word's context."""

from functools import lru_cache
from typing import Literal

WordClass = Literal["noun", "verb", "modifier", "other"]

# Idioms and set phrases (i, l) modify; short forms (j) and places (s) name things.
_CLASSES: dict[str, WordClass] = {"v": "verb", "n": "noun", "j": "noun", "s": "noun"}
_CLASSES |= dict.fromkeys("abdilz", "modifier")


def word_class(word: str) -> WordClass:
    """A word that the dictionary lacks is most often a name.

    >>> [word_class(word) for word in ("台风", "撤离", "严重", "三个", "汐和苑", "24")]
    ['noun', 'verb', 'modifier', 'other', 'noun', 'other']
    """
    if tag := _tag(word):
        return _CLASSES.get(tag[0], "other")
    return "other" if word[:1].isdigit() else "noun"


def is_place(word: str) -> bool:
    return len(word) > 1 and _tag(word) == "ns"


@lru_cache(maxsize=1 << 16)
def _tag(word: str) -> str:
    import rjieba  # it loads its dictionary, which most commands do not need

    if not rjieba.has_word(word):
        return ""
    return rjieba.tag(word, hmm=False)[-1][1]
