"""Count voices: an author once an hour, and near-copies of a text as one."""

from math import exp

from msgspec import Struct

from models.text.sketches import NEAR

HOUR = 60
"""Times here are whole minutes."""
MEMORY = 720
"""The time over which the past fades to 1/e."""

_REMEMBERED = 64  # voices, which bounds the work for each post


class Voice(Struct, frozen=True, array_like=True, gc=False):
    """A post, as far as counting goes. With no author or no sketch, it matches no other's."""

    number: int
    time: int
    """Epoch milliseconds."""
    author: str | None
    sketch: int
    negative: bool = False

    @property
    def minute(self) -> int:
        return self.time // 60_000


class Chorus(Struct, array_like=True, gc=False):
    """One subject's voices: by the minute for the hour to `end`, and a fading sum of the rest.

    >>> chorus = Chorus()
    >>> [chorus.hear(Voice(0, minute * 60_000, author, 0)) for minute, author in enumerate("abac")]
    [True, True, False, True]
    >>> chorus.last(3, end=3), chorus.last(HOUR, end=3)
    (2, 3)
    """

    end: int = 0
    counts: list[int] = []
    older: float = 0.0
    recent: list[Voice] = []

    def hear(self, voice: Voice) -> bool:
        """Count a voice, unless it repeats a recent one."""
        time, author, sketch, recent = voice.time, voice.author, voice.sketch, self.recent
        while recent and recent[0].time <= time - HOUR * 60_000:
            del recent[0]
        for other in recent:
            if (author == other.author and author) or (
                sketch and (sketch ^ other.sketch).bit_count() <= NEAR
            ):
                return False
        recent.append(voice)
        del recent[:-_REMEMBERED]
        self.add(time // 60_000)
        return True

    def add(self, minute: int, voices: int = 1) -> None:
        self.advance(minute)
        age = self.end - minute
        if age >= HOUR:
            self.older += voices * exp(-age / MEMORY)
            return
        if age >= len(self.counts):
            self.counts[:0] = [0] * (age + 1 - len(self.counts))
        self.counts[-1 - age] += voices

    def advance(self, minute: int) -> None:
        if (step := minute - self.end) <= 0:
            return
        counts, leaving = self.counts, max(0, len(self.counts) + step - HOUR)
        self.older *= exp(-step / MEMORY)
        if gone := sum(counts[:leaving]):
            self.older += gone * exp(-max(step, HOUR) / MEMORY)
        del counts[:leaving]
        if counts:
            counts += [0] * step
        self.end = minute

    def last(self, minutes: int, end: int) -> int:
        """Count the voices of the minutes up to `end`, as far as the last hour holds them."""
        stop = len(self.counts) + end - self.end
        return sum(self.counts[max(stop - minutes, 0) : max(stop, 0)])

    def absorb(self, other: Chorus) -> None:
        """Take in another subject's voices. One that both have counted stays one."""
        self.advance(other.end)
        self.older += other.older * exp((other.end - self.end) / MEMORY)
        known = [voice for voice in other.recent if other.end - voice.minute < HOUR]
        for age, voices in enumerate(reversed(other.counts)):
            if unknown := voices - sum(voice.minute == other.end - age for voice in known):
                self.add(other.end - age, unknown)
        for voice in known:
            self.hear(voice)
        self.recent.sort(key=lambda voice: (voice.time, voice.number))
