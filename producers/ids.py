"""Ids, after a spreadsheet or a data frame has had them."""

import re
import string
import unicodedata
from decimal import Decimal

EMPTY = frozenset(
    ("", "无", "nan", "NaN", "None", "none", "null", "NULL", "N/A", "n/a", "\\N", "-")
)

_DIGITS_KEPT = 15
_GUARDED = re.compile(r"""="(.*)"|'(\d+)|(\d+)(?:\.0+|,0)|(\d{1,3}(?:[,. \xa0\u202f]\d{3}){2,})""")
_EXPONENT = re.compile(r"(\d)(?:[.,](\d{1,20}))?[eE]\+(\d\d?)")
_OBJECT_ID = re.compile("[0-9a-f]{24}")
_BASE_62 = {c: n for n, c in enumerate(string.digits + string.ascii_letters)}


def read_id(written: object) -> str | None:
    """Give an id as its platform wrote it, or None if it is missing or most of it is lost.

    >>> [read_id(n) for n in ('="4952455222922771"', 12.0, "1.234567891E+9", "4.81E+15", "无")]
    ['4952455222922771', '12', '1234567891', None, None]
    """
    if type(written) is str:
        text = written.strip()
        if not text.isascii():
            text = text.strip("\u200b\ufeff\xa0 ")
            text = unicodedata.normalize("NFKC" if text.isdecimal() else "NFC", text)
        if text.isalnum():
            return None if text in EMPTY else text
    elif type(written) is int:
        return str(written)
    elif type(written) is float:
        if written >= 2**53:  # its last digits are noise, which zeros make known
            return f"{Decimal(f'{written:.{_DIGITS_KEPT}g}'):f}"
        return str(int(written)) if written.is_integer() else str(written)
    else:
        return None
    if found := _GUARDED.fullmatch(text):
        text = found[1] or re.sub(r"\D", "", text if found[4] else found[2] or found[3] or "")
    elif found := _EXPONENT.fullmatch(text):
        digits, length = found[1] + (found[2] or ""), int(found[3]) + 1
        shortened = len(digits) < length and len(digits) <= 6  # as Excel shows it
        return None if shortened or length < len(digits.rstrip("0")) else f"{digits:0<99}"[:length]
    return None if text in EMPTY else text


def is_long(post_id: str) -> bool:
    """Whether a spreadsheet would round it."""
    return len(post_id) > _DIGITS_KEPT and post_id.isdecimal()


def is_blunt(post_id: str) -> bool:
    """Whether it looks like 4.81E+15 written out."""
    return post_id.endswith("00000") and len(post_id) >= 12 and post_id.isdecimal()


def born_at(post_id: str | None) -> int | None:
    """Give the epoch that starts an id of Xiaohongshu's.

    >>> born_at("6631b71d000000001d0182be")
    1714534173
    """
    return int(post_id[:8], 16) if post_id and _OBJECT_ID.fullmatch(post_id) else None


def weibo_id(short: str) -> str | None:
    """Give the number behind the id in a Weibo link. Each four letters are seven digits.

    >>> weibo_id("z0JH2lOMb")
    '3501756485200075'
    """
    if len(short) != 9 or not (short.isascii() and short.isalnum()):
        return None
    number = 0
    for group in (short[:1], short[1:5], short[5:]):
        value = sum(_BASE_62[letter] * 62**power for power, letter in enumerate(group[::-1]))
        if value >= 10**7:
            return None
        number = number * 10**7 + value
    return str(number)
