"""A post that a search found, with the words that it was found by."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from models.text.cleaning import fold
from stream_app.console.cards import PostView
from stream_app.query.matching import Scanner

Span = tuple[int, int]

_IN_VIEW = 50  # characters that a folded card shows on any screen
_BEFORE, _AFTER = 20, 40


class FoundPost(PostView):
    matches: list[Span]
    """The start and end, in code points, of each place where `text` holds a word of the search."""

    def pieces(self) -> list[tuple[str, str | None]]:
        return self._marked(0, len(self.text)) if self.matches else super().pieces()

    def excerpt(self) -> list[tuple[str, str | None]]:
        """Give the runs round the first match, if a folded card might hide it."""
        if not self.matches or self.matches[0][1] <= _IN_VIEW:
            return []
        start, end = self.matches[0]
        return self._marked(max(start - _BEFORE, 0), end + _AFTER)

    def _marked(self, start: int, end: int) -> list[tuple[str, str | None]]:
        cuts = [start, *(min(cut, end) for span in self.matches for cut in span), end]
        runs = enumerate(pairwise(cuts))
        return [(self.text[a:b], "match" if at % 2 else None) for at, (a, b) in runs if a < b]


def matches(scanner: Scanner, text: str) -> list[Span]:
    """Give the places of a search's words in a text as written, in order and apart.

    >>> matches(Scanner(["台风", "风来", "mac"]), "㈠颱風來了  ＭＡＣ")
    [(1, 4), (7, 10)]
    """
    folded, origins = _folded(text)
    spans: list[Span] = []
    for start, end in sorted(span for own in scanner.hits(folded).values() for span in own):
        start, end = origins[start], origins[end - 1] + 1
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(spans.pop()[1], end)
        spans.append((start, end))
    return spans


def _folded(text: str) -> tuple[str, Sequence[int]]:
    """Fold a character at a time, and give the place that each of the result's came from."""
    characters, origins = [" "], [0]
    for at, written in enumerate(text):
        for character in _fold(written):
            if character != " " or characters[-1] != " ":
                characters.append(character)
                origins.append(at)
    return "".join(characters), origins


@lru_cache(maxsize=16_384)
def _fold(character: str) -> str:
    return " " if character.isspace() else fold(character)
