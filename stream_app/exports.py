"""The public form of what is stored."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from msgspec import json, msgpack, to_builtins

from models.encoder.folder import LABELS
from stream_app.briefing import briefing
from stream_app.jobs.summary import Summary
from stream_app.names import event_name, focus_name, topic_name
from stream_app.pipeline.windows import ALWAYS, Calendar
from stream_app.store.queries import Queries

Values = tuple[object, ...]


@dataclass(frozen=True)
class Request:
    """What to export from, and how to put it. `period` chooses between windows and days."""

    queries: Queries
    watch: str | None
    calendar: Calendar
    language: str = "en"
    period: str = "window"

    def watches(self) -> list[tuple[str, int]]:
        return list(self.queries.watches(self.watch).items())

    def time(self, milliseconds: float) -> str:
        return self.calendar.local(round(milliseconds)).isoformat()


@dataclass(frozen=True)
class Export:
    """Column names, and the function that gives rows in their order."""

    columns: tuple[str, ...]
    rows: Callable[[Request], Iterator[Values]]


def _posts(request: Request) -> Iterator[Values]:
    for watch, number in request.watches():
        for post in request.queries.posts(number):
            sentences = [
                {
                    "text": post.text[start:end],
                    "start": start,
                    "end": end,
                    "sentiment": LABELS[label],
                    "score": (positive - negative) / 1000,
                }
                for start, end, label, negative, _, positive in msgpack.decode(post.sentences)
            ]
            score = None if post.negative is None else (post.positive - post.negative) / 1000
            yield (
                *(post.id, watch, post.source, request.time(post.created_at)),
                *(post.text, post.region, post.root and event_name(watch, post.root)),
                *(post.sentiment, score, sentences, post.copy, post.author, post.url),
                *(post.parent_id, post.lat, post.lon, post.likes, post.reposts, post.comments),
                *(post.model, post.topic and topic_name(watch, post.topic)),
                post.dmmot_topic and topic_name(watch, post.dmmot_topic, "dmmot"),
                post.focus and focus_name(watch, post.focus),
                post.named.split(",") if post.named else [],
            )


def _events(request: Request) -> Iterator[Values]:
    for watch, number in request.watches():
        for event in request.queries.events(number):
            share = event.negative_share
            yield (
                *(event_name(watch, event.id), watch),
                *(event.description.title, event.description.keywords),
                *(request.time(event.first_seen), request.time(event.last_seen)),
                *(event.posts, event.copies, share and round(share, 4)),
                *(event.negative, event.neutral, event.positive),
                *(event.representative.id, event.representative.text, event.retired),
                [event_name(watch, merged) for merged in event.merged],
                event.stage,
            )


def _topics(request: Request) -> Iterator[Values]:
    for watch, number in request.watches():
        findings = request.queries.findings(number)
        posts = {(row.kind, row.subject): row.posts for row in findings.totals(ALWAYS)}
        for (model, topic), group in groupby(findings.topic_history(), lambda r: (r.model, r.id)):
            rows = list(group)
            living = [row for row in rows if row.change in ("born", "kept")]
            last, ended, curve = living[-1], rows[-1] is not living[-1], None
            if last.curve:
                start, end, alpha, beta = json.decode(last.curve)
                curve = {"start": request.time(start), "end": request.time(end)}
                curve |= {"alpha": alpha, "beta": beta}
            into = rows[-1].merged_into
            yield (
                *(topic_name(watch, topic, model), watch, model, last.words.split()),
                *(posts.get((model, str(topic)), 0), last.focus and focus_name(watch, last.focus)),
                *(rows[-1].change if ended else "live", request.time(rows[0].fitted)),
                request.time(rows[-1].fitted) if ended else None,
                *(into and topic_name(watch, into, model), len(living), curve),
            )


def _summaries(request: Request) -> Iterator[Values]:
    for _, number in request.watches():
        for body in request.queries.findings(number).summaries(request.period, ALWAYS):
            summary = json.decode(body, type=Summary)
            now, before = summary.volume, summary.before
            subjects = summary.foci, summary.events, summary.new, summary.rising, summary.fading
            yield (
                *(summary.watch, summary.start.isoformat(), summary.end.isoformat()),
                *(summary.partial, summary.revised, now.posts, now.copies),
                *(now.negative, now.neutral, now.positive, now.negative_share),
                *(before and before.posts, before and before.negative_share),
                *to_builtins([*subjects, summary.sensitive, summary.quotes]),
                briefing(summary, request.language),
            )


def _rejects(request: Request) -> Iterator[Values]:
    for reject in request.queries.rejects():
        yield reject.place, reject.cause, reject.detail, reject.id, reject.excerpt


EXPORTS = {
    "posts": Export(
        (
            *("id", "watch", "source", "created_at", "text", "region", "event_id", "sentiment"),
            *("sentiment_score", "sentences", "copy", "author", "url", "parent_id", "lat", "lon"),
            *("likes", "reposts", "comments", "model", "topic_id", "dmmot_topic_id", "focus_id"),
            "sensitive_foci",
        ),
        _posts,
    ),
    "events": Export(
        (
            *("id", "watch", "title", "keywords", "first_seen", "last_seen", "posts", "copies"),
            *("negative_share", "negative", "neutral", "positive", "representative_id"),
            *("representative", "retired", "merged_ids", "stage"),
        ),
        _events,
    ),
    "topics": Export(
        (
            *("id", "watch", "model", "words", "posts", "focus_id", "status", "born_at"),
            *("ended_at", "merged_into", "fits", "curve"),
        ),
        _topics,
    ),
    "summaries": Export(
        (
            *("watch", "window_start", "window_end", "partial", "revised", "posts", "copies"),
            *("negative", "neutral", "positive", "negative_share", "posts_before"),
            *("negative_share_before", "foci", "events", "new", "rising", "fading"),
            *("sensitive_foci", "quotes", "text"),
        ),
        _summaries,
    ),
    "rejects": Export(("place", "cause", "detail", "id", "excerpt"), _rejects),
}
