"""Parse a query. From loosest to tightest: OR, AND (or a space), NOT, NEAR/n.

>>> print(parse("（颱風｜暴雨）+深圳-广告"))
("台风" OR "暴雨") AND "深圳" AND NOT "广告"
>>> print(parse("COVID-19 OR C++ OR “Model Y” NEAR/8 起火"))
"covid-19" OR "c++" OR ("model y" NEAR/8 "起火")
"""

from functools import lru_cache

from rich.cells import cell_len

from stream_app.errors import ServiceError
from stream_app.query.tokens import Token, tokens
from stream_app.query.tree import AllOf, AnyOf, Keyword, Near, Not, Query
from stream_app.wording.printable import printable

MAX_CHARACTERS = 10_000
MAX_DEPTH = 32
MAX_GAP = 1000

_SHOWN = 18  # characters on each side of a fault
_STARTERS = ("keyword", "open", "not")
_QUOTE_IT = "put it in quotes if it is to be looked for"


class QueryError(ServiceError):
    """A query cannot be read. Its notes are two lines: the query, and a mark under the fault."""

    def __init__(self, subject: str, query: str, start: int, end: int, cause: str) -> None:
        super().__init__(f"{subject} is wrong at character {start + 1}: {cause}.")
        self.start = start
        line, end = printable(query) + " ", min(end, start + _SHOWN)
        before = "..." * (start > _SHOWN) + line[max(start - _SHOWN, 0) : start]
        after = line[end : end + _SHOWN] + "..." * (len(query) > end + _SHOWN)
        self.add_note(f"  {before}{line[start:end]}{after}".rstrip())
        self.add_note("  " + " " * cell_len(before) + "^" * max(cell_len(line[start:end]), 1))


@lru_cache(maxsize=1024)
def parse(query: str, subject: str = "The query") -> Query:
    """Raises QueryError, whose sentence starts with `subject`."""
    if len(query) > MAX_CHARACTERS:
        cause = f"a query may have {MAX_CHARACTERS:,} characters"
        raise QueryError(subject, query[: MAX_CHARACTERS + 99], MAX_CHARACTERS, len(query), cause)
    return _Parser(query, subject).whole()


class _Parser:
    def __init__(self, query: str, subject: str) -> None:
        self._query, self._subject, self._tokens = query, subject, tokens(query)
        self._last = self._next = Token("start", "", 0, 0)
        self._depth = 0
        self._take()

    def whole(self) -> Query:
        query = self._any()
        if self._next.kind == "close":
            raise self._fault(self._next, "this bracket closes nothing")
        return query

    def _any(self) -> Query:
        parts = [self._all()]
        while self._accept("or"):
            parts.append(self._all())
        return _joined(AnyOf, parts)

    def _all(self) -> Query:
        if self._next[:2] == ("and", "+"):  # as in +台风 -广告
            self._take()
        parts = [self._not()]
        while self._accept("and") or self._next.kind in _STARTERS:
            parts.append(self._not())
        return _joined(AllOf, parts)

    def _not(self) -> Query:
        if not self._accept("not"):
            return self._near()
        if self._next.kind == "not":  # 台风--广告 is more likely a slip than a double negative
            raise self._fault(self._next, "one NOT follows another")
        part = self._near()
        return part.part if isinstance(part, Not) else Not(part)

    def _near(self) -> Query:
        sides, gaps = [(self._next, self._atom())], []
        while self._accept("near"):
            digits = self._last.text.partition("/")[2]
            if not 0 < len(digits) < 9 or int(digits) > MAX_GAP:
                cause = f"NEAR needs a distance from 0 to {MAX_GAP:,} characters, as in NEAR/10"
                raise self._fault(self._last, cause)
            gaps.append(int(digits))
            sides.append((self._next, self._atom()))
        if not gaps:
            return sides[0][1]
        return Near(tuple(self._group(*side) for side in sides), tuple(gaps))

    def _group(self, start: Token, side: Query) -> tuple[Keyword, ...]:
        parts = side.parts if isinstance(side, AnyOf) else (side,)
        words = tuple(part for part in parts if isinstance(part, Keyword))
        if len(words) < len(parts):
            raise self._fault(start, "each side of NEAR must be a keyword, or several joined by OR")
        return words

    def _atom(self) -> Query:
        if self._accept("keyword"):
            if not self._last.text:
                raise self._fault(self._last, "these quotes are empty")
            return Keyword(self._last.text)
        if not self._accept("open"):
            raise self._no_keyword()
        opening, self._depth = self._last, self._depth + 1
        if self._depth > MAX_DEPTH:
            raise self._fault(opening, f"brackets may nest {MAX_DEPTH} deep")
        query = self._any()
        if not self._accept("close"):
            raise self._fault(opening, "this bracket is never closed")
        self._depth -= 1
        return query

    def _no_keyword(self) -> QueryError:
        last, found = self._last, self._next
        if found.kind not in ("end", "close"):
            return self._fault(found, f"`{found.text}` needs a keyword before it; {_QUOTE_IT}")
        if last.kind == "start":
            return self._fault(found, "it must start with a keyword")
        if last.kind == "open":
            return self._fault(last, "this bracket has no keyword after it")
        return self._fault(last, f"`{last.text}` needs a keyword after it; {_QUOTE_IT}")

    def _accept(self, kind: str) -> bool:
        if accepted := self._next.kind == kind:
            self._take()
        return accepted

    def _take(self) -> None:
        self._last, self._next = self._next, (found := next(self._tokens))
        if found.kind == "unclosed":
            raise self._fault(found, "this quote is never closed")
        if found.kind == "sign":
            sign = self._query[found.start : found.end]
            mend = "write OR between alternatives" if found.text in ",、;/" else _QUOTE_IT
            raise self._fault(found, f"`{sign}` is not an operator; {mend}")

    def _fault(self, token: Token, cause: str) -> QueryError:
        return QueryError(self._subject, self._query, token.start, token.end, cause)


def _joined(kind: type[AnyOf] | type[AllOf], parts: list[Query]) -> Query:
    flat = [each for part in parts for each in (part.parts if isinstance(part, kind) else [part])]
    return kind(tuple(flat)) if flat[1:] else flat[0]
