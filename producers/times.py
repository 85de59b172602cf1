"""Read a post's time, and say how exact it is."""

import re
import time
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Literal, NamedTuple

from producers.errors import AmbiguousTimeError, RejectError, no_time
from producers.hints import DateOrder
from producers.regions import PLACES

Precision = Literal["second", "minute", "day"]

EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
CLOCK_SLACK = timedelta(days=1)
"""How far ahead of this machine's clock a post may be dated."""
SERIALS = range(30_000, 80_000)
"""The numbers that are taken for a spreadsheet's count of days."""

_FIRST, _SLACK = EARLIEST.timestamp(), CLOCK_SLACK.total_seconds()
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS_BACK = {"今天": 0, "今日": 0, "today": 0, "昨天": 1, "昨日": 1, "yesterday": 1, "前天": 2}
_SECONDS = {
    unit: seconds
    for units, seconds in (
        ("秒 秒钟 秒鐘 s sec second", 1),
        ("分 分钟 分鐘 m min minute", 60),
        ("小时 小時 h hr hour", 3600),
        ("天 d day", 86_400),
        ("周 週 星期 w week", 7 * 86_400),
    )
    for unit in units.split()
}

_DECORATION = re.compile(
    r"[\u200b-\u200f\u2060\ufeff]|^(?:发布于|发表于|编辑于|發佈於|置顶|posted):?|^['=]\"?|\"$"
    r"|(?:来自|來自|转赞人数|ip属地|已编辑).*"
)
_PLACE_AFTER = re.compile(r"[ ·]+(?:中国)?([\u4e00-\u9fff]+)$")
_ROUNDED = re.compile(r"1\d{5}0{7}(?:\.0)?|1(?:[.,]\d{1,5})?[eE]\+12")
_NAMED_ZONE = re.compile(r"(?<![a-z])(?:utc|gmt)(?![a-z]) ?([-+][01]?\d(?::?[0-5]\d)?)?")
_NUMBER = re.compile(r"(\d{1,19})(?:[.,](\d+))?(?:e\+?(\d\d?))?")
_COMPACT = re.compile(r"(20\d\d)(\d\d)(\d\d)(?:[ t_]?(\d\d)(\d\d)(\d\d)?(z|[-+]\d{4})?)?")
_AGO = re.compile(rf"(\d{{1,4}}|半|an?) ?个?({'|'.join(_SECONDS)})s? ?(?:[之以]?前|ago)")
_CLOCK = re.compile(
    r"(?:(上午|早上|凌晨|中午|下午|晚上) ?|(?<=\d)t)?(\d\d?)[:时時点點](\d\d?)分?"
    r"(?::?(\d\d?(?:[.,]\d+)?)秒?)? ?([ap])?(?(5)\.?m\.?| ?(上午|下午)?)"
    r" ?((?:utc|gmt)?[-+]\d\d?(?::?\d\d)?|z\b|utc|gmt|cst)?"
)
_OFFSET = re.compile(r"([-+])(\d\d?):?(\d\d)?$")
_FILLER = re.compile(
    r"(?:星期|周|週)[一二三四五六日天]|\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at)\b"
    r"|(?<=\d)(?:st|nd|rd|th)\b|\(.*\)|,"
)
_THREE = re.compile(r"(\d{1,4}) ?([-/.年]) ?(\d\d?) ?[-/.月] ?(\d{1,4}) ?[日号號.]?")
_TWO = re.compile(r"(\d\d?) ?([-/月]) ?(\d\d?) ?[日号號]?")
_NAMED = re.compile(
    rf"(?:(\d\d?)[- ]?)?({'|'.join(_MONTHS)})[a-z]*\.?(?(1)|[- ]?(\d\d?))(?:[- ](\d{{4}}|\d\d))?"
)


class Context(NamedTuple):
    """What a time may leave unsaid. `seen` is when it was crawled."""

    year: int | None = None
    order: DateOrder | None = None
    seen: datetime | None = None


