"""Replay history at a pace."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import tzinfo

from producers.errors import RejectError
from producers.lines import Record
from producers.post import decode_record, parse_post

_QUIET = 3600.0
_LONGEST_PAUSE = 10.0


def paced(
    records: Iterable[Record],
    speed: float,
    zone: tzinfo,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[Record]:
    """Give each record at `speed` times the pace of the posts' own times.

    A gap of over an hour takes at most ten seconds, or one old pinned post would stall it for days.
    """
    latest, due = None, 0.0
    for record in records:
        with suppress(RejectError):
            written = parse_post(decode_record(record.raw), zone).created_at.timestamp()
            if latest is None:
                latest, due = written, clock()
            elif (gap := written - latest) > 0:
                due += min(gap / speed, _LONGEST_PAUSE) if gap > _QUIET else gap / speed
                latest = written
                sleep(max(0, due - clock()))
        yield record
