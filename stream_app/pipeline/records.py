"""What passes from enrich to track, and its form on Kafka."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from producers.lines import Mode
from stream_app.errors import ServiceError

FORMAT = 1
MAX_MESSAGE_BYTES = 900_000
"""Under Kafka's default limit, and over twice the largest post."""


class EnrichedPost(Struct, frozen=True, array_like=True, gc=False):
    """A post with all that the models say of it. The fields are the store's columns.

    A post is a repeat if either key is known: one (source, id) with another time and another text
    is another post.
    """

    key: bytes
    """The time, then a hash of source and id. Keys sort by time."""
    text_key: bytes
    """A hash of source, id and text."""
    source: str
    id: str
    created_at: int
    """Epoch milliseconds."""
    precision: str
    text: str
    author: str | None
    """A keyed pseudonym."""
    url: str | None
    parent_id: str | None
    region: str | None
    lat: float | None
    lon: float | None
    likes: int | None
    reposts: int | None
    comments: int | None
    words: str
    hashtags: str
    fingerprint: int
    model: str
    vector: bytes
    sentiment: str
    negative: int | None
    """The post's probabilities, per mille."""
    positive: int | None
    sentences: bytes
    """MessagePack: a list of `TaggedSentence`."""


class Reject(Struct, frozen=True, array_like=True):
    """An input that is no post. It keeps no author."""

    key: bytes
    place: str
    cause: str
    detail: str
    id: str | None
    excerpt: str | None


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """A post on its way to one watch."""

    post: EnrichedPost
    lane: int
    """The input partition."""
    counted: bool
    """True for one of the post's watches, so that the four counts see it once."""
    mode: Mode = Mode.REPLAY
    alias: bytes = b""
    """Another `text_key` under which the store may hold the post. It is never stored."""


class EnrichedBatch(Struct, frozen=True):
    """One watch's posts, in order. Rejects and the unmatched tally travel with one batch."""

    watch: str
    model: str
    dimensions: int
    key_fingerprint: str
    entries: tuple[Entry, ...] = ()
    rejects: tuple[Reject, ...] = ()
    unmatched: int = 0
    format: int = FORMAT


class _Header(Struct):
    format: int


@dataclass(frozen=True, slots=True)
class Counts:
    """What became of the input."""

    stored: int = 0
    repeats: int = 0
    unmatched: int = 0
    rejected: int = 0

    @property
    def read(self) -> int:
        return self.stored + self.repeats + self.unmatched + self.rejected

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.stored + other.stored,
            self.repeats + other.repeats,
            self.unmatched + other.unmatched,
            self.rejected + other.rejected,
        )


def pack(batch: EnrichedBatch) -> Iterator[bytes]:
    """Give the batch as messages in order, halving it until each is small enough."""
    message = msgspec.msgpack.encode(batch)
    if len(message) <= MAX_MESSAGE_BYTES or len(batch.entries) + len(batch.rejects) < 2:
        yield message
        return
    entries, rejects = (len(batch.entries) + 1) // 2, len(batch.rejects) // 2
    first = replace(batch, entries=batch.entries[:entries], rejects=batch.rejects[:rejects])
    yield from pack(first)
    rest = replace(batch, entries=batch.entries[entries:], rejects=batch.rejects[rejects:])
    yield from pack(replace(rest, unmatched=0))


def unpack(message: bytes) -> EnrichedBatch:
    """Raise ValueError for what is no batch, and ServiceError for one from a newer release."""
    try:
        if (found := msgspec.msgpack.decode(message, type=_Header).format) > FORMAT:
            raise ServiceError(f"A batch has format {found}; upgrade this worker to read it.")
        return msgspec.msgpack.decode(message, type=EnrichedBatch)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError("the message is no enriched batch") from error
