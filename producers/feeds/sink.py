"""Where live posts go: the store under `run`, and the broker under `produce`."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from producers.limits import MAX_RECORD_BYTES
from producers.lines import Mode, Record

MOST_REFUSALS = 100


class Refusal(NamedTuple):
    place: str
    cause: str
    detail: str


@dataclass
class Receipt:
    """What became of one delivery. It names only the first rejects."""

    counts: Counter[str] = field(default_factory=Counter)
    refusals: list[Refusal] = field(default_factory=list)

    def refuse(self, place: str, cause: str, detail: str) -> None:
        if len(self.refusals) < MOST_REFUSALS:
            self.refusals.append(Refusal(place, cause, detail))


class UnconfirmedError(Exception):
    """The posts may or may not be safe. Sending them again is right, as repeats are dropped."""


class EndingError(UnconfirmedError):
    """The process is stopping, and takes no more."""

    def __init__(self) -> None:
        super().__init__("the run is ending")


class Sink(Protocol):
    def deliver(self, records: Iterable[Record]) -> Receipt:
        """Return once every record is durable, or raise UnconfirmedError. Any thread may call."""


def record_of(place: str, post: object, mode: Mode) -> Record:
    """Write a post as a line. One past the size limit is cut just beyond it, and so rejected."""
    line = json.dumps(post, ensure_ascii=False).encode(errors="backslashreplace")
    return Record(place, line[: MAX_RECORD_BYTES + 1], mode=mode)
