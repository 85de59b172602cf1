"""How unlikely a subject's last minutes are, against its own past and the rest of the stream."""

from dataclasses import dataclass
from math import exp, log

from msgspec import Struct, field

from models.bursts.voices import HOUR, MEMORY, Chorus

_SPANS = (5, 10, 20, 40, HOUR)
_SHAPE = 4.0  # however long its past, a subject's rate wanders by half of itself
_UNSEEN_VOICES = 1.0  # what any subject is granted in the past, so that a short past proves little
_UNSEEN_SHARE = 0.001  # and its share of the traffic, since a busy stream has many small stories
_FORMING = 120  # minutes in which a new stream's events gather fewer posts than they will
_GAP_VOICES = 12  # a silence that should have held this many is a gap in the feed
_SHARE_POSTS = 100  # a share wanders as much as a sample of this size
_LEAST_PAST = 50  # voices
_SURGE_GROWTH = 1.5


@dataclass(frozen=True)
class Excess:
    """`voices` came in the last `minutes`. `surprise` is −ln of the chance of so many."""

    voices: int
    minutes: int
    expected: float
    surprise: float


class Traffic(Struct, array_like=True):
    """A stream's ordinary voices, and the minutes for which it has been seen, fading alike."""

    voices: Chorus = field(default_factory=Chorus)
    negative: Chorus = field(default_factory=Chorus)
    observed: float = 0.0

    def advance(self, minute: int) -> None:
        if (step := minute - self.voices.end) <= 0:
            return
        seen = min(step, max(HOUR, _GAP_VOICES / self.rate)) if self.voices.end else 0
        self.observed = self.observed * exp(-step / MEMORY) + _faded(seen)
        self.voices.advance(minute)
        self.negative.advance(minute)

    @property
    def rate(self) -> float:
        """Voices a minute."""
        return (self.voices.older + sum(self.voices.counts) + 1) / (self.observed + 1)

    def burst(self, subject: Chorus, least: int) -> Excess | None:
        """Give the most surprising span that ends with the subject's latest voice.

        The past ends an hour back, so a burst does not raise its own bar, and the first hour of a
        stream has none. The subject's voices are taken to be among the stream's.
        """
        if sum(subject.counts) < least:
            return None
        lag = max(self.voices.end - subject.end, 0)  # as when its partition is behind
        past = (self.observed - _faded(lag)) * exp(lag / MEMORY) - _faded(HOUR)
        if past <= 0:
            return None
        best, own = None, subject.older * (1 + _FORMING / past) + _UNSEEN_VOICES
        rest = max(self.voices.older - subject.older, 0) + _LEAST_PAST
        for minutes in _SPANS:
            voices = sum(subject.counts[-minutes:])
            if voices < max(least, 2 * own * minutes / past):
                continue
            # When everything else is busy too, that is the time of day or the crawler.
            others = max(self.voices.last(minutes, subject.end) - voices, 0)
            expected = own * max(minutes / past, others / rest) + _UNSEEN_SHARE * others
            found = Excess(voices, minutes, expected, surprise(voices, expected, own))
            best = found if not best or found.surprise > best.surprise else best
        return best

    def usual_negative_share(self) -> float | None:
        return self.negative.older / self.voices.older if self.voices.older >= _LEAST_PAST else None

    def negative_surge(self, least: int, rise: float) -> Excess | None:
        """Give the most surprising span whose negative share is `rise` above the usual one."""
        best, usual = None, self.usual_negative_share()
        rate = self.negative.older / max(self.observed - _faded(HOUR), 1)
        for minutes in _SPANS[1:] if usual is not None else ():
            # A share also rises when calm posts are merely held up, so the count must rise too.
            floor = max(least, _SURGE_GROWTH * rate * minutes)
            negative, whole = (sum(c.counts[-minutes:]) for c in (self.negative, self.voices))
            if usual is not None and negative >= max(floor, (usual + rise) * whole):
                size = 1 / (1 / whole + 1 / self.voices.older + 1 / _SHARE_POSTS)
                score = size * _divergence(negative / whole, usual)
                found = Excess(negative, minutes, usual * whole, score)
                best = found if not best or found.surprise > best.surprise else best
        return best


def surprise(count: int, expected: float, seen: float) -> float:
    """Give −ln P(X ≥ count) for a negative binomial whose mean rests on `seen` earlier voices.

    >>> round(exp(-surprise(2, expected=1.0, seen=1.0)), 6)
    0.25
    """
    from scipy.special import betainc

    shape = min(seen, _SHAPE)
    return -log(max(betainc(count, shape, expected / (expected + shape)), 1e-300))


def _faded(minutes: float) -> float:
    return MEMORY * (1 - exp(-minutes / MEMORY))


def _divergence(share: float, usual: float) -> float:
    share, usual = min(share, 0.999), min(max(usual, 0.02), 0.98)
    return share * log(share / usual) + (1 - share) * log((1 - share) / (1 - usual))
