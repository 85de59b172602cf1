"""Which watches, or watched terms, a post belongs to. docs/watches.md gives the language."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache

from stream_app.query.matching import Scanner, compiled
from stream_app.query.parser import parse
from stream_app.query.tokens import normal
from stream_app.query.tree import essentials, keywords


class Matcher:
    """Reads a text once for all the queries. A name with no query takes every text.

    >>> matcher = Matcher({"storm": "(台风 OR mac) NOT 广告", "all": None})
    >>> matcher.matches("颱風來了"), matcher.matches("买了Mac电脑"), matcher.matches("machine")
    (['storm', 'all'], ['storm', 'all'], ['all'])
    """

    def __init__(self, queries: Mapping[str, str | None]) -> None:
        self._names = [*queries]
        trees = {at: parse(query) for at, query in enumerate(queries.values()) if query is not None}
        self._tests = {at: compiled(tree) for at, tree in trees.items()}
        self._scanner = Scanner(
            word for tree in trees.values() for word in (*keywords(tree), *keywords(tree, False))
        )
        # A query is tested only on the texts that hold one of its essential keywords.
        self._woken: dict[str, list[int]] = {}
        self._always = set(range(len(queries)))
        for at, tree in trees.items():
            for word in essentials(tree) or ():
                self._woken.setdefault(word, []).append(at)
                self._always.discard(at)

    def matches(self, text: str) -> list[str]:
        """Give the names whose queries match, in the order in which they were given."""
        if not self._tests:
            return [*self._names]
        hits, tests = self._scanner.hits(normal(text)), self._tests
        woken = self._always.union(*(self._woken.get(word, ()) for word in hits))
        return [self._names[at] for at in sorted(woken) if at not in tests or tests[at](hits)]


def find(query: str, text: str) -> tuple[str, int] | None:
    """Give the first wanted keyword that a text holds, folded, and where it ends as written.

    The text need not match the whole query: it may be a quotation from a post that does.

    >>> find("(暴雨 OR 台风) NOT 一", "㈠颱風來了")
    ('台风', 3)
    """
    if not (hits := _wanted(query).hits(normal(text))):
        return None
    word = min(hits, key=lambda word: (hits[word][0][0], -len(word)))
    return word, bisect_left(
        range(len(text)), hits[word][0][1], key=lambda n: len(normal(text[:n]))
    )


@lru_cache(maxsize=256)
def _wanted(query: str) -> Scanner:
    return Scanner(keywords(parse(query)))
