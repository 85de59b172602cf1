"""Whom a post cites."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from models.figures.figure import Source
from models.figures.vocabulary import any_of
from models.text.cleaning import HAN

_LEAD_IN = (
    "[据与从向但而的了是晚午时分称案件着对由在有接到及后前引跟]|日(?![本照喀])|经(?![济开贸])"
    "|(?<=[方局府门队馆者])和"
    "|回应|以(?!色列)|代表|大批|多家|最初"
)
_NAME = re.compile(rf"(?s)(?:.*(?:{_LEAD_IN}|[^{HAN}a-z]))?")
_LONGEST_NAME = 9  # characters before the word for a body
_REACH = 160  # characters
_END = re.compile(r"[。!?\n]")
_CREDIT = re.compile(
    r"\w{0,6}?(?:通报|消息|报道|证实|确认|称|表示)(?:了?这一\w\w)?\)? ?(?:[。!\n\x01]|$)"
)
_CREDIT_REACH = 48  # characters
_BULLETIN = re.compile("通报|公布|发布|获悉|消息|报道|统计")


class Citation(NamedTuple):
    start: int
    end: int
    official: bool
    lasting: bool
    """Whether it covers the sentences after its own, as a bulletin or a report does."""


class SourceReader:
    """A body is cited if it says something, or follows 据. Being named is not enough."""

    def __init__(self, officials: Iterable[str] = ()) -> None:
        official, saying = any_of("sources", "officials", officials), any_of("sources", "saying")
        self._bodies = re.compile(f"({official})|{any_of('sources', 'media')}")
        self._official_says = re.compile(
            rf"(?:[^,。!?\n\x01被将已:]{{0,16}}?(?!:|报道))?{saying}|[^,。!?\n:]{{0,60}}?[时上中]{saying}"
        )
        self._outlet_says = re.compile(r"[\w》) ]{{0,8}}?(?:报道|消息|[日讯]电|称)|[:讯]")

    def citations(self, folded: str, start: int, end: int) -> list[Citation]:
        found = []
        for body in self._bodies.finditer(folded, start, end):
            official = body[1] is not None
            says = (self._official_says if official else self._outlet_says).match(
                folded, body.end()
            )
            if says or "据" in folded[max(0, body.start() - 8) : body.start()].rpartition(",")[2]:
                lead = _NAME.match(folded, max(0, body.start() - _LONGEST_NAME), body.start())
                first = lead.end() if lead else body.start()
                if says or folded[first - 1 : first] == "据":
                    lasting = not says or bool(_BULLETIN.search(says[0]))
                    found.append(Citation(first, body.end(), official, lasting))
        return found

    def of_figure(self, text: str, folded: str, at: int, end: int) -> Source | None:
        """Give the source of the figure at `at:end`: one in its sentence, or one that lasts."""
        before = self.citations(folded, max(0, at - _REACH), at)
        near = [cited for cited in before if not _END.search(folded, cited.end, at)]
        return choose(
            text, near or [c for c in before[-1:] if c.lasting] or self._credits(folded, end)
        )

    def _credits(self, folded: str, end: int) -> list[Citation]:
        """Find a body that closes the figure's sentence, as in 3人死亡，市消防支队通报。"""
        stop = _END.search(folded, end, end + _CREDIT_REACH)
        after = self.citations(folded, end, stop.start() if stop else end + _CREDIT_REACH)
        return [cited for cited in after if _CREDIT.match(folded, cited.end)]


def choose(text: str, citations: list[Citation]) -> Source | None:
    """Prefer an official source, and then the fullest name."""
    if not citations:
        return None
    best = max(citations, key=lambda cited: (cited.official, -cited.start))
    return Source(text[best.start : best.end], best.official)
