"""Hourly sums by event and by region. They are integers, so no order of adding changes them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime, tzinfo
from typing import Any

from sqlalchemy import Connection

from models.events.single_pass import Changes
from stream_app.pipeline.records import EnrichedPost
from stream_app.store.bulk import upsert
from stream_app.store.schema import event_hours, region_hours

HOUR = 3_600_000


def hour_phase(zone: tzinfo) -> int:
    """Give the milliseconds by which a zone's hours start off UTC's: half an hour for Delhi."""
    offset = datetime.now(zone).utcoffset()
    return round(offset.total_seconds() * 1000) % HOUR if offset else 0


def add_to_rollups(
    connection: Connection, watch: int, posts: Sequence[EnrichedPost], changes: Changes, phase: int
) -> None:
    by_event: dict[tuple[Hashable, ...], list[tuple[int, ...]]] = defaultdict(list)
    by_region: dict[tuple[Hashable, ...], list[tuple[int, ...]]] = defaultdict(list)
    for post, event, copy in zip(posts, changes.events, changes.copies, strict=True):
        hour = post.created_at - (post.created_at + phase) % HOUR
        score, label = (post.positive or 0) - (post.negative or 0), post.sentiment
        negative, neutral, positive = label == "negative", label == "neutral", label == "positive"
        measures = (1, copy, negative, neutral, positive, score, score * negative, score * positive)
        by_region[watch, hour, post.region or ""].append(measures)
        if event:
            by_event[watch, event, hour].append(measures)
    upsert(connection, event_hours, _totals(by_event.items()), "add")
    upsert(connection, region_hours, _totals(by_region.items()), "add")


def _totals(
    groups: Iterable[tuple[tuple[Hashable, ...], list[tuple[int, ...]]]],
) -> list[tuple[Any, ...]]:
    return [(*key, *map(sum, zip(*rows, strict=True))) for key, rows in groups]
