"""Poll one address, page through what is new, and deliver it oldest first."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from threading import Event

import httpx
import msgspec

from producers.errors import InputError
from producers.feeds.cursors import Cursors, cursor_name
from producers.feeds.errors import FeedError, NoPageError
from producers.feeds.fetching import Fetcher
from producers.feeds.items import Item, ItemReader
from producers.feeds.options import Feed
from producers.feeds.paging import next_page
from producers.feeds.reading import Reading
from producers.feeds.seen import latest, unpack
from producers.feeds.sink import Sink
from producers.lines import Record

log = logging.getLogger("windvane")

_NEWS = timedelta(hours=1)  # at the first poll, what is older is history
_REMEMBERED = 5000
_BYTES_A_POLL = 64 << 20


class _Cursor(msgspec.Struct, frozen=True):
    caught_up: bool = False
    """Whether the items that were there at the start have all been read."""
    conditions: dict[str, str] = {}
    seen: bytes = b""
    stranded: bytes = b""
    """Delivered by polls that broke off, so that unread items may lie beyond them."""
    token: str | None = None
    """The paging parameter at which a feed that grows at its end is taken up."""


@dataclass
class _Walk:
    """What one poll has found."""

    resume: httpx.URL | None
    items: dict[bytes, Item] = field(default_factory=dict)
    conditions: dict[str, str] = field(default_factory=dict)
    ended: bool = False
    """Whether it came to the last page, or to items that it knew."""


class Poller:
    """A source for the Supervisor. Raises InputError at once if a variable is unset or wrong."""

    def __init__(self, feed: Feed, reading: Reading, cursors: Cursors) -> None:
        url, headers = feed.credentials()
        self.name, self.every = feed.name, feed.every_seconds
        self._feed, self._history, self._cursors = feed, reading.history, cursors
        try:
            self._fetcher = Fetcher(url, headers, feed.timeout_seconds)
        except httpx.InvalidURL:
            raise InputError(f"The feed `{feed.name}` has a URL that is not valid.") from None
        self._reader = ItemReader(feed, reading)
        self._parameter = feed.page_parameter or feed.offset_parameter
        hints = reading.hints
        mapping = feed.items, feed.map, feed.source, feed.html, hints.columns, hints.source
        self._key = f"poll-{cursor_name(feed.name, url, mapping)}"
        saved = cursors.load(self._key).get(self._key)
        self.proven = saved is not None
        self._cursor = msgspec.json.decode(saved or "{}", type=_Cursor)
        self._resume: httpx.URL | None = None
        if self._parameter and self._cursor.token:
            self._resume = self._fetcher.url.copy_set_param(self._parameter, self._cursor.token)

    def poll(self, sink: Sink, stop: Event) -> None:
        """If a later page fails, the earlier ones are still delivered."""
        walk = _Walk(self._resume)
        try:
            self._walk(walk, stop)
        except FeedError:
            if walk.items:
                self._deliver(walk, sink, whole=False)
            raise
        if not (walk.ended or walk.resume) and self._cursor.caught_up:
            log.warning(
                "The feed `%s` had more new pages than one poll reads, so posts were missed; "
                "raise `most_pages` or lower `every_seconds`.",
                self.name,
            )
        self._deliver(walk, sink, whole=walk.ended or not walk.resume)

    def _walk(self, walk: _Walk, stop: Event) -> None:
        url, seen = walk.resume or self._fetcher.url, set(unpack(self._cursor.seen))
        size, before = 0, list[datetime]()
        for number in range(self._feed.most_pages):
            conditions = {} if number else self._cursor.conditions
            try:
                if not (page := self._fetcher.get(url, conditions, stop)):
                    walk.conditions = walk.conditions or conditions
                    break
                items, document = self._reader.read(page)
            except NoPageError:
                if number:
                    break
                self._resume = None  # its token may have expired
                raise
            keys = {item.key for item in items} - walk.items.keys()
            walk.items |= {item.key: item for item in items}
            following = next_page(self._feed, url, page, document, len(items))
            times = [item.time for item in items if item.time]
            if keys and (walk.resume or (before and times and times[0] >= before[-1])):
                walk.resume = url
            # Where the oldest come first, a page that is known says nothing of the next.
            rising = times == sorted(times) and len(set(times)) > 1
            goes_on = rising or walk.resume is not None
            if not number and not (goes_on and following):
                walk.conditions = page.conditions
            if following is None or not (keys if goes_on else keys - seen):
                break
            url, before, size = following, times if rising else [], size + len(page.body)
            if size > _BYTES_A_POLL:
                return
        else:
            return
        walk.ended = True

    def _deliver(self, walk: _Walk, sink: Sink, whole: bool) -> None:
        old = self._cursor
        seen, stranded = unpack(old.seen), unpack(old.stranded)
        known = {*seen, *stranded}
        if new := [item for key, item in reversed(walk.items.items()) if key not in known]:
            sink.deliver(self._records(new))
        most = _REMEMBERED + len(walk.items)
        cursor = _Cursor(
            caught_up=old.caught_up or whole,
            conditions=walk.conditions if whole and walk.resume == self._resume else {},
            seen=latest(seen + stranded, walk.items, most) if whole else old.seen,
            stranded=b"" if whole else latest(stranded, walk.items, most),
            token=walk.resume.params.get(self._parameter) if walk.resume else None,
        )
        if new or cursor != msgspec.structs.replace(old, seen=cursor.seen):
            self._cursors.save({self._key: msgspec.json.encode(cursor).decode()})
            self._cursor = cursor
        self._resume, self.proven = walk.resume, True

    def _records(self, items: Sequence[Item]) -> list[Record]:
        now = datetime.now(UTC)
        return [
            item.record
            if self._cursor.caught_up or (item.time and now - item.time < _NEWS)
            else replace(item.record, mode=self._history)
            for item in sorted(items, key=lambda item: item.time or now)
        ]
