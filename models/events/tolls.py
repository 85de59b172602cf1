"""Which value of a figure stands: the latest attributed one, though stale reports keep coming."""

from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

from models.figures.figure import Bound

_RECENT = 16  # attributed reports
_OVERWHELMING = 13  # of them, for a value that has been left behind to stand again
_QUIET = 8  # attributed reports, up to which a second one may be long in coming
_VALUES, _BACKERS = 12, 6
_HOUR = 3_600_000
_FRESH, _SETTLED = 6 * _HOUR, 2 * _HOUR


class Rank(IntEnum):
    """Whom a report cites."""

    NOBODY = 0
    SOMEBODY = 1
    OFFICIAL = 2


class Report(Struct, frozen=True, array_like=True, gc=False):
    """One post's word on a figure. `corrects` is a value that the post says it replaces."""

    count: int
    number: int
    time: int
    author: str | None = None
    rank: Rank = Rank.NOBODY
    cited: str | None = None
    span: tuple[int, int] = (0, 0)
    bound: Bound = Bound.EXACT
    corrects: int | None = None
    revises: bool = False
    """Whether it says that the figure has moved."""
    copy: bool = False

    @property
    def authority(self) -> str:
        """The sort of official body that it cites. Posts name one body in many ways."""
        return (self.cited or "")[-2:] if self.rank == Rank.OFFICIAL else ""


