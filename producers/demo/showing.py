"""How the scenario is shown live."""

from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile

from producers.lines import Record
from producers.post import decode_record

SPEED = 300
"""An hour in 12 seconds: the garage floods half a minute in, and the whole takes seven minutes."""

_CURTAIN = datetime.fromisoformat("2025-08-20T12:00+08:00")


def opening(records: Sequence[Record]) -> int:
    """Count the records that are played at once, so that the first page has a day and a half."""
    times = (datetime.fromisoformat(str(decode_record(r.raw)["created_at"])) for r in records)
    return len([*takewhile(lambda time: time < _CURTAIN, times)])
