"""A post on its way in: its bytes, where it stood, and whether it is live."""

from dataclasses import dataclass
from enum import IntEnum


class Mode(IntEnum):
    """Whether what a post causes is sent to channels."""

    REPLAY = 0
    """History, which pages nobody."""
    NOTIFY = 1
    """History that the user wants to hear of."""
    LIVE = 2


@dataclass(frozen=True, slots=True)
class Record:
    """One unparsed post, and where it stood: `file:line`, or `topic:partition:offset`."""

    place: str
    raw: bytes | None
    lane: int = 0
    """Its partition. Records of one lane arrive in order."""
    mode: Mode = Mode.REPLAY
