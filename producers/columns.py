"""What each heading means, from columns.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from importlib.resources import files

_TABLE = tomllib.loads(files("producers").joinpath("columns.toml").read_text("utf-8"))
_IGNORED = re.compile(r"[\s_.\-\u200b\ufeff\"'*:]|\([^()]*\)$")


@lru_cache(maxsize=4096)
def plain(heading: str) -> str:
    """Spell a heading as the table does.

    >>> plain(" Created At"), plain("发布时间（北京）")
    ('createdat', '发布时间')
    """
    return _IGNORED.sub("", unicodedata.normalize("NFKC", heading[:200]).lower().strip())


def _names(listed: str) -> list[str]:
    return [plain(name) for name in listed.split()]


MEANINGS: dict[str, tuple[str, int, int]] = {
    name: (field, rank, position)
    for field, ranks in _TABLE["fields"].items()
    for rank, listed in enumerate(ranks)
    for position, name in reversed([*enumerate(_names(listed))])
}
"""Each name's field, its rank there, and its place in that rank."""

KINDS = {kind: frozenset(_names(listed)) for kind, listed in _TABLE["kinds"].items()}
UNHEADED = [(entry["heading"], entry["after"], entry["dated"]) for entry in _TABLE["unheaded"]]
_PLATFORMS = {
    name: platform
    for platform, entry in _TABLE["platforms"].items()
    for name in _names(entry["names"])
}
_SIGNS = [
    (platform, frozenset(sign.split("+")))
    for platform, entry in _TABLE["platforms"].items()
    for sign in _names(entry["signs"])
]


def field_of(heading: str) -> str | None:
    meaning = MEANINGS.get(plain(heading))
    return meaning and meaning[0]


def platform_named(written: str) -> str | None:
    return _PLATFORMS.get(plain(written))


def platform_of(names: Collection[str]) -> str | None:
    """Tell the platform from a table's plain headings."""
    return next((platform for platform, sign in _SIGNS if sign.issubset(names)), None)


def own_link(platform: str | None) -> str:
    """Give the name of a platform's link, where on the others it names a media file."""
    return plain(_TABLE["platforms"].get(platform, {}).get("url", ""))
