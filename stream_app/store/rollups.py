"""Hourly sums by event and by region. They are integers, so no order of adding changes them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection

from models.events.single_pass import Changes
from stream_app.pipeline.records import EnrichedPost
from stream_app.pipeline.windows import Calendar
from stream_app.store.bulk import upsert
from stream_app.store.schema import event_hours, region_hours


def measures(
    label: str, negative: int | None, positive: int | None, copy: bool, voice: str | None = None
) -> tuple[int, ...]:
    """Give what one post adds to each of `schema.MEASURES`."""
    score = (positive or 0) - (negative or 0)
    down, level, up = label == "negative", label == "neutral", label == "positive"
    own = voice == "own"
    return (
        *(1, copy, down, level, up, score, score * down, score * up),
        *(own, voice == "news", voice == "promotion", voice == "copy"),
        *(own and down, own and level, own and up),
    )


def add_to_rollups(
    connection: Connection,
    watch: int,
    posts: Sequence[EnrichedPost],
    changes: Changes,
    voices: Sequence[str],
    calendar: Calendar,
) -> None:
    by_event: dict[tuple[Hashable, ...], list[tuple[int, ...]]] = defaultdict(list)
    by_region: dict[tuple[Hashable, ...], list[tuple[int, ...]]] = defaultdict(list)
    for post, event, copy, voice in zip(posts, changes.events, changes.copies, voices, strict=True):
        hour = calendar.hour(post.created_at)
        added = measures(post.sentiment, post.negative, post.positive, copy, voice)
        by_region[watch, hour, post.region or ""].append(added)
        if event:
            by_event[watch, event, hour].append(added)
    upsert(connection, event_hours, _totals(by_event.items()), "add")
    upsert(connection, region_hours, _totals(by_region.items()), "add")


def _totals(
    groups: Iterable[tuple[tuple[Hashable, ...], list[tuple[int, ...]]]],
) -> list[tuple[Any, ...]]:
    return [(*key, *map(sum, zip(*rows, strict=True))) for key, rows in groups]