class UnknownOrderError(AmbiguousTimeError):
    """Other dates of the same file may show which number is the day."""


NO_CONTEXT = Context()


def parse_time(
    written: object, zone: tzinfo, context: Context = NO_CONTEXT
) -> tuple[datetime, Precision]:
    """Read a date, an epoch or a spreadsheet's serial number. With no offset, it is in `zone`.

    Raises AmbiguousTimeError rather than guess, and RejectError for what is no time, is before
    2000 or is in the future.

    >>> parse_time("昨天 下午3:05", UTC, Context(seen=datetime(2024, 3, 1, tzinfo=UTC)))
    (datetime.datetime(2024, 2, 29, 15, 5, tzinfo=datetime.timezone.utc), 'minute')
    """
    if written is None or written == "":
        raise no_time()
    if not isinstance(written, str | int | float):
        raise RejectError("bad_time", "`created_at` is neither text nor a number")
    try:
        moment, precision = _read_iso(written) or _read(_tidy(written), zone, context)
        if moment.tzinfo is None:
            moment = datetime.combine(moment, moment.time(), zone)  # faster than `replace`
        if _FIRST <= moment.timestamp() <= time.time() + _SLACK:
            return moment, precision
    except RejectError:
        raise
    except ValueError, OverflowError, OSError:
        raise RejectError(
            "bad_time", f"{_shown(written)} is no valid time; write it as 2023-10-03T17:36:44+08:00"
        ) from None
    raise RejectError("bad_time", f"{_shown(written)} is before 2000 or in the future")


def date_orders(written: object) -> set[DateOrder]:
    """Give the orders in which a date such as 01/02/2024 is a real one; none for other forms."""
    with suppress(ValueError):
        rest = _without_clock(_tidy(written))[0]
        return set(_readings(rest) or _yearless_readings(rest))
    return set()


def rounded_epoch(written: object) -> float | None:
    """Give the seconds of an epoch in milliseconds that a spreadsheet has cut to six digits."""
    found = _ROUNDED.fullmatch(str(written).strip())
    return float(found[0].replace(",", ".")) / 1000 if found else None


def zone_in(heading: str) -> tzinfo | None:
    """Give the zone that a heading states.

    >>> str(zone_in("created_utc")), str(zone_in("时间（GMT+8）")), zone_in("时间")
    ('UTC', 'UTC+08:00', None)
    """
    found = _NAMED_ZONE.search(unicodedata.normalize("NFKC", heading[:200]).lower())
    return _zone(found[1] or "utc") if found else None


def is_time(written: object) -> bool:
    """Whether this is a whole date, with or without a clock."""
    try:
        parse_time(written, UTC)
    except RejectError as error:
        return isinstance(error, UnknownOrderError)
    return True


def is_clock(written: object) -> bool:
    """Whether this is a time of day alone, as text or as a spreadsheet's fraction."""
    if isinstance(written, int | float):
        return 0 <= written < 1
    return isinstance(written, str) and bool(_CLOCK.fullmatch(_tidy(written)))


def serial_time(days: float) -> datetime:
    return datetime(1899, 12, 30) + timedelta(seconds=round(days * 86_400))


def _shown(written: object) -> str:
    return repr(" ".join(str(written)[:64].split()))


def _tidy(written: object) -> str:
    text = unicodedata.normalize("NFKC", str(written)[:80]).lower().strip()
    text = " ".join(_DECORATION.sub("", text).split())
    place = None if text.isascii() else _PLACE_AFTER.search(text)  # 3天前 广东
    return text[: place.start()] if place and place[1] in PLACES else text


def _read_iso(written: object) -> tuple[datetime, Precision] | None:
    """The usual case, quickly."""
    if type(written) is str and written[4:14:3] in ("-- :", "--T:"):
        try:
            return datetime.fromisoformat(written), "second" if written[16:17] == ":" else "minute"
        except ValueError:
            pass
    return None


