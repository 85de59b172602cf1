"""Follow each event's figures, post by post."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from time import gmtime
from typing import NamedTuple

from msgspec.structs import replace

from models.events.tolls import Rank, Report, Tally
from models.figures.figure import Figure, Kind, Standing, group_key
from models.figures.reader import FigureReader
from models.voices.voice import Voice
from stream_app.pipeline.records import EnrichedPost
from stream_app.pipeline.windows import DAY
from stream_app.reading.dossier import WATCH, Dossier, Thread, bounded
from stream_app.reading.minutes import Minutes
from stream_app.reading.records import Count, DevelopmentKind, Finding
from stream_app.reading.stakes import Stakes
from stream_app.store.readings import ClaimRow, Readings

_TALLIES = 16  # that one event follows
_TOLD = -1  # in place of a development
_SUPERSEDED, _STALE_FOR = 64, 3 * DAY
_FIGURES = 12  # of one post
_SOMEWHERE = re.compile("当场|途中|送医|不治|抢救无效")
_REVISES = re.compile("[升增]至|上升|增加到|[更修订]正|下调")
_ORDER = list(Kind)

_Stated = dict[tuple[Kind, str], Figure]
"""By kind, and by the group's key."""


class _Heard(NamedTuple):
    """A figure that a post agrees with. It has `backers` if it has only now come to stand so."""

    kind: Kind
    tally: Tally
    before: Report | None
    backers: list[Report]

    @property
    def standing(self) -> Report:
        return self.tally.standing or self.backers[0]


