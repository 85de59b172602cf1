"""Which watches, or watched terms, a post belongs to."""

import re
from bisect import bisect_left
from collections.abc import Mapping

from models.text.cleaning import fold
from stream_app.errors import ServiceError

_OR = re.compile(r"\s+or\s+|\|")
_KEYWORD = re.compile(r"\w[\w.·-]*")


class Matcher:
    """A query is keywords joined by OR or `|`. Width, case and traditional forms are ignored.

    >>> matcher = Matcher({"storm": "台风 OR mac", "all": None})
    >>> matcher.matches("颱風來了"), matcher.matches("买了Mac电脑"), matcher.matches("machine")
    (['storm', 'all'], ['storm', 'all'], ['all'])
    """

    def __init__(self, queries: Mapping[str, str | None]) -> None:
        self._patterns = {
            name: None if query is None else _compile(name, query)
            for name, query in queries.items()
        }
        self._selective = any(self._patterns.values())

    def matches(self, text: str) -> list[str]:
        folded = fold(text) if self._selective else text
        return [name for name, query in self._patterns.items() if not query or query.search(folded)]


def find(query: str, text: str) -> tuple[str, int] | None:
    """Give the first keyword that a text holds, folded, and where it ends in the text as written.

    >>> find("暴雨 OR 台风", "㈠颱風來了")
    ('台风', 3)
    """
    if not (match := _compile(query, query).search(fold(text))):
        return None
    return match[0], bisect_left(range(len(text)), match.end(), key=lambda n: len(fold(text[:n])))


def _compile(name: str, query: str) -> re.Pattern[str]:
    keywords = [keyword.strip() for keyword in _OR.split(fold(query))]
    if not all(map(_KEYWORD.fullmatch, keywords)):
        raise ServiceError(
            f"The query `{name}` must be keywords joined by OR, with no space or sign in them."
        )
    return re.compile("|".join(map(_whole_word, keywords)))


def _whole_word(keyword: str) -> str:
    before = "(?<![a-z0-9])" if keyword[0].isascii() else ""
    after = "(?![a-z0-9])" if keyword[-1].isascii() else ""
    return before + re.escape(keyword) + after