def _read(text: str, zone: tzinfo, context: Context) -> tuple[datetime, Precision]:
    if found := _COMPACT.fullmatch(text):
        year, month, day, hour, minute, second, offset = found.groups("")
        clock = f" {hour}:{minute}{second and ':'}{second}{offset}" if hour else ""
        text = f"{year}-{month}-{day}{clock}"
    elif found := _NUMBER.fullmatch(text):
        return _read_number(text, *found.groups(""))
    elif text in ("刚刚", "剛剛", "刚才", "just now"):
        return _seen(text, zone, context, exactly=True), "minute"
    elif found := _AGO.fullmatch(text):
        unit = _SECONDS[found[2]]
        count = int(found[1]) if found[1].isdecimal() else 0.5 if found[1] == "半" else 1
        seen = _seen(text, zone, context, exactly=unit < 86_400)
        moment = seen.astimezone(UTC) - timedelta(seconds=count * unit)
        # A whole hour's posts read 3小时前, so they must not count as one minute's.
        return moment.astimezone(zone), "minute" if unit <= 60 else "day"
    rest, found = _without_clock(text)
    when = _read_date(text, rest, zone, context)
    if found is None:
        return datetime(when.year, when.month, when.day), "day"
    before, hour, minute, second, letter, after, offset = found.groups("")
    moment = datetime(
        when.year, when.month, when.day, _hour(int(hour), before or after or letter), int(minute)
    )
    if second:
        whole, _, fraction = second.replace(",", ".").partition(".")
        moment = moment.replace(second=int(whole), microsecond=int(f"{fraction[:6]:0<6}"))
    if offset == "cst" and zone.tzname(moment) != "CST":
        raise ValueError("CST names several zones")
    return moment.replace(tzinfo=_zone(offset)), "second" if second else "minute"


def _read_number(text: str, whole: str, fraction: str, exponent: str) -> tuple[datetime, Precision]:
    number = float(f"{whole}.{fraction}e{exponent or 0}")
    if int(number) in SERIALS:
        return serial_time(number), "day" if number.is_integer() else "second"
    if exponent and len(whole + fraction) <= 6:
        raise RejectError(
            "bad_time",
            f"a spreadsheet has rounded the time to {text!r}; use the crawler's own file",
        )
    if number < 1e8:
        raise ValueError("too small for an epoch")
    while number > 1e11:  # milliseconds, microseconds or nanoseconds
        number /= 1000
    return datetime.fromtimestamp(number, UTC), "second"


def _without_clock(text: str) -> tuple[str, re.Match[str] | None]:
    found = _CLOCK.search(text)
    return _bare(f"{text[: found.start()]} {text[found.end() :]}" if found else text), found


@lru_cache(maxsize=1024)
def _bare(text: str) -> str:
    return " ".join(_FILLER.sub(" ", text).split())


def _hour(hour: int, half: str) -> int:
    if half in ("p", "下午") or (half == "中午" and hour < 3):
        return hour + 12 * (hour < 12)
    if half == "晚上":
        if hour == 12:
            raise ValueError("this midnight could be either day's")
        return hour + 12 * (4 < hour < 12)
    return 0 if hour == 12 and half in ("a", "上午", "凌晨") else hour


@lru_cache(maxsize=64)
def _zone(offset: str) -> tzinfo | None:
    if found := _OFFSET.search(offset):
        size = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(size if found[1] == "+" else -size)
    return UTC if offset in ("z", "utc", "gmt") else None


def _seen(text: str, zone: tzinfo, context: Context, exactly: bool = False) -> datetime:
    if context.seen is None:
        raise AmbiguousTimeError(
            f"{text!r} counts from the time of the crawl; "
            "give --crawled-at TIME, or --map crawled_at=COLUMN"
        )
    seen = context.seen.astimezone(zone)
    if exactly and seen.time() == datetime.min.time():
        raise AmbiguousTimeError(f"{text!r} needs the crawl's time of day; add it to --crawled-at")
    return seen


