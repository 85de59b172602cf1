"""Read the list of what needs a look, and take items off it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import log
from typing import cast

from models.events.terms import word_shares
from models.grievances.wrongs import WrongReader
from models.text.quotes import quotation, substance
from stream_app.errors import ServiceError
from stream_app.pipeline.windows import ALWAYS, Calendar, Period, wall_time
from stream_app.reading.records import Quote
from stream_app.review.items import Item, Kind
from stream_app.store.outbox import Transaction
from stream_app.store.queries import Queries
from stream_app.store.review import ItemPost, ItemRow, Review

_NAME = re.compile(r"(.+)-r([0-9]{1,18})")
_QUOTES, _KEYWORDS = 3, 4
_LEAST_QUOTE, _WHOLE = 8, 70  # characters


class ReviewList:
    """One watch's items, through one view of the store."""

    def __init__(self, connection: Transaction, name: str, watch: int, calendar: Calendar) -> None:
        self._store, self._name, self._calendar = Review(connection, watch), name, calendar

    @classmethod
    def of(cls, queries: Queries, name: str, watch: int, calendar: Calendar) -> ReviewList:
        return cls(queries.connection, name, watch, calendar)

    def open(self, limit: int | None = None, listed: Period = ALWAYS) -> list[Item]:
        """Give the items that nobody has dismissed, newest first."""
        return [self._item(row) for row in self._store.open(limit, listed)]

    def open_count(self) -> int:
        return self._store.open_count()

    def dismissed(self, limit: int | None = None, listed: Period = ALWAYS) -> list[Item]:
        """Give the latest to be dismissed first."""
        return [self._item(row, time) for row, time in self._store.dismissed(limit, listed)]

    def listed(self, period: Period) -> list[Item]:
        """Give the items of a window or a day as they stood at its end, dismissed or not."""
        return [self._item(row, until=period.end) for row in self._store.items(period)]

    def posts(self, item: str) -> list[ItemPost]:
        """Give those of an item's posts that still have their text, oldest first."""
        watch, number = _parse(item)
        if watch != self._name or not self._store.has(number):
            raise _unknown(item)
        return [post for post in self._store.item_posts(number, ALWAYS.end) if post.id]

    def _item(self, row: ItemRow, dismissed: int | None = None, until: int = ALWAYS.end) -> Item:
        posts, local = self._store.item_posts(row.id, until), self._calendar.local
        kept = [post for post in posts if post.id]
        keywords = self._shared_words(row, kept) if row.kind == "grievance" else ()
        if row.kind == "complaint" and kept:
            keywords = (*dict.fromkeys(_wrong_reader().cues(kept[0].text)),)[:_KEYWORDS]
        return Item(
            id=f"{self._name}-r{row.id}",
            watch=self._name,
            kind=cast(Kind, row.kind),
            listed_at=local(row.listed_at),
            first_seen=local(posts[0].created_at),
            last_seen=local(posts[-1].created_at),
            posts=len(posts),
            days=len({local(post.created_at).date() for post in posts}),
            reach=round(row.score) if row.kind == "reach" else sum(post.reach for post in posts),
            keywords=keywords,
            quotes=self._quotes(kept, keywords),
            provisional=row.provisional,
            dismissed_at=None if dismissed is None else local(dismissed),
        )

    def _shared_words(self, row: ItemRow, posts: Sequence[ItemPost]) -> tuple[str, ...]:
        """Give the rarest words that many of the posts hold, and the watch's others do not."""
        keys = self._store.latest(Period(0, row.listed_at), row.id, 100)
        own = {post.key for post in posts}
        others = self._store.posts([key for key in keys if key not in own])
        held, usual = (
            Counter(w for p in side for w in {*p.words.split()}) for side in (posts, others)
        )
        shares, unlisted = word_shares()
        weights = {
            word: count * log(0.2 / max(shares.get(word, unlisted), usual[word] / 100, 1e-4))
            for word, count in held.items()
            if count >= max(2, len(posts) / 3) and len(word) > 1
        }
        ranked = sorted(weights, key=lambda word: (-weights[word], word))
        return tuple(word for word in ranked[:_KEYWORDS] if weights[word] > 0)

    def _quotes(self, posts: Sequence[ItemPost], keywords: Sequence[str]) -> tuple[Quote, ...]:
        """Quote the posts that say most of the matter, in the order of their times."""
        said = [(post, _quotation(post, keywords)) for post in posts[-100:]]
        said.sort(key=lambda pair: -sum(word in pair[1] for word in keywords))
        return tuple(
            Quote(text, post.id, post.source, self._calendar.local(post.created_at), post.url)
            for post, text in sorted(said[:_QUOTES])
        )


def dismiss(connection: Transaction, item: str, undo: bool = False) -> None:
    """A dismissed grievance stays dismissed, though it goes on gathering posts."""
    name, number = _parse(item)
    watch = Queries(connection).watches().get(name)
    if watch is None or not (store := Review(connection, watch)).has(number):
        raise _unknown(item)
    if undo:
        store.restore(number)
    else:
        store.dismiss(number, wall_time())


def _parse(item: str) -> tuple[str, int]:
    if not (parts := _NAME.fullmatch(item)):
        raise _unknown(item)
    return parts[1], int(parts[2])


def _unknown(item: str) -> ServiceError:
    return ServiceError(f"There is no item `{item[:80]}`; `windvane export review` lists them.")


def _quotation(post: ItemPost, keywords: Sequence[str]) -> str:
    """A post may say all that it has to say in a hashtag."""
    text = quotation(post.text, [*keywords, *_wrong_reader().cues(post.text)])
    on_the_matter = not keywords or any(word in text for word in keywords)
    if substance(text) >= _LEAST_QUOTE and (on_the_matter or len(post.text) > _WHOLE):
        return text
    return post.text.strip().partition("\n")[0][:_WHOLE].strip()


@cache
def _wrong_reader() -> WrongReader:
    return WrongReader()
