"""Whole numbers, in digits or in Chinese."""

import re

NUMBER = (
    r"(?:\d{1,3}(?:,\d{3}){1,2}(?!\d)|\d{1,4}(?:\.\d{1,4})?[多余]?万(?:\d{4})?|\d{1,9}"
    r"|[零一二两三四五六七八九十百千][零一二两三四五六七八九十百千万]{0,8})"
)
_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"两": 2}
_PLACES = {"十": 10, "百": 100, "千": 1000}
_RANGE = re.compile("([一二两三四五六七八九])[一二两三四五六七八九]")


def number(written: str) -> int:
    """Give the value of a match of `NUMBER`. A range, such as 三四十, gives its lower end.

    >>> [number(text) for text in ("1,024", "2.5万", "十二", "两百零三", "一百二", "三四十")]
    [1024, 25000, 12, 203, 120, 30]
    """
    if written.isdecimal():
        return int(written)
    myriads, myriad, rest = written.partition("万")
    if written[0].isdecimal():
        value = float(myriads.strip("多余").replace(",", ""))
        return round(value * 10_000) + int(rest or 0) if myriad else round(value)
    total, digit, unit = 0, 0, 1
    for character in _RANGE.sub(r"\1", written):
        if character in _DIGITS:
            digit, unit = _DIGITS[character], 1 if character == "零" else unit
        elif character == "万":
            total, digit, unit = (total + digit) * 10_000, 0, 1000
        else:
            total += (digit or 1) * _PLACES[character]
            digit, unit = 0, _PLACES[character] // 10
    return total + digit * unit


def is_range(written: str) -> bool:
    return bool(_RANGE.search(written))
