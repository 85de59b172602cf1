"""Follow each event's figures, official statements, stakes and angles, post by post."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from time import gmtime
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from models.concerns.harm import HarmReader
from models.events.angles import (
    ALONE,
    LEAST,
    MARKS,
    OPENING,
    Gist,
    body_words,
    carries,
    stands_alone,
)
from models.events.description import members_of
from models.events.single_pass import Changes, Ending
from models.events.tolls import Rank, Report, Tally
from models.figures.figure import Figure, Kind, Source, Standing, group_key
from models.figures.reader import FigureReader
from models.text.quotes import quotation
from models.voices.voice import Voice
from stream_app.pipeline.records import EnrichedPost
from stream_app.reading.dossier import WATCH, Angle, Dossier, News, Thread
from stream_app.reading.records import Count, DevelopmentKind, Finding
from stream_app.reading.stakes import Stakes
from stream_app.store.readings import ClaimRow, Passage, Readings

_TALLIES, _THREADS, _ANGLES = 16, 24, 24  # that one event follows
_SHARED = 32  # words of an angle
_TOLD = -1  # in place of a development
_SUPERSEDED = 64
_FIGURES = 12  # of one post
_A_POST = 100  # developments, so that an id is the post's number and a place
_QUIET = 30  # posts, up to which one news post is enough for an official statement
_CONFIRMS = re.compile("通报|声明|证实|确认|核实|辟谣|回应|公告|通告|立案|通報|證實|確認|回應")
_AWAITED = re.compile("[期等]待|坐?等|希望|要?求|请|呼吁|尚未|没有")
_SOMEWHERE = re.compile("当场|途中|送医|不治|抢救无效")
_REVISES = re.compile("[升增]至|上升|增加到|[更修订]正|下调")
_SENTENCE = re.compile(r"[^。！!？?\n]+")
_key = lru_cache(256)(group_key)
_ORDER = list(Kind)

_Kept = TypeVar("_Kept")
_Post = tuple[int, int]
"""A post's number and time."""


class _Heard(NamedTuple):
    """A figure that a post agrees with. It has `backers` if it has only now come to stand so."""

    kind: Kind
    tally: Tally
    before: Report | None
    backers: list[Report]

    @property
    def standing(self) -> Report:
        return self.tally.standing or self.backers[0]


@dataclass
class Minutes:
    """What a batch adds to the store. `news` is by the number of the post that brought it out."""

    news: dict[int, list[News]] = field(default_factory=lambda: defaultdict(list))
    echoes: set[tuple[int, int, int]] = field(default_factory=set)
    claims: list[ClaimRow] = field(default_factory=list)


