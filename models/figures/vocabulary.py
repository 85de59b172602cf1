"""The lists in words.toml, and text in the form that they match."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from models.text.patterns import alternatives

_LINKS_AND_EMOTICONS = r"https?://[!-~]+|\[[^\[\]]{1,12}\]"
_TAG = r"[^#＃\n]{1,64}[#＃]"
_MARKUP = re.compile(_LINKS_AND_EMOTICONS)
_MARKUP_AND_HASHTAGS = re.compile(rf"{_LINKS_AND_EMOTICONS}|#{_TAG}|＃{_TAG}")
GAP = "\x01"
"""Stands for each character that is not read."""


def blank_markup(text: str, *, hashtags: bool) -> str:
    """Strike out links and emoticons, and hashtags unless they are wanted. Nothing moves."""
    markup = _MARKUP if hashtags else _MARKUP_AND_HASHTAGS
    return markup.sub(lambda found: GAP * len(found[0]), text)


def any_of(section: str, name: str, own: Iterable[str] = ()) -> str:
    """Give a group for one list, and for the user's own words."""
    return f"(?:{alternatives(listed(section, name), own)})"


def listed(section: str, *names: str) -> str:
    return " ".join(_lists()[section][name] for name in names)


@cache
def _lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
