"""Find many keywords in one pass over a text, and test queries against what was found."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from string import ascii_lowercase, digits

from ahocorasick import Automaton

from stream_app.query.tree import AllOf, AnyOf, Keyword, Near, Not, Query

Span = tuple[int, int]
Hits = Mapping[str, Sequence[Span]]
"""Each keyword that a text holds, with its places in order."""
Test = Callable[[Hits], bool]

_LATIN = frozenset(ascii_lowercase + digits)
_EDGES = _LATIN | frozenset("_.-")  # a keyword that ends so must not run on into a Latin word


class Scanner:
    """Finds keywords, overlapping ones too. It may be called from several threads."""

    def __init__(self, keywords: Iterable[str]) -> None:
        self._automaton = Automaton()
        for word in keywords:
            self._automaton.add_word(word, (word, word[0] in _EDGES, word[-1] in _EDGES))
        self._automaton.make_automaton()

    def hits(self, text: str) -> Hits:
        """Scan a text that `normal` has folded."""
        hits: dict[str, list[Span]] = {}
        found = self._automaton.iter(text) if len(self._automaton) else ()
        for last, (word, starts_latin, ends_latin) in found:
            start, end = last + 1 - len(word), last + 1
            if starts_latin and text[start - 1 : start] in _LATIN:
                continue
            if ends_latin and text[end : end + 1] in _LATIN:
                continue
            hits.setdefault(word, []).append((start, end))
        return hits


def compiled(query: Query) -> Test:
    """Give a query's test. However many keywords it lists, they cost one set operation."""
    match query:
        case Keyword(text):
            return lambda hits: text in hits
        case Not(part):
            test = compiled(part)
            return lambda hits: not test(hits)
        case Near(groups, gaps):
            sides = [_texts(group) for group in groups]
            return lambda hits: _chain(sides, gaps, hits)
        case AnyOf(parts):
            words, others = _texts(parts), _others(parts)
            if not others:
                return lambda hits: not words.isdisjoint(hits)
            return lambda hits: not words.isdisjoint(hits) or any(test(hits) for test in others)
        case AllOf(parts):
            words, others = _texts(parts), _others(parts)
            return partial(_all, words, others)


def _all(words: frozenset[str], others: Sequence[Test], hits: Hits) -> bool:
    for test in others:  # a generator would cost more than the tests
        if not test(hits):
            return False
    return hits.keys() >= words


def _texts(parts: Iterable[Query]) -> frozenset[str]:
    return frozenset(part.text for part in parts if isinstance(part, Keyword))


def _others(parts: Iterable[Query]) -> list[Test]:
    return [compiled(part) for part in parts if not isinstance(part, Keyword)]


def _chain(sides: Sequence[frozenset[str]], gaps: Sequence[int], hits: Hits) -> bool:
    """Keep, side by side, the places that are near one that was kept of the side before."""
    for side in sides:
        if side.isdisjoint(hits):
            return False
    kept = _places(sides[0], hits)
    for side, gap in zip(sides[1:], gaps, strict=True):
        if not kept:
            return False
        starts, ends = (sorted(edges) for edges in zip(*kept, strict=True))
        kept = [
            (start, end)
            for start, end in _places(side, hits)
            if _has(ends, start - gap, start) or _has(starts, end, end + gap)
        ]
    return bool(kept)


def _places(words: frozenset[str], hits: Hits) -> list[Span]:
    return [span for word in words.intersection(hits) for span in hits[word]]


def _has(ordered: Sequence[int], low: int, high: int) -> bool:
    at = bisect_left(ordered, low)
    return at < len(ordered) and ordered[at] <= high
