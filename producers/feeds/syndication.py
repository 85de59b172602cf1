"""Read RSS, Atom and JSON Feed as posts."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, tzinfo
from difflib import SequenceMatcher
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import Any
from urllib.parse import urlsplit

import feedparser

from producers.addresses import is_url
from producers.feeds.bodies import MAX_BODY_POSTS
from producers.feeds.errors import FeedError
from producers.feeds.markup import html_text, plain_text
from producers.feeds.seen import digest
from producers.post import MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS, MAX_URL_CHARACTERS

Entry = dict[str, object]

_PLATFORMS = {
    "weibo.com": "weibo",
    "weibo.cn": "weibo",
    "douyin.com": "douyin",
    "xiaohongshu.com": "xiaohongshu",
    "bilibili.com": "bilibili",
    "zhihu.com": "zhihu",
}
_MAIL_DATE = re.compile(r"(\w{3}, *)?\d\d? [A-Za-z]{3,9} \d{2,4} \d")
_ENTRY = re.compile(rb"<(?:item|entry)\b")
_OPENING = 200  # characters in which a title may repeat the text


def read_xml(body: bytes, charset: str | None, zone: tzinfo) -> list[Entry]:
    """Give the entries in the Post contract. Raises FeedError for what is no feed."""
    # The lenient parser would expand them with no limit.
    if b"<!ENTITY" in re.split(rb"<\w", body.replace(b"\0", b""), maxsplit=1)[0]:
        raise FeedError("declares XML entities, which are refused", lasting=True)
    if len(_ENTRY.findall(body)) > MAX_BODY_POSTS:
        raise FeedError(f"has over {MAX_BODY_POSTS:,} items on a page", lasting=True)
    kind = f"application/xml; charset={charset}" if charset else "application/xml"
    document = feedparser.parse(
        BytesIO(body.lstrip()),  # bare bytes would be tried as a file's name
        response_headers={"content-type": kind},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not document.get("version"):
        raise FeedError("is neither RSS, Atom nor JSON; check its address", lasting=True)
    return [_entry(entry, zone) for entry in document.entries]


def is_json_feed(document: object) -> bool:
    return isinstance(document, dict) and "jsonfeed.org" in str(document.get("version"))


def json_feed_entry(item: Mapping[str, Any]) -> Entry:
    def text(key: str) -> str:
        return value if isinstance(value := item.get(key), str) else ""

    authors = item.get("authors")
    author = authors[0] if isinstance(authors, list) and authors else item.get("author")
    name = author.get("name") if isinstance(author, dict) else None
    body = html_text(text("content_html")) or text("content_text") or text("summary")
    written = text("date_published") or text("date_modified")
    return _post(str(item.get("id") or ""), text("url"), str(name or ""), text("title"), body) | {
        "created_at": written or None
    }


def _entry(entry: Any, zone: tzinfo) -> Entry:
    details = [*entry.get("content", ()), entry.get("summary_detail")]
    body = max((_text(detail) for detail in details if detail), key=len, default="")
    title = _text(entry.title_detail) if "title_detail" in entry else ""
    written = entry.get("published") or dict.get(entry, "updated")
    post = _post(entry.get("id", ""), entry.get("link", ""), entry.get("author", ""), title, body)
    return post | {"created_at": _time(written, zone) if written else None}


def _text(detail: Any) -> str:
    # RSS calls every description HTML, though many are plain text with a bare `<` in them.
    return (plain_text(detail.value) if "html" in detail.type else str(detail.value)).strip()


def _time(written: str, zone: tzinfo) -> str:
    """Leave all but mail's form to the Post parser: feedparser takes a local time for UTC."""
    if _MAIL_DATE.match(written):
        in_china = written.endswith("CST") and datetime.now(zone).tzname() == "CST"
        with suppress(ValueError, OverflowError):
            moment = parsedate_to_datetime(written.removesuffix("CST") if in_china else written)
            return moment.isoformat() + "Z" * written.endswith("-0000")
    return written


def _post(guid: str, link: str, author: str, title: str, body: str) -> Entry:
    if author:  # RSSHub's search routes put the name before the text, where it would be stored
        title, body = (part.removeprefix(f"{author}: ") for part in (title, body))
    text = body if _repeats(title, body) else f"{title}\n{body}".strip()
    if len(text) > MAX_TEXT_CHARACTERS:  # a long article is still news
        text = text[: MAX_TEXT_CHARACTERS - 1] + "…"
    url, identity = link if is_url(link) else None, guid or link
    if len(identity) > MAX_NAME_CHARACTERS:
        identity = digest(identity.encode(errors="replace")).hex()
    return {
        "id": identity or None,
        "source": _platform(url) if url else "rss",
        "text": text,
        "author": author[:MAX_NAME_CHARACTERS] or None,
        "url": url if len(link) <= MAX_URL_CHARACTERS else None,
    }


def _repeats(title: str, body: str) -> bool:
    """Say whether the title is only the text's opening, as for a post that has no title."""
    title = re.sub(r"\W", "", title[:_OPENING].replace("[图片]", ""))
    opening = re.sub(r"\W", "", body[: 2 * _OPENING])
    blocks = SequenceMatcher(None, title, opening, autojunk=False).get_matching_blocks()
    shared = sum(block.size for block in blocks if block.size >= min(4, len(title)))
    return bool(body) and shared >= 0.8 * len(title)


def _platform(url: str) -> str:
    host = (urlsplit(url).hostname or "").removeprefix("www.")
    return _PLATFORMS.get(".".join(host.split(".")[-2:]), host[-MAX_NAME_CHARACTERS:])
