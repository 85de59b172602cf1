"""Which watches, or watched terms, a post belongs to."""

import re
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
        self._patterns = {name: _compile(name, query) for name, query in queries.items()}
        self._selective = any(self._patterns.values())

    def matches(self, text: str) -> list[str]:
        folded = fold(text) if self._selective else text
        return [name for name, query in self._patterns.items() if not query or query.search(folded)]


def _compile(name: str, query: str | None) -> re.Pattern[str] | None:
    if query is None:
        return None
    keywords = [keyword.strip() for keyword in _OR.split(fold(query))]
    if not all(map(_KEYWORD.fullmatch, keywords)):
        raise ServiceError(f"The query `{name}` must be keywords joined by OR.")
    return re.compile("|".join(map(_whole_word, keywords)))


def _whole_word(keyword: str) -> str:
    before = "(?<![a-z0-9])" if keyword[0].isascii() else ""
    after = "(?![a-z0-9])" if keyword[-1].isascii() else ""
    return before + re.escape(keyword) + after
