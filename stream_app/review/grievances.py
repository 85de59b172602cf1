"""Gather a window's gripes with those of the 30 days before."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.grievances.recurrence import Features, likeness
from models.grievances.wrongs import WrongReader
from stream_app.pipeline.windows import DAY, Calendar, Job, Period
from stream_app.store.review import ItemPost, Review

MEMORY = 30 * DAY

_REMEMBERED = 500  # gripes, the most serious first
_ORDINARY = 200  # posts
_ALIKE, _ALIKE_OF_ONE_WRONG = 0.42, 0.25
_LEAST, _LEAST_VAGUE = 3, 5  # days, and authors; the second, where most posts name no wrong
_BURST = 10  # posts in a day


class Gripe(NamedTuple):
    key: bytes
    day: int
    author: str | bytes
    """A post without an author counts as one."""
    wrongs: frozenset[str]
    features: Features


class Recurrence(NamedTuple):
    """Posts that would make a new item. `key` is the new one that the others are like."""

    score: float
    key: bytes
    posts: frozenset[bytes]


class Grievances:
    """One watch's. It keeps only a cache of what it has read."""

    def __init__(self, wrongs: WrongReader, calendar: Calendar) -> None:
        self._wrongs, self._calendar = wrongs, calendar
        self._read: dict[bytes, Gripe] = {}

    def gather(
        self, job: Job, new: Mapping[bytes, float], store: Review
    ) -> tuple[list[tuple[int, bytes]], list[Recurrence]]:
        """Give the new gripes that join a listed grievance, and the best new grievances first."""
        period = Period(job.end - MEMORY, job.end)
        scores = store.gripes(period, _REMEMBERED) | dict(new)
        # Those of the day before serve all of a day's windows, and are read once.
        earlier = Period(period.start, self._calendar.day(job.start).start)
        usual = store.latest(earlier, job.cutoff, _ORDINARY)
        if len(usual) < _ORDINARY:
            usual = store.latest(period, job.cutoff, _ORDINARY)
        self._load({*scores, *usual}, store)
        pool = [self._read[key] for key in sorted(scores)]
        chosen = [at for at, gripe in enumerate(pool) if gripe.key in new]
        alike = likeness(
            [gripe.features for gripe in pool], chosen, [self._read[k].features for k in usual]
        )
        kin = {pool[at].key: _kin(at, pool, row) for at, row in zip(chosen, alike, strict=True)}
        holders = store.holders("grievance", sorted({g.key for own in kin.values() for g in own}))
        joined, found = [], []
        for key, own in kin.items():
            if item := _item_to_join(self._read[key], own, holders):
                joined.append((item, key))
            elif _recurs(free := [gripe for gripe in own if gripe.key not in holders]):
                posts = frozenset(gripe.key for gripe in free)
                found.append(
                    Recurrence(round(sum(scores[k] for k in sorted(posts)), 3), key, posts)
                )
        return joined, sorted(found, key=lambda each: (-each.score, each.key))

    def _load(self, keys: Collection[bytes], store: Review) -> None:
        unread = store.posts([key for key in keys if key not in self._read])
        read = {post.key: self._gripe(post) for post in unread}
        self._read = {key: read.get(key) or self._read[key] for key in keys}

    def _gripe(self, post: ItemPost) -> Gripe:
        return Gripe(
            post.key,
            self._calendar.number("day", post.created_at),
            post.author or post.key,
            frozenset(self._wrongs.wrongs(post.text)),
            Features.of(post.words, post.vector, post.model),
        )


def _kin(at: int, pool: Sequence[Gripe], alike: NDArray[np.float32]) -> list[Gripe]:
    """Give a gripe, and those that are like it."""
    near = [other for other in np.flatnonzero(alike >= _ALIKE_OF_ONE_WRONG).tolist() if other != at]
    wrongs = pool[at].wrongs
    return [pool[at], *(pool[o] for o in near if alike[o] >= _ALIKE or wrongs & pool[o].wrongs)]


def _item_to_join(gripe: Gripe, kin: Sequence[Gripe], holders: Mapping[bytes, int]) -> int | None:
    """One likeness is enough only with a wrong in common, or else an item would drift."""
    votes: Counter[int] = Counter()
    for other in kin:
        if other.key in holders:
            votes[holders[other.key]] += 2 if gripe.wrongs & other.wrongs else 1
    return next((item for item, count in votes.most_common(1) if count >= 2), None)


def _recurs(gripes: Sequence[Gripe]) -> bool:
    days = Counter(gripe.day for gripe in gripes)
    named = 2 * sum(bool(gripe.wrongs) for gripe in gripes) > len(gripes)
    spread = min(len(days), len({gripe.author for gripe in gripes}))
    return spread >= (_LEAST if named else _LEAST_VAGUE) and max(days.values()) < _BURST