def _read_date(text: str, rest: str, zone: tzinfo, context: Context) -> date:
    if rest in _DAYS_BACK:
        return _seen(text, zone, context).date() - timedelta(days=_DAYS_BACK[rest])
    if readings := _readings(rest):
        if context.order in readings:
            return readings[context.order]
        if context.order:
            raise RejectError("bad_time", f"{text!r} is no date in the order {context.order}")
        if len(set(readings.values())) > 1:
            raise UnknownOrderError(
                f"{text!r} could be {' or '.join(sorted({*map(str, readings.values())}))}; "
                f"give --date-order {' or '.join(readings)}"
            )
        return next(iter(readings.values()))
    year, month, day = _parts(rest, _is_day_first(text, rest, context.order))
    if year is None:
        date(2000, month, day)  # an impossible date needs no year
        year = context.year
    if year is None:
        if context.seen is None:
            raise AmbiguousTimeError(
                f"{text!r} has no year; give --year YYYY, or --crawled-at TIME"
            )
        latest = context.seen.astimezone(zone) + CLOCK_SLACK
        year = latest.year - ((month, day) > (latest.month, latest.day))
    return date(year, month, day)


def _is_day_first(text: str, rest: str, order: DateOrder | None) -> bool:
    """Weibo writes 01-02 month first. Nothing else without a year is taken on trust."""
    if order is None and (readings := _yearless_readings(rest)):
        doubt = f"{text!r} may put the day first; give --date-order dmy or mdy"
        if "/" in rest and (len({*readings.values()}) > 1 or "mdy" not in readings):
            raise UnknownOrderError(doubt)
        if "mdy" not in readings:  # too late for the file to settle: its earlier dates are read
            raise AmbiguousTimeError(doubt)
    return order == "dmy"


def _yearless_readings(text: str) -> dict[DateOrder, date]:
    found = _TWO.fullmatch(text)
    with suppress(ValueError):
        return _readings(f"{found[1]}/{found[3]}/2000") if found and found[2] != "月" else {}
    return {}


@lru_cache(maxsize=1024)
def _readings(text: str) -> dict[DateOrder, date]:
    """Give each date that three numbers could mean, unless the first is plainly the year."""
    found = _THREE.fullmatch(text)
    if not found or len(found[1]) > 2 or found[2] == "年":
        return {}
    first, second, third = found[1], found[3], found[4]
    orders: dict[DateOrder, tuple[str, str, str]] = {
        "dmy": (third, second, first),
        "mdy": (third, first, second),
        "ymd": (first, second, third),
    }
    readings = {}
    for order, (year, month, day) in orders.items():
        if len(year) == 4 or (len(year) == 2 and len(day) <= 2):
            with suppress(ValueError):
                reading = date(_year(year), int(month), int(day))
                if len(year) == 4 or reading.year <= (date.today() + CLOCK_SLACK).year:
                    readings[order] = reading
    if not readings:
        raise ValueError("no such date")
    return readings


@lru_cache(maxsize=1024)
def _parts(text: str, day_first: bool) -> tuple[int | None, int, int]:
    if found := _THREE.fullmatch(text):
        return _year(found[1]), int(found[3]), int(found[4])
    if found := _TWO.fullmatch(text):
        first, second = int(found[1]), int(found[3])
        return (None, second, first) if day_first and found[2] != "月" else (None, first, second)
    if found := _NAMED.fullmatch(text):
        year = _year(found[4]) if found[4] else None
        return year, _MONTHS.index(found[2]) + 1, int(found[1] or found[3])
    raise ValueError("no date")


def _year(digits: str) -> int:
    return int(digits) + 2000 * (len(digits) == 2)
