"""Search folded text for any of many words, quickly."""

import re
from collections.abc import Iterable

from models.text.cleaning import fold

_LEADING_SET = re.compile(r"\[(\w+)\](?![?*+{])(.*)")


class _Folding(dict[int, int]):
    def __missing__(self, code: int) -> int:
        folded = fold(chr(code))
        self[code] = ord(folded) if len(folded) == 1 else code
        return self[code]


_FOLDING = _Folding()


def fold_in_place(text: str) -> str:
    """Fold each character by itself, so that a span of the result is a span of `text`."""
    return text.translate(_FOLDING)


def alternatives(patterns: str, words: Iterable[str] = ()) -> str:
    """Join the user's words, and patterns that are parted by spaces.

    `re` skips through a text several times as fast if each branch starts with a plain character.

    >>> alternatives("[停断]水 漏电", ["Ｃ++"])
    'c\\\\+\\\\+|停水|断水|漏电'
    """
    branches = [re.escape(fold_in_place(word)) for word in words if word]
    for pattern in patterns.split():
        parts = _LEADING_SET.fullmatch(pattern)
        branches += [first + parts[2] for first in parts[1]] if parts else [pattern]
    return "|".join(branches)
