"""Follow what each event's posts say of stakes, and the official statements that they cite."""

import re

from models.events.tolls import Rank, Report
from models.figures.reader import FigureReader
from models.voices.voice import Voice
from stream_app.pipeline.records import EnrichedPost
from stream_app.reading.dossier import Dossier, Thread, bounded
from stream_app.reading.minutes import Minutes
from stream_app.reading.records import Finding
from stream_app.reading.stakes import Stakes

_THREADS = 24  # that one event follows
_QUIET = 30  # posts, up to which one news post is enough for an official statement
_CONFIRMS = re.compile("通报|声明|证实|确认|核实|辟谣|回应|公告|通告|立案|通報|證實|確認|回應")
_AWAITED = re.compile("[期等]待|坐?等|希望|要?求|请|呼吁|尚未|没有")
_DEFERRED = re.compile(r"\w{0,6}为准")
_SENTENCE = re.compile(r"[^。！!？?\n]+")


class StatementClerk:
    def __init__(self, figures: FigureReader, stakes: Stakes, minutes: Minutes) -> None:
        self._figures, self._stakes, self._minutes = figures, stakes, minutes

    def mention(self, post: EnrichedPost, event: int, dossier: Dossier) -> None:
        """A stake is news thrice at most: named, said to be harmed, and that officially."""
        for stake, span, harmed in self._stakes.mentions(post.text):
            source = self._figures.source(_sentence(post.text, *span)) if harmed else None
            report = self._minutes.report(post, source, span)
            level = harmed + (report.rank == Rank.OFFICIAL)
            thread = dossier.threads.setdefault(f"{level} {stake}", Thread())
            higher = (dossier.threads.get(f"{step} {stake}") for step in range(level + 1, 3))
            if thread.development:
                self._minutes.echo(thread.development, post)
            elif any(other and other.development for other in higher):
                continue
            elif len(_backed(thread, report)) > dossier.harmless:
                first = thread.reports[0]
                finding = Finding(
                    kind="stake", stake=stake, harmed=harmed, cited=first.cited, official=level == 2
                )
                thread.development = self._minutes.add(event, finding, first, thread.reports)
                thread.reports = []

    def confirm(self, post: EnrichedPost, event: int, dossier: Dossier, voice: Voice) -> None:
        """Each sort of authority makes one entry. Posts name one body in many ways."""
        # Before an event has three posts, the statement is the event and nothing new in it.
        if len(dossier.opening) < 3 or not _CONFIRMS.search(post.text):
            return
        source = self._figures.source(post.text)
        if not source or not source.official:
            return
        start = post.text.find(source.name)
        end, name = start + len(source.name), f"by {source.name[-2:]}"
        if start < 0 or not _has_spoken(post.text, start, end):
            return
        if any(source.name[-2:] in tally.authorities for tally in dossier.tallies.values()):
            return
        if name not in dossier.threads and len(dossier.threads) >= _THREADS:
            return
        thread = dossier.threads.setdefault(name, Thread())
        if thread.development:
            self._minutes.echo(thread.development, post)
            return
        report = self._minutes.report(post, source, (start, end))
        alone = voice == Voice.NEWS and dossier.vocabulary.posts < _QUIET
        if len(_backed(thread, report)) > 1 or alone:
            finding = Finding(kind="confirmation", cited=thread.reports[0].cited, official=True)
            thread.development = self._minutes.add(
                event, finding, thread.reports[0], thread.reports
            )
            thread.reports = []

    def absorb(self, kept: Dossier, gone: Dossier) -> None:
        kept.threads = bounded(kept.threads, gone.threads, 2 * _THREADS)


def _has_spoken(text: str, start: int, end: int) -> bool:
    """Say whether the body at `start:end` has made a statement, and is not merely asked for one."""
    if _AWAITED.search(text, max(start - 6, 0), end) or _DEFERRED.match(text, end):
        return False
    reach = 8 if text.endswith("官方", start, end) else 16  # it is an adjective too: 官方解说
    return bool(_CONFIRMS.search(text, end - 2, end + reach))


def _backed(thread: Thread, report: Report) -> list[Report]:
    """Add a report, unless its author has one there."""
    if not any(other.author and other.author == report.author for other in thread.reports):
        thread.reports.append(report)
    return thread.reports


def _sentence(text: str, start: int, end: int) -> str:
    around = _SENTENCE.finditer(text, max(start - 100, 0), end + 100)
    return next((found[0] for found in around if found.end() > start), "")
