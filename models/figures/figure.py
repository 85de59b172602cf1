"""What is read of a figure."""

import re
from enum import StrEnum
from functools import lru_cache

from msgspec import Struct

from models.text.cleaning import fold

_NATIONALS = re.compile(r"(.{2,}?)(?:国?籍|公民|[游旅乘]客|留学生|同胞|[男女]|人$)")


class Kind(StrEnum):
    DEAD = "dead"
    INJURED = "injured"
    MISSING = "missing"
    EVACUATED = "evacuated"


class Bound(StrEnum):
    EXACT = "exact"
    AT_LEAST = "at_least"
    ABOUT = "about"


class Standing(StrEnum):
    """What the post does with a figure. Only a stated one is a claim about the present."""

    STATED = "stated"
    ASKED = "asked"
    """In a question or a supposition."""
    DENIED = "denied"
    """Called false, or given as the figure that a correction replaces."""
    RECALLED = "recalled"
    """Of a past incident, a yearly statistic, or the missing who have been found."""


class Source(Struct, frozen=True, gc=False):
    """Whom a post cites, as written. Police, a government body or an embassy is official."""

    name: str
    official: bool


class Figure(Struct, frozen=True, gc=False):
    """A count of people. `text[start:end]` is where the post, as written, gives it."""

    kind: Kind
    count: int
    start: int
    end: int
    bound: Bound = Bound.EXACT
    standing: Standing = Standing.STATED
    group: str = ""
    """Empty for a whole toll. Otherwise whom it counts, such as 法国公民 or 学生."""
    part: bool = False
    """Whether it is only a part of the toll: one group's, the gravely injured, or an increase."""
    source: Source | None = None


@lru_cache(256)
def group_key(group: str) -> str:
    """Give one key to the ways of naming a group.

    >>> {group_key(group) for group in ("法国公民", "法国籍游客", "法國人")}
    {'法国'}
    """
    folded = fold(group)
    return found[1] if (found := _NATIONALS.match(folded)) else folded
