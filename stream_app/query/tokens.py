"""Cut a query into keywords and operators, each with its place as written."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from models.text.cleaning import HAN, fold

_LATIN = rf"[^\W{HAN}]"  # and every other script that puts spaces between words
_LETTER = r"[\w.·#@%\u0300-\u036f\u2600-\u27bf\U0001f000-\U0001faff]"
# An operator in capitals may touch Chinese, which is written without spaces.
_TIGHT = rf"(?:AND|OR|NOT)(?![^\s(【\"“‘「『{HAN}])|(?i:near)/"
_HYPHEN = (
    rf"(?:(?<={_LATIN})|(?<=\.))-+(?={_LATIN})"  # COVID-19
    rf"|(?<=[{HAN}])-(?=\d)"  # 歼-20
    rf"|(?<={_LATIN})(?<![\w-].)-(?=[{HAN}])"  # X-射线
)
_INSIDE = rf"{_HYPHEN}|(?<=[A-Za-z])\+\+|(?<={_LATIN})['’&](?={_LATIN})"
_TOKEN = re.compile(
    rf"""(?P<space>\s+)
    |(?P<open>[(【])|(?P<close>[)】])|(?P<or>\|\|?)|(?P<and>\+|&&?)|(?P<not>-)
    |(?P<near>(?i:near)/\d*)
    |(?P<tight>(?:AND|OR|NOT)(?=[{HAN}]))
    |(?P<phrase>["“”][^"“”]*["“”]|‘[^’]*’|「[^」]*」|『[^』]*』)
    |(?P<unclosed>["“”‘「『])
    |(?P<word>{_LETTER}(?:(?!(?<=[{HAN}])(?:{_TIGHT})){_LETTER}|{_INSIDE})*)
    |(?P<sign>.)""",
    re.VERBOSE | re.DOTALL,
)
_OPERATORS = ("and", "or", "not", "near")


class Token(NamedTuple):
    """`kind` is keyword, and, or, not, near, open, close, end, or a fault: unclosed or sign."""

    kind: str
    text: str
    start: int
    end: int


def normal(text: str) -> str:
    """Give a text as keywords and posts are compared: folded, with single spaces."""
    return " ".join(fold(text).split())


def tokens(query: str) -> Iterator[Token]:
    places = [at for at, character in enumerate(query) if _narrow(character)]
    for found in _TOKEN.finditer("".join(map(_narrow, query))):
        kind, text = found.lastgroup or "", found[0]
        start, end = places[found.start()], places[found.end() - 1] + 1
        if kind in ("word", "tight") and text.lower() in _OPERATORS:
            kind = text.lower()
        elif kind == "word":
            kind, text = "keyword", normal(query[start:end])
        elif kind == "phrase":
            kind, text = "keyword", normal(query[start + 1 : end - 1])
        if kind != "space":
            yield Token(kind, text, start, end)
    yield Token("end", "", len(query.rstrip()), len(query.rstrip()) + 1)


@lru_cache(maxsize=8192)
def _narrow(character: str) -> str:
    """Give a character's ordinary width, or nothing if it is invisible."""
    plain = unicodedata.normalize("NFKC", character) if fold(character) else ""
    return plain if len(plain) < 2 else character
