"""A summary as a page of English or Chinese text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stream_app.jobs.summary import THIN, Quote, Subject, Summary, Volume
from stream_app.plurals import Counting
from stream_app.printable import printable


@dataclass(frozen=True)
class _Wording:
    """Each string is a template for `str.format`."""

    day: str
    window: str
    partial: str
    revised: str
    empty: str
    thin: str
    untimed: str
    lead: str
    volume: str
    copies: str
    sentiment: str
    before: str
    counts: str
    copied: str
    negative: str
    first_seen: str
    change: str
    quote: str
    none: str
    comma: str
    semicolon: str
    stop: str
    terms: dict[str, str]


_ENGLISH = _Wording(
    day="{0.start.day} {0.start:%b %Y}, the whole day",
    window="{0.start.day} {0.start:%b %Y}, {0.start:%H:%M}–{1}",
    partial="so far, to {:%H:%M}",
    revised="revised for late posts",
    empty="No posts arrived.",
    thin="Too few distinct posts to summarise.",
    untimed=Counting("{:#post has/posts have} a date but no time of day; midnight is assumed."),
    lead="Leading: {}",
    volume="Posts: {:,}",
    copies=Counting(", of which {:#is a copy/are copies}"),
    sentiment="Sentiment: {:.0%} negative, {:.0%} neutral, {:.0%} positive",
    before=" (before: {})",
    counts=Counting("{0.title}: {0.posts:#post}, {0.share:.0%}"),
    copied=Counting("{:#of them a copy/of them copies}"),
    negative="{:.0%} negative",
    first_seen="first seen {0.day} {0:%b %H:%M}",
    change="{}: ",
    quote="“{0.text}” ({0.created_at:%H:%M})",
    none="none",
    comma=", ",
    semicolon="; ",
    stop=".",
    terms={
        "foci": "Foci",
        "events": "Events",
        "topics": "Topics",
        "new": "New",
        "rising": "Rising",
        "fading": "Fading",
        "sensitive": "Sensitive foci",
        "emergence": "emerging",
        "diffusion": "spreading",
        "decline": "declining",
        "resurgence": "resurgent",
        "past-peak": "past its peak",
        "slowing": "slowing",
        "keeping-attention": "Keeping attention up",
        "appealing-to-authorities": "Appealing to authorities",
        "recalling-incidents": "Recalling related incidents",
        "questioning-institutions": "Questioning institutions",
    },
)
_CHINESE = _Wording(
    day="{0.start.year}年{0.start.month}月{0.start.day}日 全天",
    window="{0.start.year}年{0.start.month}月{0.start.day}日 {0.start:%H:%M}–{1}",
    partial="截至 {:%H:%M}",
    revised="已按迟到的帖子修订",
    empty="没有收到帖子。",
    thin="去重后数量太少，不作归纳。",
    untimed="{:,} 条帖子只有日期、没有时刻，按零点计入。",
    lead="首要关注：{}",
    volume="发帖 {:,} 条",
    copies="，其中重复内容 {:,} 条",
    sentiment="情感：负面 {:.0%}，中性 {:.0%}，正面 {:.0%}",
    before="（上期 {}）",
    counts="{0.title}：{0.posts:,} 条，占 {0.share:.0%}",
    copied="其中重复 {:,} 条",
    negative="负面 {:.0%}",
    first_seen="首见于 {0.month}月{0.day}日 {0:%H:%M}",
    change="{}：",
    quote="“{0.text}”（{0.created_at:%H:%M}）",
    none="无",
    comma="，",
    semicolon="；",
    stop="。",
    terms={
        "foci": "关注焦点",
        "events": "主要事件",
        "topics": "话题",
        "new": "新出现",
        "rising": "上升",
        "fading": "消退",
        "sensitive": "敏感焦点",
        "emergence": "萌发期",
        "diffusion": "扩散期",
        "decline": "衰退期",
        "resurgence": "再度升温",
        "past-peak": "已过高峰",
        "slowing": "有所放缓",
        "keeping-attention": "维持热度",
        "appealing-to-authorities": "向有关部门呼吁",
        "recalling-incidents": "联想同类事件",
        "questioning-institutions": "质疑机构",
    },
)


def briefing(summary: Summary, language: str) -> str:
    page = _Page(summary, _CHINESE if language == "zh" else _ENGLISH)
    return "\n".join(map(printable, page.lines()))


def term(name: str, language: str) -> str:
    """Give a heading, a stage or a built-in focus in words. Any other name stands as it is."""
    return (_CHINESE if language == "zh" else _ENGLISH).terms.get(name, name)


@dataclass(frozen=True)
class _Page:
    summary: Summary
    words: _Wording

    def lines(self) -> Iterator[str]:
        summary, words = self.summary, self.words
        yield self._heading()
        if not summary.volume.posts:
            yield words.empty
            return
        if summary.volume.distinct < THIN:
            yield words.thin
        elif leaders := [*summary.foci[:1], *summary.events[:1]]:
            lead = max(leaders, key=lambda subject: subject.posts - subject.copies)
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
        if now.scored >= THIN:
            shares = (count / now.scored for count in (now.negative, now.neutral, now.positive))
            earlier = ""
            if before and before.scored >= THIN:
                earlier = words.before.format(words.negative.format(before.negative_share))
            yield words.sentiment.format(*shares) + earlier + words.stop

    def _section(self, term: str, subjects: Sequence[Subject]) -> Iterator[str]:
        if subjects:
            yield from ("", self.words.terms[term])
        # An event that is most of a focus has been quoted there.
        quoted = {focus.event_id for focus in self.summary.foci}
        for number, subject in enumerate(subjects, 1):
            yield f"{number}. {self._counts(subject)} [{subject.id}]"
            if len(subject.topics) > 1:
                yield "   " + self._listed("topics", subject.topics)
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
        if subject.negative_share is not None and subject.posts >= THIN:
            parts.append(words.negative.format(subject.negative_share))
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
        words = self.words
        items = (
            f"{words.change.format(subject.title)}{subject.posts:,}"
            + self._before(None if term == "new" else subject.before)
            for subject in subjects
        )
        return f"{words.terms[term]} — {words.semicolon.join(items)}{words.stop}"

    def _before(self, posts: int | None) -> str:
        return "" if posts is None else self.words.before.format(f"{posts:,}")

    def _quotes(self, quotes: Sequence[Quote], indent: int) -> Iterator[str]:
        return (" " * indent + self.words.quote.format(quote) for quote in quotes)
