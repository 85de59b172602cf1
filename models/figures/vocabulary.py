"""The lists in words.toml, and text in the form that they match."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from models.text.cleaning import fold

_LINKS_AND_EMOTICONS = r"https?://[!-~]+|\[[^\[\]]{1,12}\]"
_MARKUP = re.compile(_LINKS_AND_EMOTICONS)
_MARKUP_AND_HASHTAGS = re.compile(rf"{_LINKS_AND_EMOTICONS}|[#＃][^#＃\n]{{1,64}}[#＃]")
GAP = "\x01"
"""Stands for each character that is not read."""


class _Folding(dict[int, int]):
    def __missing__(self, code: int) -> int:
        folded = fold(chr(code))
        self[code] = ord(folded) if len(folded) == 1 else code
        return self[code]


_FOLDING = _Folding()


def blank_markup(text: str, *, hashtags: bool) -> str:
    """Strike out links and emoticons, and hashtags unless they are wanted. Nothing moves."""
    markup = _MARKUP if hashtags else _MARKUP_AND_HASHTAGS
    return markup.sub(lambda found: GAP * len(found[0]), text)


def fold_in_place(text: str) -> str:
    """Fold each character by itself, so that a span of the result is a span of `text`."""
    return text.translate(_FOLDING)


def any_of(section: str, name: str, own: Iterable[str] = ()) -> str:
    """Give a pattern for one list, and for the user's own words."""
    words = [re.escape(fold_in_place(word)) for word in own if word]
    return f"(?:{'|'.join([*words, *_lists()[section][name].split()])})"


@cache
def _lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
