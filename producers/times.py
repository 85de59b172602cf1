"""Read a post's time, and say how exact it is."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal

from producers.errors import RejectError

Precision = Literal["second", "minute", "day"]

EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
CLOCK_SLACK = timedelta(days=1)
"""How far ahead of this machine's clock a post may be dated."""

_DATE = re.compile(
    r"(\d{4})\s?[-/.年]\s?(\d\d?)\s?[-/.月]\s?(\d\d?)日?"
    r"(?:[ tT]?(\d\d?)[:时点](\d\d)分?(?::?(\d\d(?:[.,]\d+)?)秒?)?\s?([zZ]|UTC|[-+][\d:]{2,5})?)?"
)
_EPOCH = re.compile(r"\d{9,13}(\.\d+)?")
_WEIBO_API = "%a %b %d %H:%M:%S %z %Y"


def parse_time(written: object, zone: tzinfo) -> tuple[datetime, Precision]:
    """Read a year-first date, the Weibo API's form, or epoch seconds or milliseconds.

    A time without an offset is in `zone`. Raises RejectError for anything else, and for a time
    before 2000 or in the future.
    """
    if written is None or written == "":
        raise RejectError("no_time", "`created_at` is missing")
    if not isinstance(written, str | int | float):
        raise RejectError("bad_time", "`created_at` is neither text nor a number")
    text = " ".join(unicodedata.normalize("NFKC", str(written)[:64]).split())
    try:
        moment, precision = _read(text)
    except (ValueError, OverflowError):
        raise RejectError(
            "bad_time", f"{text!r} is no valid time; write it as 2023-10-03T17:36:44+08:00"
        ) from None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
    if not EARLIEST <= moment <= datetime.now(UTC) + CLOCK_SLACK:
        raise RejectError("bad_time", f"{text!r} is before 2000 or in the future")
    return moment, precision


def _read(text: str) -> tuple[datetime, Precision]:
    if found := _DATE.fullmatch(text):
        year, month, day, hour, minute, second, offset = found.groups("")
        clock = f"{hour:0>2}:{minute:0>2}:{second:0>2}{offset.upper().replace('UTC', 'Z')}"
        moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{clock}")
        return moment, "second" if second else "minute" if minute else "day"
    if _EPOCH.fullmatch(text):
        number = float(text)
        return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC), "second"
    return datetime.strptime(text, _WEIBO_API), "second"
