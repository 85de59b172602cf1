"""A period's counts by subject, against the period before."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from math import sqrt
from operator import itemgetter
from typing import Self

from stream_app.jobs.fitting import KTF_BTM
from stream_app.jobs.summary import Trend, Volume
from stream_app.pipeline.windows import Period
from stream_app.store.as_of import AsOf
from stream_app.store.findings import Findings, TopicRow
from stream_app.store.schema import MEASURES

LEAST_SUBJECT = 3
"""Fewer distinct posts than this are no focus or event worth a line."""

_of_volume = itemgetter(*map(MEASURES.index, Volume.__struct_fields__))
_SURE = 3.0  # standard errors
_STEP = 1.5


@dataclass(frozen=True)
class Counted:
    """One period. Merged events and topics count under those that they became."""

    whole: Volume
    latest: int | None
    events: dict[int, Volume]
    topics: dict[int, Volume]
    foci: dict[int, Volume]
    named: dict[str, Volume]
    untimed: int


@dataclass(frozen=True)
class Tally:
    """`roots` and `topics` lead from the ids that posts were given to those that stand now."""

    now: Counted
    before: Counted
    roots: dict[int, int]
    topics: dict[int, TopicRow]
    partial: bool

    @classmethod
    def read(
        cls, period: Period, earlier: Period, partial: bool, posts: AsOf, findings: Findings
    ) -> Self:
        totals = findings.totals(period), findings.totals(earlier)
        roots = posts.roots({int(r.subject) for rows in totals for r in rows if r.kind == "event"})
        topics = _standing(findings.topics(KTF_BTM, Period(earlier.start, period.end)))
        counted = []
        for rows in totals:
            kinds: dict[str, dict[str, Volume]] = defaultdict(dict)
            for kind, subject, _, _, *sums in rows:
                kinds[kind][subject] = Volume(*_of_volume(sums))
            known = [(topics.get(int(t)), volume) for t, volume in kinds[KTF_BTM].items()]
            counted.append(
                Counted(
                    kinds["all"].get("", Volume()),
                    next((row.last for row in rows if row.kind == "all"), None),
                    _sum((roots[int(event)], v) for event, v in kinds["event"].items()),
                    _sum((row.id, volume) for row, volume in known if row),
                    _sum((row.focus or 0, volume) for row, volume in known if row),
                    kinds["named"],
                    kinds["untimed"].get("", Volume()).posts,
                )
            )
        return cls(counted[0], counted[1], roots, topics, partial)

    def trend(self, posts: int, before: int) -> Trend | None:
        """Call a change only if it is beyond chance, and in both count and share.

        So the night does not make everything fade, nor one burst everything else.
        """
        whole, earlier = self.now.whole.posts, self.before.whole.posts
        if not earlier:
            return None
        sure = abs(posts - before) >= _SURE * sqrt(posts + before)
        if sure and posts > _STEP * before and posts * earlier > _STEP * before * whole:
            return "rising"
        if sure and before > _STEP * posts and before * whole > _STEP * posts * earlier:
            return "steady" if self.partial or not whole else "fading"
        return "steady"


def leading(volumes: Mapping[int, Volume]) -> list[int]:
    """Rank without copies and promotion, so that neither leads anything."""
    large = (key for key, volume in volumes.items() if volume.spoken >= LEAST_SUBJECT)
    return sorted(large, key=lambda key: (-volumes[key].spoken, key))


def _standing(history: Iterable[TopicRow]) -> dict[int, TopicRow]:
    """Map each topic to its last row while it lived, or to that of the one it merged into."""
    rows: dict[int, TopicRow] = {}
    merged = []
    for row in history:
        if row.merged_into:
            merged.append((row.id, row.merged_into))
        elif row.change != "ended":
            rows[row.id] = row
    for topic, into in reversed(merged):
        rows[topic] = rows[into]
    return rows


def _sum[Key: Hashable](volumes: Iterable[tuple[Key, Volume]]) -> dict[Key, Volume]:
    sums: dict[Key, Volume] = {}
    for key, volume in volumes:
        sums[key] = sums[key] + volume if key in sums else volume
    return sums
