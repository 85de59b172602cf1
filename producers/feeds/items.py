"""Find the posts in a feed's answer, whatever its format."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from producers.errors import InputError, RejectError
from producers.feeds.bodies import MAX_BODY_POSTS
from producers.feeds.errors import FeedError, NoPageError
from producers.feeds.fetching import Page
from producers.feeds.markup import html_text, plain_text
from producers.feeds.options import Feed
from producers.feeds.reading import Reading
from producers.feeds.seen import digest
from producers.feeds.sink import record_of
from producers.feeds.syndication import Entry, is_json_feed, json_feed_entry, read_xml
from producers.layout import Layout
from producers.lines import Mode, Record
from producers.nesting import loads
from producers.post import decode_record, parse_post

_DEEPEST_LIST = 4
_SAMPLE = 200


@dataclass(frozen=True, slots=True)
class Item:
    record: Record
    key: bytes
    """The same on every poll, though the item's likes or `5分钟前` have changed."""
    time: datetime | None
    """None if the item has no time of its own."""


class ItemReader:
    """Reads one feed's pages. It remembers where the list was, and its last good mapping."""

    def __init__(self, feed: Feed, reading: Reading) -> None:
        self._feed, self._zone, self._announce = feed, reading.zone, reading.announce
        hints = reading.hints
        columns, source = {**hints.columns, **feed.map}, feed.source or hints.source
        self._hints = replace(hints, columns=columns, source=source, crawled_at=None)
        self._path = feed.items
        self._layout: Layout | None = None

    def read(self, page: Page) -> tuple[list[Item], object]:
        """Give the items, and the JSON document if it is one. Raises FeedError."""
        now = datetime.now(UTC)
        if page.body.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")[:1] not in (b"{", b"["):
            entries = read_xml(page.body, page.charset, self._zone)
            return [self._syndicated(entry, now) for entry in entries], None
        document = _document(page)
        if is_json_feed(document) and not self._hints.columns:
            entries = [json_feed_entry(item) for item in _objects(at_path(document, "items"))]
            return [self._syndicated(entry, now) for entry in entries], document
        objects = self._list(document)
        return list(self._mapped(objects, now)) if objects else [], document

    def _syndicated(self, entry: Entry, now: datetime) -> Item:
        entry["source"] = self._hints.source or entry["source"]
        if entry["created_at"]:
            return self._item(entry)
        item = self._item(entry | {"created_at": now.isoformat(timespec="seconds")})
        return Item(item.record, _key(entry), None)

    def _list(self, document: object) -> list[dict[str, Any]]:
        if isinstance(document, list) and not self._feed.items:
            return _objects(document)
        if self._path is None:
            lists = dict(_lists(document))
            filled = {path: found for path, found in lists.items() if found}
            fitting = [path for path, found in filled.items() if self._fits(found)]
            if len(paths := fitting or [*filled]) > 1:
                names = " and ".join(f"`{path[:40]}`" for path in paths[:3])
                raise FeedError(f"has lists at {names}; name one with `items`", lasting=True)
            if not lists:
                raise NoPageError("answered with no list of posts; check its address", lasting=True)
            if not fitting:
                return _objects(filled[paths[0]]) if paths else []
            self._path = fitting[0]
        if not isinstance(found := at_path(document, self._path), list):
            raise NoPageError(f"has no list at `{self._path[:80]}`; check `items`", lasting=True)
        return _objects(found)

    def _fits(self, found: list[Any]) -> bool:
        with suppress(InputError):
            return bool(self._recognise(_objects(found)))
        return False

    def _recognise(self, objects: Sequence[dict[str, Any]]) -> Layout:
        return Layout.of(self._feed.name, objects[:_SAMPLE], self._hints, self._zone, live=True)

    def _mapped(self, objects: Sequence[dict[str, Any]], now: datetime) -> Iterator[Item]:
        try:
            self._layout = self._recognise(objects)
            self._announce(self._layout)
        except InputError as error:
            if self._layout is None:
                raise FeedError(f"cannot be mapped: {error}", lasting=True) from None
        for found in objects:
            record = self._layout.record(self._feed.name, found, Mode.LIVE, seen=now)
            try:
                post = decode_record(record.raw)
            except RejectError:
                yield Item(record, digest(record.raw or b""), None)
                continue
            text, html = post.get("text"), self._feed.html
            if isinstance(text, str) and html is not False:
                post["text"] = html_text(text) if html else plain_text(text)
            yield self._item(post)

    def _item(self, post: Entry) -> Item:
        time = None
        with suppress(RejectError):
            time = parse_post(post, self._zone).created_at
        return Item(record_of(self._feed.name, post, Mode.LIVE), _key(post), time)


def at_path(document: object, path: str) -> object:
    """Give None where the path leads nowhere.

    >>> at_path({"data": [{"cards": 7}]}, "data.0.cards")
    7
    """
    for step in path.split("."):
        if isinstance(document, list) and step.isdecimal() and int(step) < len(document):
            document = document[int(step)]
        else:
            document = document.get(step) if isinstance(document, dict) else None
    return document


def _key(post: Entry) -> bytes:
    fields = ("source", "id", "text") if post.get("id") else ("text", "author", "created_at")
    return digest(json.dumps([post.get(field) for field in fields]).encode())


def _document(page: Page) -> object:
    try:
        return loads(page.body.decode(page.charset).encode() if page.charset else page.body)
    except RejectError, UnicodeError, LookupError:
        raise FeedError(
            "answered with JSON that is cut, wrong or nested too deeply", lasting=True
        ) from None


def _lists(document: object, above: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(document, list) and all(isinstance(item, dict) for item in document):
        yield ".".join(above), document
    elif isinstance(document, dict) and len(above) < _DEEPEST_LIST:
        for key, value in document.items():
            yield from _lists(value, (*above, key))


def _objects(found: object) -> list[dict[str, Any]]:
    """What is no object becomes an empty one, and so a reject."""
    items = found if isinstance(found, list) else []
    if len(items) > MAX_BODY_POSTS:
        raise FeedError(f"has over {MAX_BODY_POSTS:,} items on a page", lasting=True)
    return [item if isinstance(item, dict) else {} for item in items]
