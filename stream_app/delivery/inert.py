"""Make untrusted text and links harmless in any chat client, and cut them short."""

import re
import unicodedata
from urllib.parse import quote

from stream_app.wording.printable import printable

# Every service's mentions, links and styles need one of these. Their full-width twins read the
# same and mean nothing to a parser, so they stay harmless when a message is forwarded.
_FULL_WIDTH = {ord(mark): ord(mark) + 0xFEE0 for mark in "<>@&[]*~`"}
_JOINER = "\u200d"
_FLAG_HALVES = re.compile("[\U0001f1e6-\U0001f1ff]*$")
_LONGEST_LINK = 500


def inert(text: str, most: int) -> str:
    """Give one line of at most `most` characters, with no mention and no markup."""
    return clip(printable(text[: most + 1]).translate(_FULL_WIDTH), most)


def inert_link(url: str | None) -> str | None:
    """Give a web link with its markup percent-encoded. One cut short would mislead, so it goes."""
    if not url or not url.lower().startswith(("http://", "https://")):
        return None
    link = quote(url, safe=":/?#=&%+,;", errors="replace")
    return link if len(link) <= _LONGEST_LINK else None


def clip(text: str, most: int) -> str:
    """Cut between characters as a reader sees them, so that no emoji or accent is split."""
    if len(text) <= most:
        return text
    end = max(most - 1, 0)
    while end and _splits(text, end):
        end -= 1
    return f"{text[:end]}…"


def _splits(text: str, at: int) -> bool:
    following = text[at]
    if "\U0001f1e6" <= following <= "\U0001f1ff" and (halves := _FLAG_HALVES.search(text[:at])):
        return len(halves[0]) % 2 == 1
    is_skin_tone = "\U0001f3fb" <= following <= "\U0001f3ff"
    is_mark = unicodedata.category(following).startswith("M")
    return is_skin_tone or is_mark or _JOINER in text[at - 1 : at + 1]
