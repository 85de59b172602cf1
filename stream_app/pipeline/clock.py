"""A watch's event time."""

from dataclasses import dataclass, field

_LEAP = 3_600_000  # milliseconds ahead at which a time needs confirming
_WITNESSES = 3
_IDLE_POSTS = 5000  # posts after which a silent lane stops holding the watermark back


@dataclass(slots=True)
class Lane:
    """One input partition's progress. `ahead` holds leaps that are not yet confirmed."""

    mark: int = 0
    last_post: int = 0
    ahead: list[int] = field(default_factory=list)

    def see(self, time: int) -> None:
        if time - self.mark > _LEAP:
            self.ahead.append(time)
            if len(self.ahead) >= _WITNESSES:
                self.mark = min(self.ahead)
                self.mark = max(seen for seen in self.ahead if seen - self.mark <= _LEAP)
                self.ahead = [seen for seen in self.ahead if seen > self.mark]
        else:
            self.mark = max(self.mark, time)
            self.ahead.clear()  # the stream has not moved on, so those were strays


@dataclass(slots=True)
class Clock:
    """The watermark, in epoch milliseconds: the slowest active lane's time. It never goes back.

    >>> hour, clock = 3_600_000, Clock()
    >>> times = [100, 100, 101, 9000, 102, 500, 500, 501]
    >>> [clock.advance(time * hour, 0, number) // hour for number, time in enumerate(times)]
    [0, 0, 101, 101, 102, 102, 102, 501]
    """

    watermark: int = 0
    lanes: dict[int, Lane] = field(default_factory=dict)

    def advance(self, time: int, lane: int, sequence: int) -> int:
        """Take the next post's time, and give the watermark."""
        own = self.lanes.get(lane) or self.lanes.setdefault(lane, Lane())
        own.last_post = sequence
        own.see(time)
        slowest = own.mark
        if slowest > self.watermark:
            for other in self.lanes.values():
                if other.mark and sequence - other.last_post < _IDLE_POSTS:
                    slowest = min(slowest, other.mark)
            self.watermark = max(self.watermark, slowest)
        return self.watermark
