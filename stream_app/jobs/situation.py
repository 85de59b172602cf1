"""What a summary says of alerts and of the news inside events, as of its job's cut-off."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from models.events.tolls import is_rounding
from models.figures.figure import Kind, Standing, group_key
from models.figures.reader import FigureReader
from stream_app.alerts.record import Alert
from stream_app.delivery.channel import SEVERITIES, Severity
from stream_app.jobs.summary import AlertState, StaleTag
from stream_app.pipeline.windows import Calendar, Period
from stream_app.reading.chronicle import Chronicle
from stream_app.reading.records import LIVES, Claim, Development, Toll
from stream_app.store.as_of import CitedPost

_FACTS, _ANGLES = 6, 3
_LEAST_ANGLE, _LEAST_CONFLICT = 5, 2  # posts
_LIKED = 1000  # likes, for one post's claim to be worth a line
_CONFLICTS = 2
_GROUP_SHARE = 0.1  # of the posts that give the most repeated figure
_RISE = 3
_CURRENT = timedelta(days=7)  # an older figure is left to the event's own page


class Standby(NamedTuple):
    """An alert that was open above info in a period."""

    alert: Alert
    severity: Severity
    state: AlertState


def standing_alerts(alerts: Sequence[Alert], period: Period, cutoff: int) -> list[Standby]:
    """Give them from the gravest, and among equals the unresolved first."""
    found = []
    for whole in alerts:
        closing = whole.rule == "sensitive-focus"  # it is dated to the end of the window it judges
        alert = whole.as_of(cutoff, period.end + closing)
        earlier = [update for update in alert.history if update.at < period.start + closing]
        carried = [update for update in earlier[-1:] if update.status != "resolved"]
        steps = carried + list(alert.history[len(earlier) :])
        severity = SEVERITIES[max((SEVERITIES.index(step.severity) for step in steps), default=0)]
        if severity != "info":
            state: AlertState = "continuing" if carried else "new"
            found.append(Standby(alert, severity, "resolved" if alert.resolved_at else state))
    return sorted(found, key=lambda s: (-SEVERITIES.index(s.severity), s.state == "resolved"))


class Digest:
    """Chooses, of all that events' timelines hold, what is worth a line in one period."""

    def __init__(self, chronicle: Chronicle, period: Period, earlier: Period, calendar: Calendar):
        self._chronicle, self._period, self._earlier = chronicle, period, earlier
        self._start = calendar.local(period.start)

    def read(self, roots: Sequence[int]) -> tuple[tuple[Development, ...], tuple[Toll, ...]]:
        """Take one story's events. The one with the longest record has the facts.

        The others often repeat them, late.
        """
        roots = (
            sorted(roots, key=lambda root: -self._chronicle.claimed(root)) if roots[1:] else roots
        )
        lead, *others = (
            self._chronicle.developments(r, self._period, self._earlier) for r in roots
        )
        tolls, own = self._chronicle.figures(roots[0], self._period), [*lead]
        for root, timeline in zip(roots[1:], others, strict=True):
            known = {(toll.kind, group_key(toll.group)) for toll in tolls if toll.latest.count}
            added = [
                each
                for each in timeline
                if any((c.kind, group_key(c.group)) not in known and c.count for c in each.figures)
            ]
            for toll in self._chronicle.figures(root, self._period) if added else ():
                tolls += [toll] * ((toll.kind, group_key(toll.group)) not in known)
            own += added
        own = [each for each in own if each.kind != "angle"]
        tolls = _notable([toll for toll in tolls if toll.latest.since >= self._start - _CURRENT])
        facts = self._facts(own, tolls)
        angles = self._angles([*lead, *(each for timeline in others for each in timeline)], own)
        return (*facts, *angles), _with_notable_conflicts(tolls)

    def _facts(self, timeline: Sequence[Development], tolls: Sequence[Toll]) -> list[Development]:
        """Keep each figure's last step, told from where the figure stood before."""
        new = [each for each in timeline if each.first_seen >= self._start]
        standing = {(toll.kind, group_key(toll.group)): toll for toll in tolls}
        kept: list[Development] = []
        for each in new:
            counts = []
            for count in each.figures:
                toll = standing.get((count.kind, group_key(count.group)))
                if toll and (toll.latest.count, toll.latest.since) == (
                    count.count,
                    each.first_seen,
                ):
                    counts.append(replace(count, before=self._before(toll, count.before, tolls)))
            if counts:
                moved = any(count.changes for count in counts)
                kind = "change" if moved else "figure" if each.kind == "change" else each.kind
                kept.append(replace(each, kind=kind, figures=tuple(counts)))
            elif not each.figures and not _is_told(each, [*kept, *new], standing.values()):
                kept.append(each)
        ranked = sorted(kept, key=lambda each: (not each.stake, _is_aside(each), -each.posts))
        return sorted(ranked[:_FACTS], key=lambda each: each.first_seen)

    def _before(self, toll: Toll, last: int | None, tolls: Sequence[Toll]) -> int | None:
        """Go back to the period's start, unless the figure has come back to what it then was."""
        if toll.latest.count == last or not toll.earlier:
            return None
        then = [claim for claim in toll.earlier if claim.since < self._start][-1:]
        if toll.kind in LIVES or not _is_grave(tolls):
            then = then or [claim for claim in toll.earlier if _has_stood(claim, toll.latest)][:1]
        return None if not then else last if then[0].count == toll.latest.count else then[0].count

    def _angles(
        self, timeline: Sequence[Development], facts: Sequence[Development]
    ) -> list[Development]:
        """Keep those that are new or have grown, and that no fact or larger angle already tells."""
        quoted = {each.quote.text for each in facts if each.quote}
        firsts, words, kept = {each.first_seen for each in facts}, set[str](), []
        for each in sorted(timeline, key=lambda each: -each.posts):
            grown = each.posts >= max(_LEAST_ANGLE, _RISE * (each.before or 0))
            retold = any(sum(word in text for word in each.words) > 1 for text in quoted)
            if each.kind == "angle" and grown and not retold and each.first_seen not in firsts:
                kept += [each] * words.isdisjoint(each.words)
                words.update(each.words)
        return sorted(kept[:_ANGLES], key=lambda each: each.first_seen)


