"""The Post contract and its one parser."""

import json
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from hashlib import blake2b

from producers.errors import RejectError, no_object, no_text
from producers.limits import MAX_RECORD_BYTES, oversized
from producers.nesting import loads
from producers.regions import region_name
from producers.times import Precision, parse_time

MAX_TEXT_CHARACTERS = 20_000
MAX_NAME_CHARACTERS = 256
MAX_URL_CHARACTERS = 2048
DEFAULT_SOURCE = "weibo"
NOTES = "windvane"
"""The key under which a file's reader passes on what only the whole file could show."""

_READER_CAUSES = ("bad_row", "bad_json", "bad_field", "bad_time", "no_text", "no_time", "oversized")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")  # no database takes NUL or a lone surrogate
_VISIBLE = re.compile("[^\\s\u200b-\u200f\u2060\ufeff]")
_COUNT = re.compile(
    r"(?:点?赞|转发|评论)?[\s\[(:]*"
    r"(?:(\d{1,3}(?:[,. ']\d{3})+)(?:[.,]0\d?)?(?![千万萬亿億kwm])"
    r"|(\d{1,12}(?:[.,]\d+)?(?:e\+?\d\d?)?))"
    r"\s?([千万萬亿億kwm]?)\+?[\])]?"
)
_UNITS = {"": 1, "千": 1e3, "k": 1e3, "万": 1e4, "萬": 1e4, "w": 1e4}
_UNITS |= {"m": 1e6, "亿": 1e8, "億": 1e8}


@dataclass(frozen=True, slots=True)
class Post:
    """One post, as written."""

    id: str
    source: str
    text: str
    created_at: datetime
    precision: Precision = "second"
    author: str | None = None
    url: str | None = None
    parent_id: str | None = None
    region: str | None = None
    lat: float | None = None
    lon: float | None = None
    likes: int | None = None
    reposts: int | None = None
    comments: int | None = None
    content_key: str = ""
    """Where `id` may be shared with other posts, what tells this one from them."""
    alias: bytes = b""
    """Another identity and text, under which a store may already hold it."""

    @property
    def identity(self) -> bytes:
        return f"{self.source}\0{self.id}\0{self.content_key}".encode()


def decode_record(raw: bytes | None) -> dict[str, object]:
    """Give the JSON object in a line or a message, or raise RejectError."""
    if raw is None:
        raise RejectError("tombstone", "the message has no value")
    if len(raw) > MAX_RECORD_BYTES:
        raise oversized()
    record = loads(raw)
    if not isinstance(record, dict):
        raise no_object()
    return record


def parse_post(record: Mapping[str, object], zone: tzinfo, key: bytes = b"") -> Post:
    """Check and normalise a record, or raise RejectError.

    An unreadable count, region or coordinate is left empty, since the post is still worth having.
    `key` keeps a derived id from confirming a guess at the author.
    """
    if type(notes := record.get(NOTES)) is dict:
        return _noted({**record, NOTES: None}, notes, zone, key)
    text = _string(record, "text", MAX_TEXT_CHARACTERS)
    if text is None or not _VISIBLE.search(text):
        raise no_text()
    created_at, precision = parse_time(record.get("created_at"), zone)
    author, region = _name(record, "author"), record.get("region")
    post_id = _name(record, "id") or _derived_id(text, created_at, author, key)
    lat, lon = parse_position(record)
    return Post(
        id=post_id,
        source=(_name(record, "source") or DEFAULT_SOURCE).lower(),
        text=text,
        created_at=created_at,
        precision=precision,
        author=author,
        url=_name(record, "url", MAX_URL_CHARACTERS),
        parent_id=_name(record, "parent_id"),
        region=region_name(region[:MAX_NAME_CHARACTERS]) if isinstance(region, str) else None,
        lat=lat,
        lon=lon,
        likes=parse_count(record.get("likes")),
        reposts=parse_count(record.get("reposts")),
        comments=parse_count(record.get("comments")),
    )


def check_readable(record: Mapping[str, object]) -> None:
    """Raise the RejectError that a file's reader left in a record, if it left one."""
    match record.get(NOTES):
        case {"reject": [str(cause), str(detail)]} if cause in _READER_CAUSES:
            raise RejectError(cause, _UNSTORABLE.sub("\ufffd", detail[:500]))


def _noted(
    record: Mapping[str, object], notes: dict[str, object], zone: tzinfo, key: bytes
) -> Post:
    check_readable({NOTES: notes})
    post = parse_post(record, zone, key)
    if notes.get("precision") == "day":
        post = replace(post, precision="day")
    plainly: Post | None = None
    if notes.get("shared_id"):
        content_key = _derived_id(post.text, post.created_at, post.author, key)
        plainly, post = post, replace(post, content_key=content_key)
    if isinstance(written := notes.get("as_written"), dict):
        with suppress(RejectError):
            plainly = parse_post({**record, **written, NOTES: None}, zone, key)
    return replace(post, alias=plainly.identity + plainly.text.encode()) if plainly else post


def _derived_id(text: str, created_at: datetime, author: str | None, key: bytes) -> str:
    content = json.dumps([text, created_at.timestamp(), author]).encode()
    return blake2b(content, digest_size=12, key=key if author else b"").hexdigest()


def parse_position(record: Mapping[str, object]) -> tuple[float, float] | tuple[None, None]:
    lat, lon = _degrees(record.get("lat"), 90), _degrees(record.get("lon"), 180)
    if lat is None or lon is None or lat == lon == 0:  # 0, 0 is how crawlers write "nowhere"
        return None, None
    return lat, lon


def parse_count(written: object) -> int | None:
    """Read a count as platforms show it.

    >>> [parse_count(count) for count in (7, "1,024", "1.2万", "10万+", "赞")]
    [7, 1024, 12000, 100000, None]
    """
    if type(written) is int:
        return written if 0 <= written < 10**12 else None
    if not isinstance(written, str | float):
        return None
    if type(written) is str and len(written) <= 12 and written.isdecimal():
        return int(written)
    found = _COUNT.fullmatch(unicodedata.normalize("NFKC", str(written)[:32]).strip().lower())
    if not found:
        return None
    # A count is whole, so 1.024 is a thousand and more, as in German.
    number = re.sub(r"\D", "", found[1]) if found[1] else found[2].replace(",", ".")
    return parse_count(round(float(number) * _UNITS[found[3]]))


def as_text(value: str | float) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _string(record: Mapping[str, object], field: str, limit: int) -> str | None:
    value = record.get(field)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise RejectError("bad_field", f"`{field}` is neither text nor a number")
    text = as_text(value)
    if len(text) > limit:
        raise RejectError("oversized", f"`{field}` is over {limit:,} characters")
    return _UNSTORABLE.sub("\ufffd", text)


def _name(record: Mapping[str, object], field: str, limit: int = MAX_NAME_CHARACTERS) -> str | None:
    return (_string(record, field, limit) or "").strip() or None


def _degrees(written: object, limit: float) -> float | None:
    if isinstance(written, bool) or not isinstance(written, str | int | float):
        return None
    if isinstance(written, str):  # no degree reaches a thousand, so a comma is a decimal one
        written = unicodedata.normalize("NFKC", written).replace(",", ".")
    try:
        degrees = float(written)
    except ValueError, OverflowError:
        return None
    return degrees if abs(degrees) <= limit else None
