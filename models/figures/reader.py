"""Find the figures in a post's body."""

from collections.abc import Iterable

from models.figures.figure import Figure, Source


class FigureReader:
    def __init__(self, officials: Iterable[str] = (), people: Iterable[str] = ()) -> None:
        self._officials, self._people = tuple(officials), tuple(people)

    def read(self, text: str, *, hashtags: bool = False) -> tuple[Figure, ...]:
        """Take a text as written. Its hashtags go stale, and are read only if asked for."""
        return ()

    def source(self, text: str) -> Source | None:
        """Give whom a text cites, preferring an official source."""
        return None