class Clerk:
    """One batch's work on the dossiers. Its results do not depend on where batches are cut."""

    def __init__(
        self,
        figures: FigureReader,
        stakes: Stakes,
        harm: HarmReader,
        dossiers: dict[int, Dossier],
        stored: Readings,
    ) -> None:
        """`dossiers` must have those of every event that the batch touches."""
        self._figures, self._stakes, self._dossiers = figures, stakes, dossiers
        self._harm, self._stored = harm, stored
        self._number = self._place = 0
        self.minutes = Minutes()

    def read(
        self, first: int, posts: Sequence[EnrichedPost], changes: Changes, voices: Sequence[Voice]
    ) -> None:
        endings = changes.ended[::-1]
        assigned = zip(posts, changes.events, voices, changes.copies, strict=True)
        for number, (post, event, voice, copy) in enumerate(assigned, first):
            self._number, self._place = number, 0
            if event and voice != Voice.PROMOTION:
                self._take(post, event, voice, copy)
            while endings and endings[-1].sequence <= number:
                self._end(endings.pop())
        while endings:  # a user's merge comes with no post
            self._number = endings[-1].sequence
            self._place = self._stored.found_at(self._number)
            self._end(endings.pop())

    def _take(self, post: EnrichedPost, event: int, voice: Voice, copy: bool) -> None:
        """Only an exact `copy` adds nothing: a bulletin is often sent again with one change."""
        dossier = self._dossier(event)
        stated = self._count(post, event, dossier, voice, copy)
        self._mention(post, event, dossier)
        if not any(f.source and f.source.official for f in stated) and _CONFIRMS.search(post.text):
            self._confirm(post, event, dossier, voice)
        if event != self._number:
            self._listen(post, event, dossier, copy)
        if event != self._number or dossier.tallies or dossier.threads:
            self._dossiers[event] = dossier

    def _dossier(self, event: int) -> Dossier:
        return self._dossiers.get(event) or Dossier([event])

    def _count(
        self, post: EnrichedPost, event: int, dossier: Dossier, voice: Voice, copy: bool
    ) -> list[Figure]:
        """Hear a post's figures. Those of one group make one development, if any of them moves."""
        read = self._figures.read(post.text, year=gmtime(post.created_at // 1000).tm_year)
        if not read:
            return []
        stated, groups = _stated(read), defaultdict[str, list[_Heard]](list)
        stale = self._is_stale(stated, voice)
        for place, ((kind, whom), figure) in enumerate(stated.items()):
            if not whom and _is_a_part(figure, post.text, dossier):
                continue
            report = replace(self._claim(post, figure, read), copy=copy)
            self.minutes.claims.append(ClaimRow.of(event, place, kind, whom, report))
            name, stake = f"{kind} {whom}", self._stakes.counted_by(figure, post.text)
            full = len(dossier.tallies) >= (2 * _TALLIES if stake else _TALLIES)
            if stale or (full and whom and name not in dossier.tallies):
                continue
            if whom and not dossier.groups.get(whom, ("", None))[1]:
                dossier.groups[whom] = stake or figure.group, stake
            tally = dossier.tallies.setdefault(name, Tally())
            before, wary = tally.standing, dossier.harmless or bool(whom and not stake)
            backers = tally.hear(report, wary)
            if tally.standing and tally.standing.count == figure.count:
                groups[whom].append(_Heard(kind, tally, before, backers))
        for whom, heard in groups.items():
            if any(each.backers for each in heard):
                self._move(event, dossier, whom, heard)
            else:
                for each in heard:
                    self._echo(each.tally.development, [(self._number, post.created_at)])
        return [*stated.values()]

    def _is_stale(self, stated: dict[tuple[Kind, str], Figure], voice: Voice) -> bool:
        """Know an old bulletin when it turns up in another event, such as a story's follow-up.

        One figure from one sort of authority could be another incident's, unless it is pasted.
        """
        watch = self._dossiers.get(WATCH)
        if not watch or (len(stated) < 2 and voice != Voice.COPY):
            return False
        return all(
            figure.source and f"{kind} {figure.count} {figure.source.name[-2:]}" in watch.superseded
            for (kind, _), figure in stated.items()
        )

    def _supersede(self, heard: _Heard) -> None:
        if heard.before and (authorities := heard.tally.old.get(heard.before.count)):
            watch = self._dossiers.setdefault(WATCH, Dossier())
            old = [f"{heard.kind} {heard.before.count} {name}" for name in authorities]
            watch.superseded = [*dict.fromkeys(watch.superseded + old)][-_SUPERSEDED:]

    def _claim(self, post: EnrichedPost, figure: Figure, read: Sequence[Figure]) -> Report:
        denied = (f for f in read if f.standing == Standing.DENIED and f.kind == figure.kind)
        return replace(
            self._report(post, figure.source, (figure.start, figure.end)),
            count=figure.count,
            bound=figure.bound,
            corrects=next((f.count for f in denied if f.group == figure.group), None),
            revises=bool(_REVISES.search(post.text, max(figure.start - 8, 0), figure.end)),
        )

    def _move(self, event: int, dossier: Dossier, whom: str, heard: Sequence[_Heard]) -> None:
        """A figure that did not move is told too, where the same post gives it as well."""
        heard = sorted(heard, key=lambda each: _ORDER.index(each.kind))
        lead = next(each for each in heard if each.backers)
        first, (group, stake) = lead.standing, dossier.groups.get(whom, ("", None))
        alone = first.number != self._number and not self._gives(first.number, heard)
        heard = [h for h in heard if h.backers or (h.standing.rank <= first.rank and not alone)]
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
        if any(count.before not in (None, count.count) for count in counts):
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
        development = self._add(event, finding, first, lead.backers)
        if stake and any(count.count for count in counts):  # so a mere mention is no news
            thread = dossier.threads.setdefault(f"{1 + finding.official} {stake}", Thread())
            thread.development = thread.development or _TOLD
        for each in heard:  # it spreads with its gravest figure
            self._supersede(each)
            each.tally.development = development if each is heard[0] else 0

    def _gives(self, number: int, heard: Sequence[_Heard]) -> bool:
        """Say whether an earlier post states all of these figures."""
        texts = [passage.text for passage in self._stored.passages([number])]
        stated = {(f.kind, f.count) for text in texts for f in self._figures.read(text)}
        return all((each.kind, each.standing.count) in stated for each in heard)

    def _mention(self, post: EnrichedPost, event: int, dossier: Dossier) -> None:
        """A stake is news thrice at most: named, said to be harmed, and that officially."""
        for stake, span, harmed in self._stakes.mentions(post.text):
            source = self._figures.source(_sentence(post.text, *span)) if harmed else None
            report = self._report(post, source, span)
            level = harmed + (report.rank == Rank.OFFICIAL)
            thread = dossier.threads.setdefault(f"{level} {stake}", Thread())
            higher = (dossier.threads.get(f"{step} {stake}") for step in range(level + 1, 3))
            if thread.development:
                self._echo(thread.development, [(report.number, report.time)])
            elif any(other and other.development for other in higher):
                continue
            elif len(_backed(thread, report)) > dossier.harmless:
                first = thread.reports[0]
                finding = Finding(
                    kind="stake", stake=stake, harmed=harmed, cited=first.cited, official=level == 2
                )
                thread.development = self._add(event, finding, first, thread.reports)
                thread.reports = []

    def _confirm(self, post: EnrichedPost, event: int, dossier: Dossier, voice: Voice) -> None:
        """Each sort of authority makes one entry. Posts name one body in many ways."""
        if len(dossier.opening) < 3:  # then the statement is the event, and nothing new in it
            return
        source = self._figures.source(post.text)
        if not source or not source.official:
            return
        start = post.text.find(source.name)
        end, name = start + len(source.name), f"by {source.name[-2:]}"
        awaited = _AWAITED.search(post.text, max(start - 6, 0), end)
        if start < 0 or awaited or not _CONFIRMS.search(post.text, end - 2, end + 16):
            return
        if any(source.name[-2:] in tally.authorities for tally in dossier.tallies.values()):
            return
        if name not in dossier.threads and len(dossier.threads) >= _THREADS:
            return
        thread = dossier.threads.setdefault(name, Thread())
        if thread.development:
            self._echo(thread.development, [(self._number, post.created_at)])
            return
        report = self._report(post, source, (start, end))
        alone = voice == Voice.NEWS and dossier.vocabulary.posts < _QUIET
        if len(_backed(thread, report)) > 1 or alone:
            finding = Finding(kind="confirmation", cited=thread.reports[0].cited, official=True)
            thread.development = self._add(event, finding, thread.reports[0], thread.reports)
            thread.reports = []

    def _listen(self, post: EnrichedPost, event: int, dossier: Dossier, copy: bool) -> None:
        if len(dossier.opening) < OPENING:
            dossier.opening += [self._number] * (not copy)
            self._open(dossier)
            if not dossier.angles:
                return
        if copy and not dossier.angles:
            return
        words = body_words(post.words, post.hashtags)
        held = {*words}
        for angle in [a for a in dossier.angles if not held.isdisjoint(a.marks)]:
            if carries(held, angle.marks):
                self._echo(angle.development, [(self._number, post.created_at)])
                dossier.angles = [*(a for a in dossier.angles if a is not angle), angle]
        if not copy and dossier.vocabulary.posts and dossier.opening[-1] != self._number:
            seen: set[int] = set()
            for word, numbers in dossier.vocabulary.hear(words, self._number):
                known = any(word in angle.shared for angle in dossier.angles)
                if not known and 2 * len(seen.intersection(numbers)) <= len(numbers):
                    seen.update(numbers)
                    self._angle(event, dossier, self._stored.passages(numbers), counted=True)

    def _open(self, dossier: Dossier) -> None:
        """Learn an event's words once it has enough posts. Most events never do."""
        if len(dossier.opening) >= OPENING and not dossier.vocabulary.posts:
            opening = self._stored.passages(dossier.opening)
            for passage in opening:
                dossier.vocabulary.hear(body_words(passage.words, passage.hashtags), passage.number)
            dossier.vocabulary.posts, dossier.gist = OPENING, _gist(opening)
            dossier.harmless = sum(bool(self._harm.read(post.text)) for post in opening) < 3

    def _angle(self, event: int, dossier: Dossier, posts: Sequence[Passage], counted: bool) -> None:
        """Make an entry of what these posts share, unless it is known or too few people say it."""
        read = [body_words(post.words, post.hashtags) for post in posts]
        shared = dossier.vocabulary.marks(read, counted)
        said = dict.fromkeys(word for words in read for word in words)
        marks = tuple(word for word in said if word in shared[:MARKS])
        bearers = [post for post, words in zip(posts, read, strict=True) if carries(words, marks)]
        authors, alone = {post.author or post.number for post in bearers}, len(marks) == 1
        if not marks or len(authors) < (ALONE if alone else LEAST) - 1:
            return
        gist = _gist(bearers)
        if (alone and not stands_alone(marks[0])) or not gist.departs(dossier.gist):
            return
        first = min(bearers, key=lambda post: (post.created_at, post.number))
        for angle in dossier.angles:
            if (
                angle.first == first.number
                or len({*shared} & {*angle.shared}) >= min(2, len(shared), len(angle.shared))
                or gist.repeats(angle.gist, dossier.gist)
            ):
                angle.shared = tuple(dict.fromkeys(angle.shared + shared))[:_SHARED]
                return
        quote = quotation(first.text, marks)
        start = first.text.find(quote)
        report = Report(0, first.number, first.created_at, span=(start, start + len(quote)))
        development = self._add(event, Finding(kind="angle", words=marks), report, [])
        self._echo(development, [(post.number, post.created_at) for post in bearers])
        angle = Angle(development, marks, shared, first.number, gist)
        dossier.angles = [*dossier.angles[1 - _ANGLES :], angle]

    def _end(self, ending: Ending) -> None:
        """An event that merges away brings its developments along, and may itself be one."""
        gone = self._dossiers.pop(ending.id, None) or Dossier([ending.id])
        if not ending.into:
            return
        kept = self._dossiers[ending.into] = self._dossier(ending.into)
        if kept.vocabulary.posts and len(gone.opening) >= LEAST:
            self._angle(ending.into, kept, self._stored.passages(gone.opening), counted=False)
        if gone.vocabulary.posts > kept.vocabulary.posts:
            kept.vocabulary, gone.vocabulary = gone.vocabulary, kept.vocabulary
            kept.harmless, kept.gist = gone.harmless, gone.gist
        kept.vocabulary.absorb(gone.vocabulary)
        kept.opening = (kept.opening + gone.opening)[:OPENING]
        self._open(kept)
        kept.angles = (gone.angles + kept.angles)[-_ANGLES:]
        kept.threads = _bounded(kept.threads, gone.threads, 2 * _THREADS)
        kept.groups = gone.groups | kept.groups
        for name, theirs in gone.tallies.items():
            ours = kept.tallies.get(name)
            if ours and theirs.standing and ours.yields_to(theirs):
                before, (kind, _, whom) = ours.standing, name.partition(" ")
                ours.stand(theirs.standing)
                self._move(
                    ending.into, kept, whom, [_Heard(Kind(kind), ours, before, [theirs.standing])]
                )
            elif ours and not ours.standing and theirs.standing:
                kept.tallies[name] = theirs
        kept.tallies = _bounded(kept.tallies, gone.tallies, 3 * _TALLIES)
        counted = {name.partition(" ")[2] for name in kept.tallies}
        kept.groups = {whom: group for whom, group in kept.groups.items() if whom in counted}

    def _report(self, post: EnrichedPost, source: Source | None, span: tuple[int, int]) -> Report:
        rank, cited = (Rank(1 + source.official), source.name) if source else (Rank.NOBODY, None)
        return Report(0, self._number, post.created_at, post.author, rank, cited, span)

    def _add(self, event: int, finding: Finding, first: Report, bearers: Sequence[Report]) -> int:
        if self._place >= _A_POST:
            return 0
        number, self._place = self._number * _A_POST + self._place, self._place + 1
        news = News(number, event, self._number, first.number, first.time, *first.span, finding)
        self.minutes.news[self._number].append(news)
        self._echo(number, [(report.number, report.time) for report in bearers])
        return number

    def _echo(self, development: int, posts: Sequence[_Post]) -> None:
        self.minutes.echoes.update((development, *post) for post in posts if development > 0)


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


def _gist(posts: Sequence[Passage]) -> Gist:
    return Gist.of([member.vector for member in members_of(posts)] if posts else [])


def _backed(thread: Thread, report: Report) -> list[Report]:
    """Add a report, unless its author has one there."""
    if not any(other.author and other.author == report.author for other in thread.reports):
        thread.reports.append(report)
    return thread.reports


def _sentence(text: str, start: int, end: int) -> str:
    around = _SENTENCE.finditer(text, max(start - 100, 0), end + 100)
    return next((found[0] for found in around if found.end() > start), "")


def _stated(figures: Sequence[Figure]) -> dict[tuple[Kind, str], Figure]:
    """Give one value for each figure. A post that gives several, as a round-up does, gives none."""
    found: dict[tuple[Kind, str], list[Figure]] = defaultdict(list)
    for figure in figures:
        if figure.standing == Standing.STATED and (figure.group or not figure.part):
            found[figure.kind, figure.group and _key(figure.group)].append(figure)
    return dict([*_agreed(found)][:_FIGURES])


def _agreed(
    found: dict[tuple[Kind, str], list[Figure]],
) -> Iterator[tuple[tuple[Kind, str], Figure]]:
    for key, figures in found.items():
        (count, times), *others = Counter(figure.count for figure in figures).most_common(2)
        if not others or times > others[0][1]:
            own = (figure for figure in figures if figure.count == count)
            yield key, max(own, key=lambda f: 1 + f.source.official if f.source else 0)


def _bounded(ours: dict[str, _Kept], theirs: dict[str, _Kept], most: int) -> dict[str, _Kept]:
    new = [(name, value) for name, value in theirs.items() if name not in ours]
    return ours | dict(new[: max(most - len(ours), 0)])
