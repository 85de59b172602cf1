"""The public form of stored posts, events and rejects."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo

from msgspec import msgpack

from models.encoder.folder import LABELS
from stream_app.store.queries import Queries

Values = tuple[object, ...]


@dataclass(frozen=True)
class Export:
    """Column names, and the function that gives rows in their order."""

    columns: tuple[str, ...]
    rows: Callable[[Queries, str | None, tzinfo], Iterator[Values]]


def event_name(watch: str, number: int) -> str:
    return f"{watch}-{number}"


def local_time(milliseconds: int, zone: tzinfo) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, zone)


def _posts(queries: Queries, only: str | None, zone: tzinfo) -> Iterator[Values]:
    for watch, number in queries.watches(only).items():
        for post in queries.posts(number):
            sentences = [
                {
                    "text": post.text[start:end],
                    "start": start,
                    "end": end,
                    "sentiment": LABELS[label],
                    "score": (positive - negative) / 1000,
                }
                for start, end, label, negative, _, positive in msgpack.decode(post.sentences)
            ]
            score = None if post.negative is None else (post.positive - post.negative) / 1000
            yield (
                *(post.id, watch, post.source, local_time(post.created_at, zone).isoformat()),
                *(post.text, post.region, post.root and event_name(watch, post.root)),
                *(post.sentiment, score, sentences, post.copy, post.author, post.url),
                *(post.parent_id, post.lat, post.lon, post.likes, post.reposts, post.comments),
                post.model,
            )


def _events(queries: Queries, only: str | None, zone: tzinfo) -> Iterator[Values]:
    for watch, number in queries.watches(only).items():
        for event in queries.events(number):
            share = event.negative_share
            yield (
                *(event_name(watch, event.id), watch),
                *(event.description.title, event.description.keywords),
                *(
                    local_time(time, zone).isoformat()
                    for time in (event.first_seen, event.last_seen)
                ),
                *(event.posts, event.copies, share and round(share, 4)),
                *(event.negative, event.neutral, event.positive),
                *(event.representative.id, event.representative.text, event.retired),
                [event_name(watch, merged) for merged in event.merged],
            )


def _rejects(queries: Queries, only: str | None, zone: tzinfo) -> Iterator[Values]:
    for reject in queries.rejects():
        yield reject.place, reject.cause, reject.detail, reject.id, reject.excerpt


EXPORTS = {
    "posts": Export(
        (
            *("id", "watch", "source", "created_at", "text", "region", "event_id", "sentiment"),
            *("sentiment_score", "sentences", "copy", "author", "url", "parent_id", "lat", "lon"),
            *("likes", "reposts", "comments", "model"),
        ),
        _posts,
    ),
    "events": Export(
        (
            *("id", "watch", "title", "keywords", "first_seen", "last_seen", "posts", "copies"),
            *("negative_share", "negative", "neutral", "positive", "representative_id"),
            *("representative", "retired", "merged_ids"),
        ),
        _events,
    ),
    "rejects": Export(("place", "cause", "detail", "id", "excerpt"), _rejects),
}
