"""A summary as a page of English or Chinese text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stream_app.jobs.phrases import Phrases, phrases
from stream_app.jobs.summary import THIN, Subject, Summary, Volume
from stream_app.reading.records import Development, Quote
from stream_app.reading.wording import conflict_text, development_text, tolls_text
from stream_app.review.wording import kind_name, reason
from stream_app.wording.printable import printable


def briefing(summary: Summary, language: str) -> str:
    return "\n".join(map(printable, _page(summary, language).lines()))


def news(summary: Summary, subject: Subject, language: str) -> list[str]:
    """Give what is new in one of a summary's events or alerts, a sentence a line."""
    return [*_page(summary, language).news(subject, 0)]


def _page(summary: Summary, language: str) -> _Page:
    return _Page(summary, phrases(language), "zh" if language == "zh" else "en")


def term(name: str, language: str) -> str:
    """Give a heading, a stage or a built-in focus in words. Any other name stands as it is."""
    return phrases(language).terms.get(name, name)


@dataclass(frozen=True)
class _Page:
    summary: Summary
    words: Phrases
    language: str

    def lines(self) -> Iterator[str]:
        summary, words = self.summary, self.words
        yield self._heading()
        for alert in summary.alerts or ():
            yield from self._alert(alert)
        if not summary.volume.posts:
            yield words.empty
            return
        if summary.alerts is not None:
            pointer = words.pointer.format(len(summary.review)) if summary.review else ""
            yield "" if summary.alerts else words.calm + pointer
        if summary.volume.spoken < THIN:
            yield words.thin
        elif leaders := [*summary.foci[:1], *summary.events[:1]]:
            lead = max(leaders, key=lambda subject: subject.posts - subject.copies)
            if (lead.event_id or lead.id) not in {alert.event_id for alert in summary.alerts or ()}:
                yield words.lead.format(self._counts(lead))
        yield from self._volume(summary.volume, summary.before)
        if summary.untimed:
            yield words.untimed.format(summary.untimed)
        yield from self._quotes(summary.quotes, 1)
        yield from self._section("foci", summary.foci)
        yield from self._section("events", summary.events)
        if summary.new or summary.rising or summary.fading:
            yield ""
        for term in ("new", "rising", "fading"):
            if subjects := getattr(summary, term):
                yield self._listed(term, subjects)
        yield from self._sensitive()
        yield from self._review()
        if promotion := summary.volume.promotion:
            runs = self._items(summary.folded, False)
            yield from ("", words.folded.format(promotion) + (runs and f" — {runs}") + words.stop)

    def _alert(self, alert: Subject) -> Iterator[str]:
        words, terms = self.words, self.words.terms
        grade = terms[alert.severity or "warning"], terms[f"alert-{alert.state}"]
        if alert.notice:
            yield f"{words.alert.format(*grade, alert.notice[self.language])} [{alert.id}]"
            return
        parts = [words.alert.format(*grade, alert.title)]
        parts += [words.began.format(alert.first_seen)] if alert.first_seen else []
        parts.append(words.share.format(alert) + self._before(alert.before))
        yield f"{words.comma.join(parts)}{words.stop} [{alert.id}]"
        yield from self.news(alert, 2)
        if own := [quote for quote in alert.quotes if quote.voice in ("own", None)]:
            yield "  " + words.change.format(terms["own"]).rstrip()
        yield from self._quotes(own or alert.quotes, 4 if own else 2)

    def news(self, subject: Subject, indent: int) -> Iterator[str]:
        """Give what is new in an event, the figures that stand, and the claims against them."""
        words, language, lines = self.words, self.language, []
        facts = [entry for entry in subject.developments if entry.kind != "angle"]
        for entry in facts:
            term = "changed" if entry.kind == "change" else "stake" if entry.stake else "new"
            line = words.entry.format(
                words.terms[term], entry.first_seen, development_text(entry, language)
            )
            lines.append(
                line + words.spread.format(entry.posts) + words.stop + self._stale(subject, entry)
            )
        told = {(count.kind, count.group) for entry in facts for count in entry.figures}
        standing = [toll for toll in subject.figures if (toll.kind, toll.group) not in told]
        conflicts = [
            conflict_text(toll, claim, language, dated=False)
            for toll in subject.figures
            for claim in toll.conflicts
        ]
        for term, items in (("figures", tolls_text(standing, language)), ("conflict", conflicts)):
            if items:
                lines.append(f"{words.terms[term]} — {words.semicolon.join(items)}{words.stop}")
        lines += [self._angle(entry) for entry in subject.developments if entry.kind == "angle"]
        return (" " * indent + line for line in lines)

    def _angle(self, entry: Development) -> str:
        """Its words are no sentence, so its first post speaks for it."""
        words, marks = self.words, development_text(entry, self.language)
        if entry.first_seen >= self.summary.start:
            line = words.entry.format(words.terms["new"], entry.first_seen, marks)
            line += words.spread.format(entry.posts)
        else:
            line = words.change.format(words.terms["rising"]) + words.change.format(marks)
            line += f"{entry.posts:,}{self._before(entry.before)}"
        return line + words.stop + (f" “{entry.quote.text}”" if entry.quote else "")

    def _stale(self, subject: Subject, entry: Development) -> str:
        tag = subject.stale_tag
        if tag and any((count.kind, count.group) == (tag.kind, "") for count in entry.figures):
            return self.words.stale.format(tag.count)
        return ""

    def _review(self) -> Iterator[str]:
        words, language = self.words, self.language
        if self.summary.review:
            yield from ("", words.terms["review"])
        for item in self.summary.review:
            kind = words.change.format(kind_name(item.kind, language))
            yield f"- {kind}{reason(item, language)} [{item.id}]"
            yield from self._quotes(item.quotes[:1], 2)

    def _heading(self) -> str:
        summary, words = self.summary, self.words
        until = f"{summary.end:%H:%M}".replace("00:00", "24:00")
        parts = [
            summary.watch,
            (words.day if summary.kind == "day" else words.window).format(summary, until),
        ]
        if summary.partial and summary.latest:
            parts.append(words.partial.format(summary.latest))
        return " · ".join(parts + [words.revised] * summary.revised)

    def _volume(self, now: Volume, before: Volume | None) -> Iterator[str]:
        words = self.words
        copies = words.copies.format(now.copies) if now.copies else ""
        yield (
            words.volume.format(now.posts)
            + self._before(before.posts if before else None)
            + copies
            + words.stop
        )
        if now.has_voices:
            yield words.voices.format(now) + words.stop
        form = words.opinion if now.has_voices else words.sentiment
        before = before.opinion if before and before.has_voices == now.has_voices else None
        if (now := now.opinion).scored >= THIN:
            shares = (count / now.scored for count in (now.negative, now.neutral, now.positive))
            earlier = ""
            if before and before.scored >= THIN:
                earlier = words.before.format(words.negative.format(before.negative_share))
            yield form.format(*shares) + earlier + words.stop

    def _section(self, term: str, subjects: Sequence[Subject]) -> Iterator[str]:
        if subjects:
            yield from ("", self.words.terms[term])
        # An event that is most of a focus or an alert has been quoted there.
        quoted = {focus.event_id for focus in (*self.summary.foci, *(self.summary.alerts or ()))}
        for number, subject in enumerate(subjects, 1):
            yield f"{number}. {self._counts(subject)} [{subject.id}]"
            if len(subject.topics) > 1:
                yield "   " + self._listed("topics", subject.topics)
            yield from self.news(subject, 3)
            if subject.id not in quoted:
                yield from self._quotes(subject.quotes, 3)

    def _sensitive(self) -> Iterator[str]:
        words, found = self.words, [focus for focus in self.summary.sensitive if focus.posts]
        yield ""
        heading = words.terms["sensitive"]
        yield heading if found else words.change.format(heading) + words.none + words.stop
        for focus in self.summary.sensitive if found else ():
            name = words.change.format(words.terms.get(focus.id, focus.id))
            yield f"- {name}{focus.posts:,}{self._before(focus.before)}"
            yield from self._quotes(focus.quotes, 2)

    def _counts(self, subject: Subject) -> str:
        words = self.words
        parts = [words.counts.format(subject) + self._before(subject.before)]
        if 4 * subject.copies >= subject.posts:
            parts.append(words.copied.format(subject.copies))
        share = (
            subject.own_negative_share if self.summary.volume.has_voices else subject.negative_share
        )
        if share is not None and subject.posts >= THIN:
            parts.append(words.negative.format(share))
        if subject.first_seen and subject.stage:
            stage = self._against_stage(subject) or subject.stage
            parts += [words.terms[stage], words.first_seen.format(subject.first_seen)]
        return words.comma.join(parts) + words.stop

    def _against_stage(self, subject: Subject) -> str | None:
        """Give a milder term where the period runs against the stage, which judges a whole life."""
        if subject.before is None:
            return None
        if subject.stage == "decline":
            return "past-peak" if subject.posts >= subject.before else None
        fell = 3 * subject.posts < 2 * subject.before
        return "slowing" if fell and not self.summary.partial else None

    def _listed(self, term: str, subjects: Sequence[Subject]) -> str:
        return f"{self.words.terms[term]} — {self._items(subjects, term != 'new')}{self.words.stop}"

    def _items(self, subjects: Sequence[Subject], compared: bool) -> str:
        return self.words.semicolon.join(
            f"{self.words.change.format(subject.title)}{subject.posts:,}"
            + self._before(subject.before if compared else None)
            for subject in subjects
        )

    def _before(self, posts: int | None) -> str:
        return "" if posts is None else self.words.before.format(f"{posts:,}")

    def _quotes(self, quotes: Sequence[Quote], indent: int) -> Iterator[str]:
        for quote in quotes:
            mark = self.words.reported if quote.voice == "news" else ""
            yield " " * indent + self.words.quote.format(quote) + mark