class Tally(Struct, array_like=True):
    """The reports of one figure, such as an event's dead. It does not rule on the truth.

    >>> tally = Tally()
    >>> for at, count in enumerate([3, 3, 2, 2, 3, 3]):
    ...     _ = tally.hear(Report(count, at, at, f"author {at}", Rank.OFFICIAL, "警方"))
    >>> tally.standing.count, tally.standing.number, tally.old
    (2, 2, {3: ['警方']})
    """

    standing: Report | None = None
    authorities: list[str] = []
    """Those that have been cited for the standing value."""
    old: dict[int, list[str]] = {}
    """The attributed values from before the standing one, with their authorities."""
    backers: dict[int, list[Report]] = {}
    recent: list[int] = []
    heard: int = 0
    held: bool = False
    """Whether most recent reports have ever agreed with the standing value."""
    development: int = 0

    def hear(self, report: Report, wary: bool = False) -> list[Report]:
        """Give the reports behind a value that now stands, or is now better attributed.

        While reports are few, one can be enough, unless the caller is `wary`.
        """
        standing, count = self.standing, report.count
        if (
            standing
            and count != standing.count
            and is_rounding(report.bound, count, standing.count)
        ):
            return []
        if report.rank:
            self.recent, self.heard = [*self.recent[1 - _RECENT :], count], self.heard + 1
        if standing and count == standing.count:
            self.held |= 2 * self.recent.count(count) > _RECENT
            self.authorities = _with(self.authorities, [report])
            if report.rank <= standing.rank:
                return []
        backers, quiet = self._back(report), self.heard <= _QUIET and not wary
        if standing and standing.rank and count != standing.count:
            backers = [backer for backer in backers if backer.time >= standing.time]
        for rank in reversed(Rank):
            own = [backer for backer in backers if backer.rank >= rank]
            if own and report.rank >= rank and self._suffices(own, rank, quiet):
                self.stand(replace(own[0], rank=rank))
                self.authorities = _with(self.authorities, own)
                return own
        return []

    def stand(self, report: Report) -> None:
        if not self.standing or self.standing.count != report.count:
            if self.standing and self.standing.rank:
                self.old[self.standing.count] = self.authorities
            for count, own in self.backers.items():
                if past := [r for r in own if r.rank and r.time < report.time]:
                    self.old[count] = _with(self.old.get(count, []), past)
            self.old.pop(report.count, None)
            self.old = dict([*self.old.items()][-2 * _VALUES :])
            self.held, self.authorities = False, _with([], [report])
        self.standing = report
        # A better source that is still alone is the first word of the confirmation to come.
        if better := [r for r in self.backers.pop(report.count, []) if r.rank > report.rank]:
            self.backers[report.count] = better

    def yields_to(self, other: Tally) -> bool:
        """Say whether the value of an event that merges into this one takes this one's place."""
        ours, theirs = self.standing, other.standing
        if not (ours and theirs and theirs.rank) or theirs.count in (ours.count, *self.old):
            return False
        if not ours.rank or ours.count in other.old:
            return True
        backed = other.recent.count(theirs.count) > 1 or not is_leap(ours.count, theirs.count)
        later = theirs.time > ours.time and theirs.count > ours.count
        return later and backed and (theirs.rank >= ours.rank or _outdates(theirs, ours))

    def _back(self, report: Report) -> list[Report]:
        """An author backs a value once, with the best source that they have cited."""
        own = [r for r in self.backers.pop(report.count, []) if report.time - r.time < _FRESH]
        if not any(r.author and r.author == report.author and r.rank >= report.rank for r in own):
            own = [r for r in own if not r.author or r.author != report.author]
            if len(peers := [r for r in own if r.rank == report.rank]) >= _BACKERS:
                own.remove(peers[1])
            own.append(report)
        self.backers[report.count] = own
        if len(self.backers) > _VALUES:
            del self.backers[next(iter(self.backers))]
        return own

    def _suffices(self, backers: list[Report], rank: Rank, quiet: bool) -> bool:
        standing, count = self.standing, backers[0].count
        if not rank:
            rises = not standing or (not standing.rank and count > standing.count)
            return rises and len(backers) >= 3
        if not standing or not standing.rank or count == standing.count:
            better = not standing or rank > standing.rank
            return better and len(backers) >= (1 if quiet else 2)
        corrected = any(backer.corrects == standing.count for backer in backers)
        if count in self.old and not corrected:
            backers[:] = self._unlike_the_past(backers)
        return bool(backers) and self._replaces(standing, backers, rank, quiet, corrected)

    def _unlike_the_past(self, backers: list[Report]) -> list[Report]:
        """A stale report cites whom it always did, so an old value needs a new authority."""
        count = backers[0].count
        past, prevails = self.old[count], self.recent.count(count) >= _OVERWHELMING
        fresh = [backer for backer in backers if backer.authority not in ("", *past)]
        return [backer for backer in fresh if not past or backer.revises or prevails]

    def _replaces(
        self, standing: Report, backers: list[Report], rank: Rank, quiet: bool, corrected: bool
    ) -> bool:
        last, lately = backers[-1], self.recent.count(backers[0].count)
        support, prevails = min(len(backers), lately), lately >= _OVERWHELMING
        if prevails and not self.held and last.time - standing.time > _SETTLED:
            return support > 1  # the standing value never caught on
        if last.count < standing.count:
            # Far lower, it is more often one place's share than a revision.
            half = 2 * last.count == standing.count and (quiet or 3 * lately >= _RECENT)
            plausible = corrected or half or 2 * last.count > standing.count
            least = 1 if quiet and corrected else 2
            wordings = sum(not backer.copy for backer in backers)  # or one slip would do
            support = min(support, wordings + (quiet or prevails))
            return plausible and (rank >= standing.rank or corrected) and support >= least
        if rank < standing.rank:
            return support >= 2 and (quiet or prevails or _outdates(last, standing))
        return support >= (1 if quiet and not is_leap(standing.count, last.count) else 2)


def is_rounding(bound: Bound, count: int, standing: int) -> bool:
    """Say whether a loose figure, such as "over 100", fits the standing one."""
    if bound == Bound.AT_LEAST:
        return count <= standing
    return bound == Bound.ABOUT and 5 * abs(count - standing) <= standing


def is_leap(before: int, count: int) -> bool:
    """Say whether a rise is so steep that it may well be some other figure."""
    return count > 5 * before + 20


def _outdates(report: Report, standing: Report) -> bool:
    """Say whether the press has more than a quibble with the authorities."""
    return report.revises or report.count >= 2 * standing.count + 2


def _with(authorities: list[str], reports: list[Report]) -> list[str]:
    cited = (report.authority for report in reports if report.authority)
    return [*dict.fromkeys([*authorities, *cited])][:_VALUES]