def stale_tag(posts: Sequence[CitedPost], tolls: Sequence[Toll]) -> StaleTag | None:
    """Give the commonest hashtag of these posts that has a toll, if that toll has been replaced."""
    if not (changed := {toll.kind: toll for toll in tolls if toll.earlier and not toll.group}):
        return None
    tags = Counter(tag for post in posts for tag in post.hashtags.split("#") if tag)
    for tag, times in tags.most_common():
        figures = _reader().read(tag) if times > 1 else ()
        for figure in figures:
            toll = (
                None
                if figure.part or figure.standing != Standing.STATED
                else changed.get(figure.kind)
            )
            if toll and not is_rounding(figure.bound, figure.count, toll.latest.count):
                old = any(
                    claim.count == figure.count != toll.latest.count for claim in toll.earlier
                )
                return StaleTag(tag, figure.kind, figure.count) if old else None
    return None


@cache
def _reader() -> FigureReader:
    return FigureReader()


def _notable(tolls: Sequence[Toll]) -> list[Toll]:
    """A group that few posts count is left to the event's own page, unless it is a stake.

    So is word that nobody is hurt, if it cites nobody, or once somebody is.
    """
    tolls = [toll for toll in tolls if toll.latest.count or toll.latest.cited]
    if any(toll.latest.count for toll in tolls if toll.kind != Kind.EVACUATED):
        tolls = [toll for toll in tolls if toll.latest.count or toll.stake]
    posts = [sum(claim.posts for claim in (toll.latest, *toll.earlier)) for toll in tolls]
    least, whole = _GROUP_SHARE * max(posts, default=0), [t for t in tolls if not t.group]
    everyone = {(toll.kind, toll.latest.count) for toll in whole}
    return [
        toll
        for toll, own in zip(tolls, posts, strict=True)
        if toll in whole
        or toll.stake
        or (own >= least and (toll.kind, toll.latest.count) not in everyone)
    ]


def _with_notable_conflicts(tolls: Sequence[Toll]) -> tuple[Toll, ...]:
    """Where people have died or are missing, only claims about them are worth the room."""
    grave, kept = _is_grave(tolls), []
    for toll in tolls:
        claims = toll.conflicts if toll.kind in LIVES or not grave else ()
        loud = [*filter(_is_loud, claims)]
        kept.append(replace(toll, conflicts=tuple(loud[:_CONFLICTS])))
    return tuple(kept)


def _is_loud(claim: Claim) -> bool:
    """One post that cites an authority may be the first word of a revision."""
    official = claim.official and claim.count > 0
    return official or claim.posts >= _LEAST_CONFLICT or (claim.most_likes or 0) >= _LIKED


def _is_grave(tolls: Sequence[Toll]) -> bool:
    return any(toll.kind in LIVES and toll.latest.count for toll in tolls)


def _has_stood(claim: Claim, latest: Claim) -> bool:
    """Say whether a value was more than an early guess that a better source put right."""
    lesser = (claim.official, bool(claim.cited)) < (latest.official, bool(latest.cited))
    return (1 if lesser else 10) * claim.posts >= latest.posts


def _is_told(entry: Development, others: Sequence[Development], tolls: Iterable[Toll]) -> bool:
    """Say whether a stake's mention adds nothing to a figure, or to a graver mention."""
    if not entry.stake:
        return False
    level = entry.harmed + entry.official
    return any(toll.stake == entry.stake for toll in tolls) or any(
        other.stake == entry.stake and (other.harmed + other.official, other.id) > (level, entry.id)
        for other in others
    )


def _is_aside(entry: Development) -> bool:
    return not entry.figures or bool(entry.figures[0].group)
