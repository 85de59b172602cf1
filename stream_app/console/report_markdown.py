"""A report as Markdown. No text from a post becomes markup, a link or an image."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from html import escape

from stream_app.console.cards import PostView
from stream_app.console.chronicles import Story, Toll
from stream_app.console.figures import number, percent
from stream_app.console.ranking import EventRow
from stream_app.console.reports import Report, Survey, first_evidence
from stream_app.console.themes import Theme
from stream_app.console.ui import Ui
from stream_app.console.views.events import EventDetail
from stream_app.delivery.inert import clip, inert_link
from stream_app.wording.printable import printable

_MARKS = re.compile(
    r"[\\`*_\[\]|~#${}@]"
    r"|:(?=//)|(?<=www)\."  # which would start a bare link
    r"|^[-+=]",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"^(\d+)([.)])")
_QUOTED, _REGIONS, _WORDS = 300, 10, 20


def report_markdown(ui: Ui, report: Report) -> str:
    return "\n\n".join(_Writer(ui).blocks(report)) + "\n"


def literal(text: str) -> str:
    r"""Give one line that shows as it was written.

    >>> print(literal("1. <b>*台风*</b> ![](http://x)"))
    1\. &lt;b&gt;\*台风\*&lt;/b&gt; !\[\](http\://x)
    """
    line = _MARKS.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return escape(_NUMBERED.sub(r"\1\\\2", line), quote=False)


class _Writer:
    """Each method gives blocks, in which every piece of text has passed through `literal`."""

    def __init__(self, ui: Ui) -> None:
        self._ui = ui

    def blocks(self, report: Report) -> Iterator[str]:
        ui = self._ui
        yield f"# {literal(report.title)}"
        dates = ui.span(report.start, report.end, True)
        yield literal(f"{dates} · {ui.t('shell.data_to', time=ui.time(report.data_time, True))}")
        yield _items(map(literal, report.points))
        if report.alerts:
            yield self._heading("shell.alerts")
        for alert in report.alerts:
            yield f"### {_link(alert.title, ui.alert(alert.id))}"
            grade, reason = ui.t(f"alerts.{alert.gravest}"), alert.history[0].reason
            yield literal(f"{grade} · {ui.time(alert.fired_at)} · {reason}")
            yield from (
                self._quote(cited.text, cited.created_at, cited.url)
                for cited in first_evidence(alert)
            )
        if report.event:
            yield from self._event(report.event)
        if report.survey and report.counts.posts:
            yield from self._survey(report.survey)
        if report.cloud.words:
            yield self._heading("topics.words")
            yield literal(" ".join(word.word for word in report.cloud.words[:_WORDS]))
        if report.counts.posts:
            yield from self._trend(report)
        zone = ui.t("shell.zone", zone=report.start.tzinfo)
        yield from ("---", literal(f"{ui.t('report.method')} {zone}"))

    def _event(self, event: EventDetail) -> Iterator[str]:
        if event.story.figures or event.story.developments:
            yield self._heading("report.story")
            yield from self._story(event.story, quoted=True)
        for group in ("earliest", "most_shared", "typical"):
            if posts := getattr(event.posts, group):
                yield self._heading(f"events.{group}")
                yield from self._posts(posts)
        if placed := [region for region in event.regions if region.name][:_REGIONS]:
            yield self._heading("events.regions")
            rows = ([literal(self._ui.region(r.name)), number(r.posts)] for r in placed)
            yield self._table(["map.region", "shell.posts"], rows)

    def _survey(self, survey: Survey) -> Iterator[str]:
        ui = self._ui
        if survey.events:
            yield self._heading("now.events")
            headings = ["shell.event", "shell.posts", "shell.negative", "events.first_seen"]
            yield self._table(headings, map(self._event_row, survey.events))
        for account in survey.accounts:
            yield f"### {literal(account.event.title)}"
            yield from self._story(account.story, quoted=False)
            yield from self._posts(account.posts)
        for name, themes in (("foci", survey.foci), ("sensitive", survey.sensitive)):
            if themes:
                yield f"## {ui.term(name)}"
                headings = ["now.focus", "shell.posts", "shell.negative"]
                yield self._table(headings, map(self._theme_row, themes))
        if survey.regions:
            yield self._heading("events.regions")
            rows = (
                [
                    _link(ui.region(r.name), ui.posts(region=r.name)),
                    number(r.posts),
                    _share(r.negative_share),
                ]
                for r in survey.regions[:_REGIONS]
            )
            yield self._table(["map.region", "shell.posts", "shell.negative"], rows)
        if survey.summary:
            yield self._heading("now.summary")
            for paragraph in survey.summary.text.split("\n\n"):
                yield "  \n".join(map(literal, paragraph.splitlines()))

    def _story(self, story: Story, quoted: bool) -> Iterator[str]:
        if story.figures:
            yield f"{self._ui.t('events.figures')} · {self._ui.t('events.figures_note')}"
            yield _items(map(self._toll, story.figures))
        entries = []
        for entry in (one for one in story.developments if one.kind != "angle"):
            entries.append(f"{self._ui.time(entry.first_seen)} · {literal(entry.text)}")
            if quoted and (cited := entry.quote):
                entries[-1] += "\n  " + self._quote(cited.text, cited.created_at, cited.url)
        if entries:
            yield from (self._ui.t("events.developments"), _items(entries))

    def _toll(self, toll: Toll) -> str:
        t, latest = self._ui.t, toll.latest
        source = t("events.cited", name=latest.cited) if latest.cited else t("events.uncited")
        parts = [latest.text, source, t("events.since", time=self._ui.time(latest.since))]
        if others := [t("events.conflict", count=c.count, n=c.posts) for c in toll.conflicts]:
            parts.append(f"{t('events.conflicts')} {t('report.comma').join(others)}")
        return literal(" · ".join(parts))

    def _trend(self, report: Report) -> Iterator[str]:
        yield self._heading("events.trend")
        rows = (
            [
                self._ui.span(bucket.start, bucket.end),
                number(bucket.posts),
                _share(bucket.negative_share),
            ]
            for bucket in report.trend.buckets
            if bucket.posts
        )
        yield self._table(["shell.period", "shell.posts", "shell.negative"], rows)

    def _event_row(self, event: EventRow) -> list[str]:
        title, counts = _link(event.title, self._ui.event(event.id)), event.counts
        return [
            title,
            number(counts.posts),
            _share(counts.negative_share),
            self._ui.time(event.first_seen),
        ]

    def _theme_row(self, theme: Theme) -> list[str]:
        title = _link(theme.title, self._ui.posts(focus=theme.id))
        return [title, number(theme.counts.posts), _share(theme.counts.negative_share)]

    def _posts(self, posts: Sequence[PostView]) -> Iterator[str]:
        return (self._quote(post.text, post.created_at, post.url) for post in posts)

    def _quote(self, text: str, time: datetime, url: str | None) -> str:
        return f"> {literal(clip(text, _QUOTED))} — {_link(self._ui.time(time), inert_link(url))}"

    def _heading(self, key: str) -> str:
        return f"## {self._ui.t(key)}"

    def _table(self, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
        head = [*map(self._ui.t, headings)], ["---", *["--:"] * (len(headings) - 1)]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in (*head, *rows))


def _link(text: str, address: str | None) -> str:
    return f"[{literal(text)}](<{address}>)" if address else literal(text)


def _share(share: float | None) -> str:
    return literal(percent(share))


def _items(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
