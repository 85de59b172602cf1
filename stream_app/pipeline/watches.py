"""Which watches a post belongs to."""

import re
from collections.abc import Sequence

from models.text.cleaning import fold
from stream_app.errors import ServiceError
from stream_app.settings import Watch

_OR = re.compile(r"\s+or\s+|\|")
_KEYWORD = re.compile(r"\w[\w.·-]*")


class Matcher:
    """A query is keywords joined by OR or `|`. Width, case and traditional forms are ignored.

    >>> matcher = Matcher([Watch(name="storm", query="台风 OR mac"), Watch(name="all")])
    >>> matcher.matches("颱風來了"), matcher.matches("买了Mac电脑"), matcher.matches("machine")
    (['storm', 'all'], ['storm', 'all'], ['all'])
    """

    def __init__(self, watches: Sequence[Watch]) -> None:
        self._patterns = {watch.name: _compile(watch) for watch in watches}
        self._selective = any(self._patterns.values())

    def matches(self, text: str) -> list[str]:
        folded = fold(text) if self._selective else text
        return [name for name, query in self._patterns.items() if not query or query.search(folded)]


def _compile(watch: Watch) -> re.Pattern[str] | None:
    if watch.query is None:
        return None
    keywords = [keyword.strip() for keyword in _OR.split(fold(watch.query))]
    if not all(map(_KEYWORD.fullmatch, keywords)):
        raise ServiceError(f"The query of watch `{watch.name}` must be keywords joined by OR.")
    return re.compile("|".join(map(_whole_word, keywords)))


def _whole_word(keyword: str) -> str:
    before = "(?<![a-z0-9])" if keyword[0].isascii() else ""
    after = "(?![a-z0-9])" if keyword[-1].isascii() else ""
    return before + re.escape(keyword) + after