class FigureClerk:
    def __init__(
        self,
        figures: FigureReader,
        stakes: Stakes,
        dossiers: dict[int, Dossier],
        stored: Readings,
        minutes: Minutes,
    ) -> None:
        self._figures, self._stakes, self._dossiers = figures, stakes, dossiers
        self._stored, self._minutes = stored, minutes

    def read(
        self, post: EnrichedPost, event: int, dossier: Dossier, voice: Voice, copy: bool
    ) -> list[Figure]:
        """Hear a post's figures. Those of one group make one development, if any of them moves."""
        read = self._figures.read(post.text, year=gmtime(post.created_at // 1000).tm_year)
        if not read:
            return []
        read = self._stakes.named_in(read, post.text)
        stated, groups = _stated(read), defaultdict[str, list[_Heard]](list)
        stale = self._stale(stated, voice, post.created_at)
        for place, ((kind, whom), figure) in enumerate(stated.items()):
            if not whom and _is_a_part(figure, post.text, dossier):
                continue
            report = replace(self._claim(post, figure, read), copy=copy)
            self._minutes.claims.append(ClaimRow.of(event, place, kind, whom, report))
            name, stake = f"{kind} {whom}", figure.group if figure.group in self._stakes else None
            full = len(dossier.tallies) >= (2 * _TALLIES if stake else _TALLIES)
            if (kind, whom) in stale or (full and whom and name not in dossier.tallies):
                continue
            if whom and not dossier.groups.get(whom, ("", None))[1]:
                dossier.groups[whom] = figure.group, stake
            tally = dossier.tallies.setdefault(name, Tally())
            before, wary = tally.standing, dossier.harmless or (figure.part and not stake)
            backers = tally.hear(_as_found(report, tally) if kind == Kind.MISSING else report, wary)
            if tally.standing and tally.standing.count == figure.count:
                groups[whom].append(_Heard(kind, tally, before, backers))
        for whom, heard in groups.items():
            if any(each.backers for each in heard):
                self._move(event, dossier, whom, heard)
            else:
                for each in heard:
                    self._minutes.echo(each.tally.development, post)
        return [*stated.values()]

    def absorb(self, event: int, kept: Dossier, gone: Dossier) -> None:
        """Take in the figures of an event that merges into this one."""
        kept.groups = gone.groups | kept.groups
        for name, theirs in gone.tallies.items():
            ours = kept.tallies.get(name)
            if ours and theirs.standing and ours.yields_to(theirs):
                before, (kind, _, whom) = ours.standing, name.partition(" ")
                ours.stand(theirs.standing)
                self._move(event, kept, whom, [_Heard(Kind(kind), ours, before, [theirs.standing])])
            elif ours and not ours.standing and theirs.standing:
                kept.tallies[name] = theirs
        kept.tallies = bounded(kept.tallies, gone.tallies, 3 * _TALLIES)
        counted = {name.partition(" ")[2] for name in kept.tallies}
        kept.groups = {whom: group for whom, group in kept.groups.items() if whom in counted}

    def _stale(self, stated: _Stated, voice: Voice, time: int) -> Collection[tuple[Kind, str]]:
        """Know an old bulletin's figures when they turn up in another event, such as a follow-up.

        One figure from one sort of authority could be another incident's, unless it is pasted.
        """
        if not (watch := self._dossiers.get(WATCH)):
            return ()
        times = range(time, time - _STALE_FOR, -DAY)
        old = [
            key
            for key, figure in stated.items()
            if figure.source
            and any(
                _version(*key, figure.count, figure.source.name[-2:], then) in watch.superseded
                for then in times
            )
        ]
        return old if len(old) > 1 or (voice == Voice.COPY and len(stated) == 1) else ()

    def _supersede(self, heard: _Heard, whom: str) -> None:
        if heard.before and (authorities := heard.tally.old.get(heard.before.count)):
            watch = self._dossiers.setdefault(WATCH, Dossier())
            count, time = heard.before.count, heard.standing.time
            old = [_version(heard.kind, whom, count, name, time) for name in authorities]
            watch.superseded = [*dict.fromkeys(watch.superseded + old)][-_SUPERSEDED:]

    def _claim(self, post: EnrichedPost, figure: Figure, read: Sequence[Figure]) -> Report:
        denied = (f for f in read if f.standing == Standing.DENIED and f.kind == figure.kind)
        return replace(
            self._minutes.report(post, figure.source, (figure.start, figure.end)),
            count=figure.count,
            bound=figure.bound,
            corrects=next((f.count for f in denied if f.group == figure.group), None),
            revises=bool(_REVISES.search(post.text, max(figure.start - 8, 0), figure.end)),
        )

    def _move(self, event: int, dossier: Dossier, whom: str, heard: Sequence[_Heard]) -> None:
        """A figure that did not move is told too, if the same post gives it a new source."""
        heard = sorted(heard, key=lambda each: _ORDER.index(each.kind))
        lead = next(each for each in heard if each.backers)
        first, (group, stake) = lead.standing, dossier.groups.get(whom, ("", None))
        alone = first.number != self._minutes.number and not self._gives(first.number, heard)
        heard = [h for h in heard if h.backers or (_adds_to(first, h.standing) and not alone)]
        counts = tuple(
            Count(
                h.kind,
                group,
                h.standing.count,
                h.before.count if h.before else None,
                h.standing.bound,
            )
            for h in heard
        )
        kind: DevelopmentKind = "confirmation"
        if any(count.changes for count in counts):
            kind = "change"
        elif all(count.before is None for count in counts):
            kind = "figure"
        finding = Finding(
            kind=kind,
            figures=counts,
            stake=stake,
            cited=first.cited if first.rank else None,
            official=first.rank == Rank.OFFICIAL,
        )
        development = self._minutes.add(event, finding, first, lead.backers)
        if stake and any(count.count for count in counts):  # so a mere mention is no news
            thread = dossier.threads.setdefault(f"{1 + finding.official} {stake}", Thread())
            thread.development = thread.development or _TOLD
        for each in heard:  # it spreads with its gravest figure
            self._supersede(each, whom)
            each.tally.development = development if each is heard[0] else 0

    def _gives(self, number: int, heard: Sequence[_Heard]) -> bool:
        """Say whether an earlier post states all of these figures."""
        texts = [passage.text for passage in self._stored.passages([number])]
        stated = {(f.kind, f.count) for text in texts for f in self._figures.read(text)}
        return all((each.kind, each.standing.count) in stated for each in heard)


def _version(kind: Kind, whom: str, count: int, authority: str, replaced: int) -> str:
    return f"{kind} {whom} {count} {authority} {replaced // DAY}"


def _adds_to(report: Report, standing: Report) -> bool:
    return report.rank >= standing.rank and report.authority != standing.authority


def _as_found(report: Report, tally: Tally) -> Report:
    """The missing are found, so an authority's lower count corrects the standing one unsaid."""
    standing = tally.standing
    if standing and report.rank == Rank.OFFICIAL and report.count not in tally.old:
        return replace(report, corrects=standing.count) if report.count < standing.count else report
    return report


def _is_a_part(figure: Figure, text: str, dossier: Dossier) -> bool:
    """Say whether a toll under the standing one counts only those who died somewhere, or a group.

    The post alone cannot tell: 一人当场死亡 is the whole toll of many an accident.
    """
    whole = dossier.tallies.get(f"{figure.kind} ")
    if not (whole and whole.standing and figure.count < whole.standing.count):
        return False
    said = text[max(figure.start - 20, 0) : figure.end]
    groups = (dossier.tallies.get(f"{figure.kind} {w}") for w in dossier.groups if w in said)
    return bool(_SOMEWHERE.search(said, len(said) - 12)) or any(
        tally and tally.standing and tally.standing.count == figure.count for tally in groups
    )


def _stated(figures: Sequence[Figure]) -> _Stated:
    """Give one value for each figure. A post that gives several as often gives none."""
    found: dict[tuple[Kind, str], list[Figure]] = defaultdict(list)
    for figure in figures:
        if figure.standing == Standing.STATED and (figure.group or not figure.part):
            found[figure.kind, group_key(figure.group)].append(figure)
    agreed = [(key, one) for key, own in found.items() if (one := _agreed(own))]
    return dict(agreed[:_FIGURES])


def _agreed(figures: Sequence[Figure]) -> Figure | None:
    if len(figures) == 1:
        return figures[0]
    (count, times), *others = Counter(figure.count for figure in figures).most_common(2)
    if others and times == others[0][1]:
        return None
    own = (figure for figure in figures if figure.count == count)
    return max(own, key=lambda figure: 1 + figure.source.official if figure.source else 0)
