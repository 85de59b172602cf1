"""Numbers that change when a watch does, whichever process wrote to it. They are cheap to read."""

from typing import NamedTuple
from zlib import crc32

from sqlalchemy import Connection, ScalarSelect, Table, func, or_, select

from stream_app.store.bulk import parameter
from stream_app.store.ledger import Ledger
from stream_app.store.schema import alerts, corrections, dismissals, jobs, watches

RECENT_ALERTS = 50


class Marks(NamedTuple):
    """`posts` is the watch's sequence number. Of the others, only a change means anything."""

    posts: int = 0
    alerts: int = 0
    summaries: int = 0
    """Window jobs also write the topics, the forecasts and what needs a look."""
    review: int = 0
    corrections: int = 0


class Standing(NamedTuple):
    """`alerts` has a mark for each that is open or recent, oldest first."""

    watch: int = 0
    watermark: int = 0
    marks: Marks = Marks()
    alerts: tuple[tuple[str, int], ...] = ()


def standing(connection: Connection, name: str) -> Standing:
    """A watch that is not stored yet stands at zero."""
    if not (row := connection.execute(_WATCH, {"name": name}).first()):
        return Standing()
    watch, watermark, sequence, waiting, dismissed, corrected = list(row)
    each = tuple((own.id, _mark(own)) for own in connection.execute(_ALERTS, {"w": watch}))
    done = Ledger(connection).windows(watch).jobs - waiting
    marks = Marks(sequence, _mark(each) if each else 0, max(done, 0), dismissed, corrected)
    return Standing(watch, watermark, marks, each)


def _mark(values: object) -> int:
    return crc32(repr(values).encode())


def _count(table: Table) -> ScalarSelect[int]:
    return select(func.count()).where(table.c.watch == watches.c.id).scalar_subquery()


# A post's sentiment may be corrected from another watch.
_CORRECTED = select(func.count(corrections.c.applied_at)).scalar_subquery()
_WATCH = select(
    *watches.c["id", "watermark", "sequence"], _count(jobs), _count(dismissals), _CORRECTED
).where(watches.c.name == parameter("name"))

_W, _OTHER = parameter("w"), alerts.alias()
_RECENT = select(_OTHER.c.id).where(_OTHER.c.watch == _W).order_by(_OTHER.c.fired_at.desc())
_ALERTS = (
    select(*alerts.c["id", "resolved_at", "acknowledged_at", "muted_until"])
    .add_columns(func.length(alerts.c.body))
    .where(alerts.c.watch == _W)
    .where(or_(alerts.c.resolved_at.is_(None), alerts.c.id.in_(_RECENT.limit(RECENT_ALERTS))))
    .order_by(alerts.c.fired_at, alerts.c.id)
)
